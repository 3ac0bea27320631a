// Turns addresses into frame ids. Every address of every callchain passes through here.
#pragma once

#include "core/store/address_spaces.h"
#include "core/store/code_reader.h"
#include "core/store/sequence_interner.h"
#include "core/store/stacks.h"

#include <array>

namespace perfscope {

/// What a checked lookup gives in place of a frame.
inline constexpr FrameId kTrampolineFrame{0x7fff'fffd};
inline constexpr FrameId kUnmappedFrame{0x7fff'fffe};
inline constexpr FrameId kImpossibleFrame{0x7fff'ffff};

constexpr bool isVerdict(FrameId frame) {
    return indexOf(frame) - indexOf(kTrampolineFrame) <=
           indexOf(kImpossibleFrame) - indexOf(kTrampolineFrame);
}

/// Whose addresses are looked up.
struct FrameContext {
    SpaceVersion version;
    CpuMode mode = CpuMode::Unknown;
    /// If set, an address that cannot be a user frame gives a verdict.
    CodeReader* checker = nullptr;
};

/// One for each thread. An address that it does not remember gets a provisional id, which
/// `settle` replaces with the real one.
class FrameCache {
public:
    FrameCache(const AddressSpaces& spaces, SequenceInterner& frames);

    FrameId frameAt(Address address, FrameKind kind, const FrameContext& context);
    /// The same for the return addresses from `first` on, up to a null one, a context marker or a
    /// verdict. Returns how many it has written to `frames`.
    std::size_t returnsAt(const Words& addresses, std::size_t first, const FrameContext& context,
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

    template <typename Make>
    FrameId findOrMake(Pair& pair, Address address, std::uint32_t tag, Make make);
    FrameId lookUp(Address address, FrameKind kind, const FrameContext& context);
    FrameId makeFrame(Frame frame, CodeReader* checker);

    const AddressSpaces& spaces_;
    SequenceInterner& frames_;
    Column<Pair> pairs_;
    /// By mapping, for the processes that have the same code at the same address.
    Column<Pair> sharedPairs_;
    SequenceInterner::Batch provisional_;
    std::vector<Pair*> pairsToSettle_;
};

/// The frames that the caches have put into `frames`.
IdVector<FrameId, Frame> releaseFrames(SequenceInterner& frames);

} // namespace perfscope
