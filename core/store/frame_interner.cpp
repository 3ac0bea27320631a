#include "core/store/frame_interner.h"

#include <algorithm>
#include <bit>

namespace perfscope {
namespace {

constexpr std::size_t kLeastCacheEntries = std::size_t{1} << 10;
constexpr std::size_t kMostCacheEntries = std::size_t{1} << 18;

} // namespace

FrameId FrameInterner::intern(const Frame& frame) {
    const Key key{frame.address,
                  indexOf(frame.mapping) << 16 | indexOf(frame.mode) << 8 | indexOf(frame.kind)};
    Shard& shard = shards_[(frame.address ^ frame.address >> 7) % kShardCount];
    const std::scoped_lock lock(shard.mutex);
    const auto [entry, isNew] = shard.ids.try_emplace(key);
    if (isNew) {
        entry->second = FrameId{count_++};
    }
    return entry->second;
}

IdVector<FrameId, Frame> FrameInterner::release() {
    IdVector<FrameId, Frame> frames(count_);
    for (Shard& shard : shards_) {
        for (const auto& [key, id] : std::exchange(shard.ids, {})) {
            frames[id] = {key.first, static_cast<MappingId>(key.second >> 16),
                          static_cast<CpuMode>(bitField(key.second, 8, 8)),
                          static_cast<FrameKind>(bitField(key.second, 0, 8))};
        }
    }
    return frames;
}

FrameCache::FrameCache(const AddressSpaces& spaces, FrameInterner& frames)
    : spaces_(spaces), frames_(frames) {
    restart(kLeastCacheEntries);
}

void FrameCache::restart(std::size_t size) {
    entries_.assign(size, {});
    used_ = 0;
    shift_ = 64 - static_cast<unsigned>(std::countr_zero(size));
}

FrameId FrameCache::resolve(Entry& entry, Frame frame, SpaceVersion version) {
    const MappingLookup lookup = spaces_.find(version, frame.lookupAddress());
    frame.mapping = frame.kind == FrameKind::CutShort ? kNoMapping : lookup.mapping;
    const FrameId id = frames_.intern(frame);
    used_ += entry.validCount == 0 ? 1 : 0;
    entry = {frame.address, tagOf(version.space, frame.mode, frame.kind), lookup.validFrom,
             lookup.validTo - lookup.validFrom, id};
    // Starting afresh also sheds the addresses of processes that have ended.
    if (used_ > entries_.size() / 3) {
        restart(std::min(entries_.size() * 4, kMostCacheEntries));
    }
    return id;
}

} // namespace perfscope
