// Makes one sample's stack from its ip, its callchain, and its LBR stack or stack dump.
#pragma once

#include "core/store/frame_cache.h"
#include "core/store/sample_writer.h"

#include <absl/container/flat_hash_map.h>

namespace perfscope {

/// What the builders of all threads share.
struct StackSources {
    const AddressSpaces& spaces;
    SequenceInterner frames;
    SequenceInterner stacks;
    std::function<StackUnwinder()> makeUnwinder;
    /// By tid and cookie.
    absl::flat_hash_map<std::pair<std::int32_t, std::uint64_t>, Words> deferredCallchains;
};

/// One for each thread.
class StackBuilder {
public:
    struct Spaces {
        SpaceVersion user;
        SpaceVersion kernel;
    };
    /// Places in the list that `settle` returns.
    struct Stacks {
        std::uint32_t recorded = 0;
        std::uint32_t best = 0;
    };

    explicit StackBuilder(StackSources& sources);

    /// With `branchesAreCalls`, the sample's branch stack is an LBR call stack.
    Stacks build(const Sample& sample, Spaces spaces, bool branchesAreCalls);
    bool isWorthSettling();
    /// The ids of the stacks that were built since the last call.
    std::span<const std::uint32_t> settle();

private:
    SpaceVersion versionFor(CpuMode mode) const;
    FrameId frameAt(Address address, CpuMode mode, FrameKind kind);
    void appendCallchain(Words callchain, CpuMode mode, std::int32_t tid);
    /// Returns whether the sample had a better one.
    bool replaceUserPart(const Sample& sample, bool branchesAreCalls);
    void putIpFirst(const Sample& sample);
    void dropNullReturns();

    StackSources& sources_;
    FrameCache cache_;
    SequenceInterner::Batch built_;
    StackUnwinder unwinder_;
    std::vector<UnwoundFrame> unwound_;
    Spaces spaces_;

    std::vector<FrameId> frames_;
    /// Where the user part begins in `frames_`, if there is one.
    std::optional<std::size_t> userStart_;
    CpuMode firstMode_ = CpuMode::Unknown;
    std::vector<FrameId> nullReturns_;
    /// The first address of the callchain.
    std::optional<Address> firstAddress_;
};

} // namespace perfscope
