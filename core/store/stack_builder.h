// Makes one sample's stack from its ip, its callchain, and its LBR stack or stack dump.
#pragma once

#include "core/store/callchain_walker.h"
#include "core/store/callchains.h"
#include "core/store/code_reader.h"

namespace perfscope {

/// One for each thread.
class StackBuilder {
public:
    /// Places in the lists that `settle` returns.
    struct Stacks {
        /// With kHasRest, among the rests.
        std::uint32_t recorded = 0;
        std::uint32_t best = 0;
    };
    struct Settled {
        std::span<const std::uint32_t> stacks;
        std::span<const std::uint32_t> rests;

        StackId stackOf(Stacks places) const { return StackId{stacks[places.best]}; }
        CallchainId callchainOf(Stacks places) const {
            return CallchainId{(places.recorded & kHasRest) == 0
                                   ? stacks[places.recorded]
                                   : rests[places.recorded - kHasRest] | kHasRest};
        }
    };

    explicit StackBuilder(StackSources& sources) : sources_(sources), walker_(sources) {}

    /// With `branchesAreCalls`, the sample's branch stack is an LBR call stack.
    Stacks build(const Sample& sample, SampleSpaces spaces, bool branchesAreCalls);
    bool isWorthSettling();
    /// The ids of what was built since the last call.
    Settled settle();

private:
    /// Fills `unwound_` where the sample has a better user part than its callchain's.
    void findUserPart(const Sample& sample, SpaceVersion version, bool branchesAreCalls,
                      const WalkedChain& chain);
    std::uint32_t addRest(const WalkedChain& chain);
    std::uint32_t addWhole(WalkedChain& chain);
    void markIfCut(WalkedChain& chain);
    void replaceUserPart(WalkedChain& chain);
    void putIpFirst(const Sample& sample, WalkedChain& chain);

    StackSources& sources_;
    CallchainWalker walker_;
    SequenceInterner::Batch built_;
    SequenceInterner::Batch rests_;
    std::vector<UnwoundFrame> unwound_;
    std::vector<SequenceInterner::Word> halves_;
};

} // namespace perfscope
