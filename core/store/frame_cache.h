// Turns addresses into frame ids. Every address of every callchain passes through here.
#pragma once

#include "core/store/address_spaces.h"
#include "core/store/sequence_interner.h"
#include "core/store/stacks.h"

#include <array>

namespace perfscope {

/// One for each thread. An address that it does not remember gets a provisional id, which
/// `settle` replaces with the real one.
class FrameCache {
public:
    FrameCache(const AddressSpaces& spaces, SequenceInterner& frames);

    FrameId frameAt(Address address, SpaceVersion version, CpuMode mode, FrameKind kind) {
        constexpr std::uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
        const std::uint32_t tag = (version.number + 1) << kVersionShift |
                                  static_cast<std::uint32_t>(mode) << 2 |
                                  static_cast<std::uint32_t>(kind);
        Pair& pair =
            pairs_[(address + (std::uint64_t{tag} << 20)) * kGoldenRatio >> (64 - kPairBits)];
        const Entry& entry = pair[pair[0].address == address ? 0 : 1];
        if (entry.address == address && entry.tag == tag) [[likely]] {
            return entry.frame;
        }
        return resolve(pair, tag, {.address = address, .mode = mode, .kind = kind}, version);
    }

    /// Replaces the provisional ids among `frames`. No other provisional id stays valid.
    void settle(std::span<FrameId> frames);

private:
    static constexpr unsigned kPairBits = 16;
    static constexpr unsigned kVersionShift = 5;

    struct Entry {
        Address address = 0;
        std::uint32_t tag = 0;
        FrameId frame{};
    };
    /// The newer comes first.
    using Pair = std::array<Entry, 2>;

    FrameId resolve(Pair& pair, std::uint32_t tag, Frame frame, SpaceVersion version);

    const AddressSpaces& spaces_;
    SequenceInterner& frames_;
    Column<Pair> pairs_;
    SequenceInterner::Batch provisional_;
    std::vector<Pair*> pairsToSettle_;
};

/// The frames that the caches have put into `frames`.
IdVector<FrameId, Frame> releaseFrames(SequenceInterner& frames);

} // namespace perfscope
