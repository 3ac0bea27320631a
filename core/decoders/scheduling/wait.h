// One stretch in which a thread did not run, who ended it, and what that thread had waited for.
#pragma once

#include "core/decoders/scheduling/schedule.h"
#include "core/store/spans.h"
#include "core/store/trace.h"

#include <optional>
#include <vector>

namespace perfscope {

struct Wakeup {
    Nanoseconds time = 0;
    SampleIndex sample = kNoSample;
    bool byInterrupt = false;
    bool byHardInterrupt = false;
};

struct Wait {
    ThreadId thread{};
    /// From leaving a CPU to running again.
    TimeRange range;
    /// What it was at first. After a wake-up it is Queued.
    ThreadState state = ThreadState::Blocked;
    /// The sample that has the blocking stack.
    std::optional<SampleIndex> cause;
    std::optional<Wakeup> wakeup;
    SpanDoubts doubts;

    bool isSameAs(const Wait& other) const {
        return thread == other.thread && range == other.range;
    }
};

/// The span at `index` is a waiting one.
Wait waitOfSpan(const ThreadStates& states, ThreadId thread, std::size_t index);
/// Absent when the thread was not waiting then.
std::optional<Wait> waitAt(const Trace& trace, ThreadId thread, Nanoseconds time);
/// The last wait that ended by `time` and that was no mere preemption. Absent when records were
/// lost since.
std::optional<Wait> blockedWaitBefore(const Trace& trace, ThreadId thread, Nanoseconds time);

/// Absent without a wake-up, and for one that an interrupt or an unknown task made.
std::optional<ThreadId> wakerOf(const Trace& trace, const Wait& wait);
/// What the waker had last waited for.
std::optional<Wait> waitOfWaker(const Trace& trace, const Wait& wait);

/// `wait`, then the wait of each one's waker, as long as those overlap `wait` and so prolong it.
std::vector<Wait> chainOfWakers(const Trace& trace, const Wait& wait);

} // namespace perfscope
