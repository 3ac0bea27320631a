#include "core/store/frame_cache.h"

#include "core/base/errors.h"
#include "core/perfdata/sample.h"

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::uint32_t kProvisionalBit = 1U << 31;

constexpr unsigned kPairBits = 16;
constexpr unsigned kSharedPairBits = 13;
constexpr unsigned kVersionShift = 5;

/// `owner` is the number of a space's version, or of a mapping.
std::uint32_t cacheTag(std::uint32_t owner, const FrameContext& context, FrameKind kind) {
    constexpr std::uint32_t kCheckedUserMode = 7;
    const std::uint32_t mode =
        context.checker != nullptr ? kCheckedUserMode : static_cast<std::uint32_t>(context.mode);
    return (owner + 1) << kVersionShift | mode << 2 | static_cast<std::uint32_t>(kind);
}

std::size_t cachePlace(Address address, std::uint32_t tag, unsigned bits = kPairBits) {
    return (address + (std::uint64_t{tag} << 20)) * kGoldenRatio >> (64 - bits);
}

/// A uretprobe returns to the very first byte of its page, which the byte before does not show.
bool beginsTrampoline(const AddressSpaces& spaces, SpaceVersion version, Address address) {
    constexpr Address kSmallestPage = 4096;
    return address % kSmallestPage == 0 && spaces.isInProbeTrampoline(version, address);
}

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
    : spaces_(spaces),
      frames_(frames),
      pairs_(std::size_t{1} << kPairBits),
      sharedPairs_(std::size_t{1} << kSharedPairBits) {}

template <typename Make>
FrameId FrameCache::findOrMake(Pair& pair, Address address, std::uint32_t tag, Make make) {
    for (const Entry& entry : pair) {
        if (entry.address == address && entry.tag == tag) {
            return entry.frame;
        }
    }
    const FrameId id = make();
    pair = {Entry{address, tag, id}, pair[0]};
    if ((indexOf(id) & kProvisionalBit) != 0) {
        pairsToSettle_.push_back(&pair);
    }
    return id;
}

FrameId FrameCache::lookUp(Address address, FrameKind kind, const FrameContext& context) {
    if ((context.version.number + 1) >> (32 - kVersionShift) != 0) {
        throw Error("The trace has more than the limit of 130 million mappings.");
    }
    Frame frame{.address = address, .mode = context.mode, .kind = kind};
    if (kind != FrameKind::CutShort) {
        frame.mapping = spaces_.find(context.version, frame.lookupAddress()).mapping;
    }
    if (context.checker != nullptr && kind == FrameKind::Return &&
        beginsTrampoline(spaces_, context.version, address)) {
        return kTrampolineFrame;
    }
    if (frame.mapping == kNoMapping) {
        return context.checker != nullptr ? kUnmappedFrame : makeFrame(frame, nullptr);
    }
    const std::uint32_t tag = cacheTag(static_cast<std::uint32_t>(frame.mapping), context, kind);
    return findOrMake(sharedPairs_[cachePlace(address, tag, kSharedPairBits)], address, tag,
                      [&] { return makeFrame(frame, context.checker); });
}

FrameId FrameCache::makeFrame(Frame frame, CodeReader* checker) {
    if (checker != nullptr && frame.kind == FrameKind::Return) {
        switch (checker->returnSite(spaces_.mappings[frame.mapping], frame.address)) {
        case ReturnSite::AfterCall:
            break;
        case ReturnSite::SignalReturn:
            frame.kind = FrameKind::Exact;
            break;
        case ReturnSite::Trampoline:
            return kTrampolineFrame;
        case ReturnSite::Impossible:
            return kImpossibleFrame;
        }
    }
    return FrameId{provisional_.add(wordsOfFrame(frame)) | kProvisionalBit};
}

FrameId FrameCache::frameAt(Address address, FrameKind kind, const FrameContext& context) {
    const std::uint32_t tag = cacheTag(context.version.number, context, kind);
    return findOrMake(pairs_[cachePlace(address, tag)], address, tag,
                      [&] { return lookUp(address, kind, context); });
}

std::size_t FrameCache::returnsAt(const Words& addresses, std::size_t first,
                                  const FrameContext& context, FrameId* frames) {
    const std::uint32_t tag = cacheTag(context.version.number, context, FrameKind::Return);
    const Pair* const pairs = pairs_.data();
    const Words words = addresses;
    std::size_t count = 0;
    for (const std::size_t most = addresses.size() - first; count < most; ++count) {
        const Address address = words[first + count];
        const Entry& newer = pairs[cachePlace(address, tag)].front();
        if (address == 0 || address >= kFirstContextMarker) {
            break;
        }
        if (newer.address == address && newer.tag == tag) [[likely]] {
            frames[count] = newer.frame;
        } else {
            frames[count] = frameAt(address, FrameKind::Return, context);
        }
        if (isVerdict(frames[count])) {
            break;
        }
    }
    return count;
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
