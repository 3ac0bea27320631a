// Makes one sample's stack from its ip, its callchain, and its LBR stack or stack dump.
#pragma once

#include "core/store/frame_interner.h"
#include "core/store/sample_writer.h"
#include "core/store/stack_interner.h"

namespace perfscope {

/// What the builders of all threads share.
struct StackSources {
    const AddressSpaces& spaces;
    FrameInterner frames;
    StackInterner stacks;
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
    struct Stacks {
        StackId recorded{};
        StackId best{};
    };

    explicit StackBuilder(StackSources& sources);

    /// With `branchesAreCalls`, the sample's branch stack is an LBR call stack.
    Stacks build(const Sample& sample, Spaces spaces, bool branchesAreCalls);

private:
    SpaceVersion versionFor(CpuMode mode) const;
    FrameId frameAt(Address address, CpuMode mode, FrameKind kind);
    void appendCallchain(Words callchain, CpuMode mode, std::int32_t tid);
    void replaceUserPart(const Sample& sample, bool branchesAreCalls);
    void putIpFirst(const Sample& sample);

    StackSources& sources_;
    FrameCache cache_;
    StackInterner::Local local_;
    StackUnwinder unwinder_;
    std::vector<UnwoundFrame> unwound_;
    Spaces spaces_;

    std::vector<FrameId> frames_;
    /// Where the user part begins in `frames_`, if there is one.
    std::optional<std::size_t> userStart_;
    CpuMode firstMode_ = CpuMode::Unknown;
    bool hasNullReturn_ = false;
    std::vector<FrameId> recorded_;
};

} // namespace perfscope
