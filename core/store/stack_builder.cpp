#include "core/store/stack_builder.h"

#include <algorithm>

namespace perfscope {
namespace {

CpuMode modeAfterMarker(Address marker) {
    switch (marker) {
    case kKernelContext:
        return CpuMode::Kernel;
    case kUserContext:
    case kDeferredUserContext:
        return CpuMode::User;
    case kHypervisorContext:
        return CpuMode::Hypervisor;
    case kGuestKernelContext:
        return CpuMode::GuestKernel;
    case kGuestUserContext:
        return CpuMode::GuestUser;
    default:
        return CpuMode::Unknown;
    }
}

} // namespace

StackBuilder::StackBuilder(StackSources& sources)
    : sources_(sources), cache_(sources.spaces, sources.frames) {}

SpaceVersion StackBuilder::versionFor(CpuMode mode) const {
    if (mode == CpuMode::User || mode == CpuMode::Unknown) {
        return spaces_.user;
    }
    return mode == CpuMode::Kernel ? spaces_.kernel : sources_.spaces.foreignVersion(mode);
}

FrameId StackBuilder::frameAt(Address address, CpuMode mode, FrameKind kind) {
    return cache_.frameAt(address, versionFor(mode), mode, kind);
}

void StackBuilder::appendCallchain(Words callchain, CpuMode mode, std::int32_t tid) {
    std::size_t count = frames_.size();
    frames_.resize(count + callchain.size());
    SpaceVersion version = versionFor(mode);
    FrameKind kind = FrameKind::Exact;
    Words deferred;
    for (std::size_t index = 0; index < callchain.size(); ++index) {
        const Address address = callchain[index];
        if (address >= kFirstContextMarker) [[unlikely]] {
            if (address == kDeferredUserContext && index + 2 == callchain.size() && tid != kNoTid) {
                const auto found = sources_.deferredCallchains.find({tid, callchain[index + 1]});
                deferred = found == sources_.deferredCallchains.end() ? Words() : found->second;
                break;
            }
            mode = modeAfterMarker(address);
            version = versionFor(mode);
            kind = FrameKind::Exact;
            continue;
        }
        if (kind == FrameKind::Exact) {
            firstMode_ = count == 0 ? mode : firstMode_;
            firstAddress_ = count == 0 ? address : firstAddress_;
            userStart_ = mode == CpuMode::User && !userStart_ ? count : userStart_;
        }
        frames_[count++] = cache_.frameAt(address, version, mode, kind);
        if (address == 0 && kind == FrameKind::Return) [[unlikely]] {
            nullReturns_.push_back(frames_[count - 1]);
        }
        kind = FrameKind::Return;
        const std::size_t run =
            cache_.returnsAt(callchain, index + 1, version, mode, frames_.data() + count);
        count += run;
        index += run;
    }
    frames_.resize(count);
    if (!deferred.empty()) {
        appendCallchain(deferred, CpuMode::User, kNoTid);
    }
}

bool StackBuilder::replaceUserPart(const Sample& sample, bool branchesAreCalls) {
    unwound_.clear();
    std::size_t kept = userStart_.value_or(frames_.size());
    if (branchesAreCalls && sample.has(SampleBit::BranchStack) && sample.branches.size() > 0) {
        // The call stack holds the callers only; the callchain says where the last callee was.
        if (userStart_) {
            ++kept;
        } else {
            unwound_.push_back({sample.branches[0].to, FrameKind::Exact});
        }
        for (std::size_t index = 0; index < sample.branches.size(); ++index) {
            unwound_.push_back({sample.branches[index].from, FrameKind::Exact});
        }
    } else if (sample.has(SampleBit::StackUser) && sample.has(SampleBit::RegsUser) &&
               !sample.userRegisters.values.empty() && sources_.makeUnwinder) {
        if (!unwinder_) {
            unwinder_ = sources_.makeUnwinder();
        }
        unwinder_(sample, spaces_.user, unwound_);
    }
    if (unwound_.empty()) {
        return false;
    }
    userStart_ = userStart_.value_or(kept);
    firstMode_ = userStart_ == 0 ? CpuMode::User : firstMode_;
    frames_.resize(kept);
    for (const UnwoundFrame& frame : unwound_) {
        frames_.push_back(frameAt(frame.address, CpuMode::User, frame.kind));
    }
    return true;
}

// A precise ip lies before the interrupt that took the callchain, perhaps in another mode.
void StackBuilder::putIpFirst(const Sample& sample) {
    const FrameId leaf = frameAt(sample.ip, sample.mode, FrameKind::Exact);
    if (sample.mode == CpuMode::User && userStart_) {
        frames_.erase(frames_.begin(), frames_.begin() + static_cast<std::ptrdiff_t>(*userStart_));
        frames_.front() = leaf;
    } else if (!frames_.empty() && firstMode_ == sample.mode) {
        frames_.front() = leaf;
    } else {
        frames_.insert(frames_.begin(), leaf);
    }
}

// A null return address ends a chain or marks an unused slot; it is no caller.
void StackBuilder::dropNullReturns() {
    for (const FrameId null : nullReturns_) {
        std::erase(frames_, null);
    }
}

StackBuilder::Stacks StackBuilder::build(const Sample& sample, Spaces spaces,
                                         bool branchesAreCalls) {
    spaces_ = spaces;
    frames_.clear();
    nullReturns_.clear();
    userStart_.reset();
    firstAddress_.reset();
    if (sample.has(SampleBit::Callchain)) {
        appendCallchain(sample.callchain, sample.mode, sample.tid);
    }
    const std::uint32_t recorded = built_.add(frames_);

    const bool isReplaced = replaceUserPart(sample, branchesAreCalls);
    const bool lacksIp = sample.has(SampleBit::Ip) &&
                         (isReplaced || firstAddress_ != sample.ip || firstMode_ != sample.mode);
    if (lacksIp) {
        putIpFirst(sample);
    }
    dropNullReturns();
    return {recorded,
            isReplaced || lacksIp || !nullReturns_.empty() ? built_.add(frames_) : recorded};
}

bool StackBuilder::isWorthSettling() {
    constexpr std::size_t kStacksPerBatch = 128;
    constexpr std::size_t kFramesPerBatch = 8192;
    return built_.size() >= kStacksPerBatch || built_.words().size() >= kFramesPerBatch;
}

std::span<const std::uint32_t> StackBuilder::settle() {
    cache_.settle(built_.words());
    return sources_.stacks.intern(built_);
}

} // namespace perfscope
