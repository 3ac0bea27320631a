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

    FrameId frameAt(Address address, SpaceVersion version, CpuMode mode, FrameKind kind);
    /// The same for the return addresses from `first` on, up to a null one or a context marker.
    /// Returns how many it has written to `frames`.
    std::size_t returnsAt(Words addresses, std::size_t first, SpaceVersion version, CpuMode mode,
                          FrameId* frames);

    /// Replaces the provisional ids among `frames`. No other provisional id stays valid.
    void settle(std::span<FrameId> frames);

private:
    struct Entry {
        Address address = 0;
        std::uint32_t tag = 0;
        FrameId frame{};
    };
    /// The newer comes first.
    using Pair = std::array<Entry, 2>;

    const AddressSpaces& spaces_;
    SequenceInterner& frames_;
    Column<Pair> pairs_;
    SequenceInterner::Batch provisional_;
    std::vector<Pair*> pairsToSettle_;
};

/// The frames that the caches have put into `frames`.
IdVector<FrameId, Frame> releaseFrames(SequenceInterner& frames);

} // namespace perfscope
