// Off-CPU time by thread and blocking stack. It comes from the samples of `--off-cpu` where the
// trace has them, and otherwise from the scheduler; never from both.
#pragma once

#include "core/query/waits/span_selection.h"

namespace perfscope {

struct WaitSum {
    /// Clipped to the selection.
    Nanoseconds time = 0;
    /// The part of `time` that perf summed itself, without saying over how many waits.
    Nanoseconds uncounted = 0;
    std::uint64_t count = 0;
    Nanoseconds longest = 0;
    /// Whose the longest wait is, and a time within it.
    ThreadId longestThread{};
    Nanoseconds longestAt = 0;

    void add(const WaitSum& other);
    std::optional<Nanoseconds> mean() const {
        return count > 0 ? std::optional((time - uncounted) / count) : std::nullopt;
    }
};

struct WaitTotal {
    ThreadId thread{};
    /// kNoTask for the waits that have no sample.
    TaskId task = kNoTask;
    StackId stack = kEmptyStack;
    ThreadState state = ThreadState::Blocked;
    WaitSum sum;
};

struct WaitTotals {
    /// In no order.
    std::vector<WaitTotal> totals;
    /// The time of the `--off-cpu` totals that pass the filter but that a time range excludes.
    Nanoseconds leftOut = 0;
};

/// Whether the trace says anything of waits.
bool hasWaits(const Trace& trace);

/// The selection's event does not count. Throws as selectSamples does.
WaitTotals sumWaits(const Profile& profile, const Selection& selection,
                    const std::stop_token& stop = {});

/// A sentence on WaitTotals::leftOut; empty when that is 0.
std::string describeLeftOut(Nanoseconds leftOut);

} // namespace perfscope
