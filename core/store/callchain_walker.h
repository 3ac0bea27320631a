// Turns a callchain into frames, as far as its words are return addresses. The kernel follows the
// frame pointer blindly, and in code that has none finds whatever lies on the stack.
#pragma once

#include "core/store/code_reader.h"
#include "core/store/frame_cache.h"
#include "core/store/sequence_interner.h"

#include <absl/container/flat_hash_map.h>

namespace perfscope {

/// What the kernel's chains make of the link register.
enum class LinkConvention {
    None,
    /// AArch64: a function that has not yet saved it lacks its caller.
    Omitted,
    /// POWER: it follows the ip, whether or not it still holds the caller.
    Listed,
};

/// What the threads that make stacks share.
struct StackSources {
    const AddressSpaces& spaces;
    SequenceInterner frames;
    SequenceInterner stacks;
    SequenceInterner callchainRests;
    /// If empty, callchains are taken as they are.
    CodeReaderMaker makeCodeReader;
    LinkConvention link = LinkConvention::None;
    /// By tid and cookie.
    absl::flat_hash_map<std::pair<std::int32_t, std::uint64_t>, Words> deferredCallchains;
};

struct SampleSpaces {
    SpaceVersion user;
    SpaceVersion kernel;
};

struct WalkedChain {
    /// One for each recorded address before `rest`.
    std::vector<FrameId> frames;
    /// The addresses from the first stray word on.
    std::vector<Address> rest;
    /// The places, ascending, of the frames that are no callers.
    std::vector<std::size_t> skipped;
    /// Where the user part begins, if there is one, and its first address.
    std::optional<std::size_t> userStart;
    Address userAddress = 0;
    /// Of the first frame.
    std::optional<Address> firstAddress;
    CpuMode firstMode = CpuMode::Unknown;
};

/// One for each thread.
class CallchainWalker {
public:
    explicit CallchainWalker(StackSources& sources);

    /// The result lasts until the next call, and may be changed.
    WalkedChain& walk(const Sample& sample, SampleSpaces spaces);
    /// Unchecked, in the spaces of the last walk.
    FrameId frameAt(Address address, CpuMode mode, FrameKind kind);
    /// With LinkConvention::Omitted: the caller that the last walk lacks after its first user
    /// frame, if the sample has it.
    std::optional<FrameId> omittedCaller(const Sample& sample);

    FrameCache& cache() { return cache_; }
    /// Null where the sources have none.
    CodeReader* code() const { return code_.get(); }

private:
    FrameContext contextOf(CpuMode mode) const;
    void append(const Words& callchain, CpuMode mode, std::int32_t tid);
    /// Each of these takes the words from `index` on that are its to take, and returns how many.
    std::size_t takeLeaf(const Words& callchain, std::size_t index, FrameContext& context);
    std::size_t takeLinkWords(const Words& callchain, std::size_t index,
                              const FrameContext& context);
    void takeDoubtful(const Words& callchain, std::size_t index, const FrameContext& context);
    bool mayBeLostCode(const Words& callchain, std::size_t index, const FrameContext& context);
    void skip(Address address, CpuMode mode);

    StackSources& sources_;
    FrameCache cache_;
    std::unique_ptr<CodeReader> code_;
    SampleSpaces spaces_;
    WalkedChain chain_;
    std::size_t count_ = 0;
};

} // namespace perfscope
