#include "core/decoders/scheduling/lost_stretches.h"

#include <algorithm>

namespace perfscope {

LostStretches::LostStretches(std::span<const Gap> gaps) {
    for (const Gap& gap : gaps) {
        if (gap.kind == GapKind::Lost) {
            anywhere_.add(gap.range);
            byCpu_[gap.cpu].add(gap.range);
        }
    }
}

std::optional<Nanoseconds> LostStretches::firstLoss(TimeRange range, CpuNumber cpu) const {
    const auto firstIn = [&](const TimeSet& losses) {
        return losses.hullWithin(range).value_or(TimeRange{kNoTime, kNoTime}).begin;
    };
    const auto firstOn = [&](CpuNumber where) {
        const auto found = byCpu_.find(where);
        return found == byCpu_.end() ? kNoTime : firstIn(found->second);
    };
    const Nanoseconds first =
        cpu == kNoCpu ? firstIn(anywhere_) : std::min(firstOn(cpu), firstOn(kNoCpu));
    return first == kNoTime ? std::nullopt : std::optional(first);
}

void LostStretches::mark(ThreadStates& states) const {
    for (std::size_t index = 0; !anywhere_.empty() && index < states.size(); ++index) {
        StateSpan& span = states.spans[index];
        if (firstLoss(states.rangeOf(index),
                      span.state == ThreadState::Running ? span.cpu : kNoCpu)) {
            span.state = ThreadState::Unknown;
            span.doubts.lost = true;
        }
    }
}

void LostStretches::mark(CpuRuns& runs, CpuNumber cpu) const {
    for (std::size_t index = 0; !anywhere_.empty() && index < runs.size(); ++index) {
        if (firstLoss(runs.rangeOf(index), cpu)) {
            runs.spans[index].task = kNoTask;
            runs.spans[index].doubts.lost = true;
        }
    }
}

} // namespace perfscope
