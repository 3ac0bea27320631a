// Finds the spans during which records were lost. Any number of switches may have gone with them.
#pragma once

#include "core/base/time_set.h"
#include "core/decoders/scheduling/schedule.h"
#include "core/store/trace.h"

#include <map>
#include <span>

namespace perfscope {

class LostStretches {
public:
    /// `gaps` are ordered by their beginning.
    explicit LostStretches(std::span<const Gap> gaps);

    bool empty() const { return anywhere_.empty(); }
    /// When records were first lost in `range`: on that CPU, or with kNoCpu on any.
    std::optional<Nanoseconds> firstLoss(TimeRange range, CpuNumber cpu) const;

    /// A running thread is touched by a loss on its own CPU, and a waiting one by any loss.
    void mark(ThreadStates& states) const;
    void mark(CpuRuns& runs, CpuNumber cpu) const;

private:
    TimeSet anywhere_;
    /// kNoCpu has the losses whose CPU is not known.
    std::map<CpuNumber, TimeSet> byCpu_;
};

} // namespace perfscope
