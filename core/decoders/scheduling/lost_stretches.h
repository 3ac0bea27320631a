// Finds the spans during which records were lost. Any number of switches may have gone with them.
#pragma once

#include "core/decoders/scheduling/schedule.h"
#include "core/store/trace.h"

#include <map>
#include <span>

namespace perfscope {

class LostStretches {
public:
    /// `gaps` are ordered by their beginning.
    explicit LostStretches(std::span<const Gap> gaps);

    /// A running thread is touched by a loss on its own CPU, and a waiting one by any loss.
    void mark(ThreadStates& states) const;
    void mark(CpuRuns& runs, CpuNumber cpu) const;

private:
    bool touches(TimeRange range, CpuNumber cpu) const;

    /// Each list is in order and without overlaps.
    std::vector<TimeRange> anywhere_;
    /// kNoCpu has the losses whose CPU is not known.
    std::map<CpuNumber, std::vector<TimeRange>> byCpu_;
};

} // namespace perfscope
