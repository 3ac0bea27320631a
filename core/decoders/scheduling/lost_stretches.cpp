#include "core/decoders/scheduling/lost_stretches.h"

#include <algorithm>

namespace perfscope {
namespace {

void mergeStretch(std::vector<TimeRange>& stretches, TimeRange range) {
    if (!stretches.empty() && range.begin <= stretches.back().end) {
        stretches.back().end = std::max(stretches.back().end, range.end);
    } else {
        stretches.push_back(range);
    }
}

bool overlapsAny(const std::vector<TimeRange>& stretches, TimeRange range) {
    const auto next = std::ranges::upper_bound(stretches, range.begin, {}, &TimeRange::end);
    return next != stretches.end() && next->begin < range.end;
}

} // namespace

LostStretches::LostStretches(std::span<const Gap> gaps) {
    for (const Gap& gap : gaps) {
        if (gap.kind == GapKind::Lost) {
            mergeStretch(anywhere_, gap.range);
            mergeStretch(byCpu_[gap.cpu], gap.range);
        }
    }
}

bool LostStretches::touches(TimeRange range, CpuNumber cpu) const {
    if (cpu == kNoCpu) {
        return overlapsAny(anywhere_, range);
    }
    const auto touchesOn = [&](CpuNumber where) {
        const auto found = byCpu_.find(where);
        return found != byCpu_.end() && overlapsAny(found->second, range);
    };
    return touchesOn(cpu) || touchesOn(kNoCpu);
}

void LostStretches::mark(ThreadStates& states) const {
    for (std::size_t index = 0; !anywhere_.empty() && index < states.size(); ++index) {
        StateSpan& span = states.spans[index];
        if (touches(states.rangeOf(index),
                    span.state == ThreadState::Running ? span.cpu : kNoCpu)) {
            span.state = ThreadState::Unknown;
            span.doubts.lost = true;
        }
    }
}

void LostStretches::mark(CpuRuns& runs, CpuNumber cpu) const {
    for (std::size_t index = 0; !anywhere_.empty() && index < runs.size(); ++index) {
        if (touches(runs.rangeOf(index), cpu)) {
            runs.spans[index].task = kNoTask;
            runs.spans[index].doubts.lost = true;
        }
    }
}

} // namespace perfscope
