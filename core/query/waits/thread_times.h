// How each thread spent the selected time.
#pragma once

#include "core/query/statistics/summary.h"
#include "core/query/waits/span_selection.h"

#include <array>
#include <numeric>

namespace perfscope {

struct ThreadTimes {
    ThreadId thread{};
    /// By ThreadState. Together they are the thread's life within the selection.
    std::array<Nanoseconds, kThreadStateCount> states{};
    /// Of each stretch in which it was runnable, but for those that an end of the trace cuts off.
    Summary delays;
    /// How often it left a CPU, and how often of these it was still runnable.
    std::uint64_t switches = 0;
    std::uint64_t preemptions = 0;
    /// How often it ran on another CPU than the time before. Absent when CPUs are not recorded.
    std::optional<std::uint64_t> migrations;

    Nanoseconds in(ThreadState state) const { return states[indexOf(state)]; }
    Nanoseconds wall() const { return std::reduce(states.begin(), states.end()); }
    Nanoseconds runnable() const { return in(ThreadState::Preempted) + in(ThreadState::Queued); }
    Nanoseconds blocked() const {
        return wall() - runnable() - in(ThreadState::Running)-in(ThreadState::Unknown);
    }
};

/// Those that wanted a CPU for longest come first. Throws as selectSamples does.
std::vector<ThreadTimes> threadTimes(const Profile& profile, const Selection& selection,
                                     const std::stop_token& stop = {});

} // namespace perfscope
