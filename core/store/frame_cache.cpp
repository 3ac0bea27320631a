#include "core/store/frame_cache.h"

#include "core/base/errors.h"

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::uint32_t kProvisionalBit = 1U << 31;

using FrameWords = std::array<SequenceInterner::Word, 4>;

FrameWords wordsOfFrame(const Frame& frame) {
    using Word = SequenceInterner::Word;
    return {static_cast<Word>(frame.address), static_cast<Word>(frame.address >> 32),
            static_cast<Word>(frame.mapping),
            static_cast<Word>(indexOf(frame.mode) << 8 | indexOf(frame.kind))};
}

Frame frameOfWords(const SequenceInterner::Word* words) {
    return {indexOf(words[0]) | indexOf(words[1]) << 32, static_cast<MappingId>(words[2]),
            static_cast<CpuMode>(indexOf(words[3]) >> 8),
            static_cast<FrameKind>(bitField(indexOf(words[3]), 0, 8))};
}

} // namespace

FrameCache::FrameCache(const AddressSpaces& spaces, SequenceInterner& frames)
    : spaces_(spaces), frames_(frames), pairs_(std::size_t{1} << kPairBits) {}

FrameId FrameCache::resolve(Pair& pair, std::uint32_t tag, Frame frame, SpaceVersion version) {
    if ((version.number + 1) >> (32 - kVersionShift) != 0) {
        throw Error("The trace has more than the limit of 130 million mappings.");
    }
    if (frame.kind != FrameKind::CutShort) {
        frame.mapping = spaces_.find(version, frame.lookupAddress()).mapping;
    }
    const FrameId id{provisional_.add(wordsOfFrame(frame)) | kProvisionalBit};
    pair = {Entry{frame.address, tag, id}, pair[0]};
    pairsToSettle_.push_back(&pair);
    return id;
}

void FrameCache::settle(std::span<FrameId> frames) {
    if (pairsToSettle_.empty()) {
        return;
    }
    const std::span<const std::uint32_t> ids = frames_.intern(provisional_);
    const auto settleOne = [&](FrameId& frame) {
        if ((indexOf(frame) & kProvisionalBit) != 0) {
            // The interner keeps its id 0 for the empty sequence.
            frame = FrameId{ids[indexOf(frame) - kProvisionalBit] - 1};
        }
    };
    std::ranges::for_each(frames, settleOne);
    for (Pair* pair : pairsToSettle_) {
        std::ranges::for_each(*pair, settleOne, &Entry::frame);
    }
    pairsToSettle_.clear();
}

IdVector<FrameId, Frame> releaseFrames(SequenceInterner& frames) {
    const SequenceInterner::Stored stored = frames.release();
    IdVector<FrameId, Frame> table;
    table.reserve(stored.starts.size());
    for (const SequenceInterner::Word* start : std::span(stored.starts).subspan(1)) {
        table.push_back(frameOfWords(start + 1));
    }
    return table;
}

} // namespace perfscope
