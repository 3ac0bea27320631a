#include "core/store/callchain_walker.h"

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

bool isAddressAt(const Words& callchain, std::size_t index) {
    return index < callchain.size() && callchain[index] < kFirstContextMarker;
}

} // namespace

CallchainWalker::CallchainWalker(StackSources& sources)
    : sources_(sources),
      cache_(sources.spaces, sources.frames),
      code_(sources.makeCodeReader ? sources.makeCodeReader() : nullptr) {}

FrameContext CallchainWalker::contextOf(CpuMode mode) const {
    if (mode == CpuMode::User || mode == CpuMode::Unknown) {
        return {spaces_.user, mode};
    }
    return {mode == CpuMode::Kernel ? spaces_.kernel : sources_.spaces.foreignVersion(mode), mode};
}

FrameId CallchainWalker::frameAt(Address address, CpuMode mode, FrameKind kind) {
    return cache_.frameAt(address, kind, contextOf(mode));
}

WalkedChain& CallchainWalker::walk(const Sample& sample, SampleSpaces spaces) {
    spaces_ = spaces;
    count_ = 0;
    chain_.rest.clear();
    chain_.skipped.clear();
    chain_.userStart.reset();
    chain_.firstAddress.reset();
    if (sample.has(SampleBit::Callchain)) {
        append(sample.callchain, sample.mode, sample.tid);
    }
    chain_.frames.resize(count_);
    return chain_;
}

void CallchainWalker::append(const Words& callchain, CpuMode mode, std::int32_t tid) {
    chain_.frames.resize(count_ + callchain.size());
    FrameContext context = contextOf(mode);
    bool isLeaf = true;
    bool hasGoneAstray = false;
    for (std::size_t index = 0; index < callchain.size();) {
        const Address address = callchain[index];
        if (address == kDeferredUserContext && index + 2 == callchain.size() && tid != kNoTid) {
            const auto found = sources_.deferredCallchains.find({tid, callchain[index + 1]});
            if (found != sources_.deferredCallchains.end()) {
                append(found->second, CpuMode::User, kNoTid);
            }
            return;
        }
        if (address >= kFirstContextMarker) {
            // No other context follows the user's, so this is a small negative number on its stack.
            hasGoneAstray |=
                context.checker != nullptr && modeAfterMarker(address) != CpuMode::User;
            context = contextOf(modeAfterMarker(address));
            isLeaf = true;
            ++index;
            continue;
        }
        if (hasGoneAstray || !chain_.rest.empty()) {
            chain_.rest.push_back(callchain[index++]);
            continue;
        }
        if (std::exchange(isLeaf, false)) {
            index += takeLeaf(callchain, index, context);
        } else {
            takeDoubtful(callchain, index++, context);
        }
        if (chain_.rest.empty()) {
            const std::size_t run =
                cache_.returnsAt(callchain, index, context, chain_.frames.data() + count_);
            count_ += run;
            index += run;
        }
    }
}

std::size_t CallchainWalker::takeLeaf(const Words& callchain, std::size_t index,
                                      FrameContext& context) {
    const Address address = callchain[index];
    if (count_ == 0) {
        chain_.firstMode = context.mode;
        chain_.firstAddress = address;
    }
    if (context.mode == CpuMode::User) {
        context.checker = code_.get();
        chain_.userAddress = chain_.userStart ? chain_.userAddress : address;
        chain_.userStart = chain_.userStart.value_or(count_);
    }
    FrameId leaf = cache_.frameAt(address, FrameKind::Exact, context);
    if (leaf == kUnmappedFrame) {
        // Code ran where the trace shows none, so its mappings can rule nothing out.
        context.checker = nullptr;
        leaf = cache_.frameAt(address, FrameKind::Exact, context);
    }
    chain_.frames[count_++] = leaf;
    return 1 + (sources_.link == LinkConvention::Listed && code_
                    ? takeLinkWords(callchain, index + 1, context)
                    : 0);
}

// These are the link register, and the slot in which the running function saves it.
std::size_t CallchainWalker::takeLinkWords(const Words& callchain, std::size_t index,
                                           const FrameContext& context) {
    const bool hasSlot = isAddressAt(callchain, index) && isAddressAt(callchain, index + 1);
    // The kernel empties a slot of its own that only repeats the register.
    const LinkState state = hasSlot && callchain[index + 1] != 0
                                ? code_->linkAt(context.version, callchain[index - 1])
                                : LinkState::Unknown;
    const std::array isStale{state == LinkState::Saved, state == LinkState::InRegisterDespiteFrame};
    std::size_t taken = 0;
    for (; taken < isStale.size() && isAddressAt(callchain, index + taken); ++taken) {
        const Address address = callchain[index + taken];
        const FrameId frame = isStale[taken] || address == 0
                                  ? kImpossibleFrame
                                  : cache_.frameAt(address, FrameKind::Return, context);
        if (!isVerdict(frame)) {
            chain_.frames[count_++] = frame;
        } else if (frame == kUnmappedFrame && mayBeLostCode(callchain, index + taken, context)) {
            chain_.frames[count_++] = frameAt(address, context.mode, FrameKind::Return);
        } else {
            skip(address, context.mode);
        }
    }
    return taken;
}

void CallchainWalker::takeDoubtful(const Words& callchain, std::size_t index,
                                   const FrameContext& context) {
    const Address address = callchain[index];
    // A null word ends a whole chain on some machines, and marks an unused slot on POWER.
    const bool isHarmlessNull =
        address == 0 && (context.checker == nullptr || !isAddressAt(callchain, index + 1) ||
                         sources_.link == LinkConvention::Listed);
    const FrameId verdict =
        address == 0 ? kImpossibleFrame : cache_.frameAt(address, FrameKind::Return, context);
    if (isHarmlessNull || verdict == kTrampolineFrame) {
        skip(address, context.mode);
    } else if (verdict == kUnmappedFrame && mayBeLostCode(callchain, index, context)) {
        chain_.frames[count_++] = frameAt(address, context.mode, FrameKind::Return);
    } else {
        chain_.rest.push_back(address);
    }
}

bool CallchainWalker::mayBeLostCode(const Words& callchain, std::size_t index,
                                    const FrameContext& context) {
    constexpr Address kLowestCode = 0x1000;
    constexpr Address kPastUserSpace = Address{1} << 57;
    const AddressSpaces& spaces = sources_.spaces;
    if (!spaces.mayLackMappings || callchain[index] < kLowestCode ||
        callchain[index] >= kPastUserSpace) {
        return false;
    }
    for (std::size_t later = index + 1; isAddressAt(callchain, later); ++later) {
        if (!isVerdict(cache_.frameAt(callchain[later], FrameKind::Return, context))) {
            return true;
        }
    }
    const MappingId callee = spaces.find(context.version, callchain[index - 1]).mapping;
    return callee == kNoMapping ||
           !code_->omitsFramePointer(spaces.mappings[callee], callchain[index - 1]);
}

void CallchainWalker::skip(Address address, CpuMode mode) {
    chain_.skipped.push_back(count_);
    chain_.frames[count_++] = frameAt(address, mode, FrameKind::Return);
}

std::optional<FrameId> CallchainWalker::omittedCaller(const Sample& sample) {
    constexpr unsigned kLinkRegister = 30;
    constexpr Address kWithoutSignature = (Address{1} << 48) - 1;
    if (!code_ || !chain_.userStart || !sample.has(SampleBit::RegsUser) ||
        sample.userRegisters.is32Bit) {
        return std::nullopt;
    }
    const std::optional<Address> link = sample.userRegisters.value(kLinkRegister);
    const LinkState state =
        link ? code_->linkAt(spaces_.user, chain_.userAddress) : LinkState::Unknown;
    if (state != LinkState::InRegister && state != LinkState::InRegisterDespiteFrame) {
        return std::nullopt;
    }
    const FrameId caller = cache_.frameAt(*link & kWithoutSignature, FrameKind::Return,
                                          {spaces_.user, CpuMode::User, code_.get()});
    return isVerdict(caller) ? std::nullopt : std::optional(caller);
}

} // namespace perfscope
