#include "core/store/stack_builder.h"

#include <ranges>

namespace perfscope {

void StackBuilder::findUserPart(const Sample& sample, SpaceVersion version, bool branchesAreCalls,
                                const WalkedChain& chain) {
    unwound_.clear();
    if (branchesAreCalls && sample.has(SampleBit::BranchStack) && sample.branches.size() > 0) {
        // The call stack holds the callers only; the callchain says where the last callee was.
        unwound_.push_back(
            {chain.userStart ? chain.userAddress : sample.branches[0].to, FrameKind::Exact});
        for (std::size_t index = 0; index < sample.branches.size(); ++index) {
            unwound_.push_back({sample.branches[index].from, FrameKind::Exact});
        }
    } else if (sample.has(SampleBit::StackUser) && sample.has(SampleBit::RegsUser) &&
               !sample.userRegisters.values.empty() && walker_.code() != nullptr) {
        walker_.code()->unwind(sample, version, unwound_);
    }
}

std::uint32_t StackBuilder::addRest(const WalkedChain& chain) {
    using Word = SequenceInterner::Word;
    halves_.clear();
    for (const Address address : chain.rest) {
        halves_.push_back(static_cast<Word>(address));
        halves_.push_back(static_cast<Word>(address >> 32));
    }
    return rests_.add(halves_) | kHasRest;
}

std::uint32_t StackBuilder::addWhole(WalkedChain& chain) {
    const std::size_t count = chain.frames.size();
    for (const Address address : chain.rest) {
        chain.frames.push_back(
            walker_.cache().frameAt(address, FrameKind::Return, {sources_.spaces.emptyVersion()}));
    }
    const std::uint32_t place = built_.add(chain.frames);
    chain.frames.resize(count);
    return place;
}

void StackBuilder::markIfCut(WalkedChain& chain) {
    if (!chain.rest.empty()) {
        chain.frames.push_back(walker_.cache().frameAt(indexOf(CutCause::StrayWord),
                                                       FrameKind::CutShort, {{}, CpuMode::User}));
    }
}

void StackBuilder::replaceUserPart(WalkedChain& chain) {
    chain.userStart = chain.userStart.value_or(chain.frames.size());
    chain.firstMode = chain.userStart == 0 ? CpuMode::User : chain.firstMode;
    chain.frames.resize(*chain.userStart);
    for (const UnwoundFrame& frame : unwound_) {
        chain.frames.push_back(walker_.frameAt(frame.address, CpuMode::User, frame.kind));
    }
}

// A precise ip lies before the interrupt that took the callchain, perhaps in another mode.
void StackBuilder::putIpFirst(const Sample& sample, WalkedChain& chain) {
    std::vector<FrameId>& frames = chain.frames;
    const FrameId leaf = walker_.frameAt(sample.ip, sample.mode, FrameKind::Exact);
    if (sample.mode == CpuMode::User && chain.userStart) {
        frames.erase(frames.begin(),
                     frames.begin() + static_cast<std::ptrdiff_t>(*chain.userStart));
        frames.front() = leaf;
    } else if (!frames.empty() && chain.firstMode == sample.mode) {
        frames.front() = leaf;
    } else {
        frames.insert(frames.begin(), leaf);
    }
}

StackBuilder::Stacks StackBuilder::build(const Sample& sample, SampleSpaces spaces,
                                         bool branchesAreCalls) {
    WalkedChain& chain = walker_.walk(sample, spaces);
    findUserPart(sample, spaces.user, branchesAreCalls, chain);
    const std::optional<FrameId> caller =
        sources_.link == LinkConvention::Omitted && unwound_.empty() ? walker_.omittedCaller(sample)
                                                                     : std::nullopt;
    const bool lacksIp =
        sample.has(SampleBit::Ip) &&
        (!unwound_.empty() || chain.firstAddress != sample.ip || chain.firstMode != sample.mode);
    if (unwound_.empty() && !caller && !lacksIp && chain.skipped.empty()) [[likely]] {
        markIfCut(chain);
        const std::uint32_t best = built_.add(chain.frames);
        return {chain.rest.empty() ? best : addRest(chain), best};
    }

    const std::uint32_t recorded = addWhole(chain);
    for (const std::size_t place : std::views::reverse(chain.skipped)) {
        chain.frames.erase(chain.frames.begin() + static_cast<std::ptrdiff_t>(place));
        if (chain.userStart > place) {
            --*chain.userStart;
        }
    }
    if (caller) {
        chain.frames.insert(
            chain.frames.begin() + static_cast<std::ptrdiff_t>(*chain.userStart) + 1, *caller);
    }
    unwound_.empty() ? markIfCut(chain) : replaceUserPart(chain);
    if (lacksIp) {
        putIpFirst(sample, chain);
    }
    return {recorded, built_.add(chain.frames)};
}

bool StackBuilder::isWorthSettling() {
    constexpr std::size_t kStacksPerBatch = 128;
    constexpr std::size_t kFramesPerBatch = 8192;
    return built_.size() >= kStacksPerBatch || built_.words().size() >= kFramesPerBatch;
}

StackBuilder::Settled StackBuilder::settle() {
    walker_.cache().settle(built_.words());
    return {sources_.stacks.intern(built_), sources_.callchainRests.intern(rests_)};
}

} // namespace perfscope
