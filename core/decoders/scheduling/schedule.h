// Who ran on each CPU, and what each thread was doing, at any time of the trace.
#pragma once

#include "core/base/ids.h"
#include "core/store/spans.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace perfscope {

enum class ThreadState : std::uint8_t {
    Running,
    /// On a virtual CPU that the hypervisor had taken away.
    Stolen,
    /// Runnable: taken off its CPU while it still had work.
    Preempted,
    /// Runnable: woken, and waiting for a CPU.
    Queued,
    Sleeping,
    Uninterruptible,
    /// By a signal or a debugger.
    Stopped,
    /// Not runnable, in a trace that does not say which of the three states above it was.
    Blocked,
    /// The trace does not say, as where records were lost.
    Unknown,
};
inline constexpr std::size_t kThreadStateCount = indexOf(ThreadState::Unknown) + 1;

constexpr bool isRunnable(ThreadState state) {
    return state == ThreadState::Preempted || state == ThreadState::Queued;
}
constexpr bool isBlocked(ThreadState state) {
    return state >= ThreadState::Sleeping && state <= ThreadState::Blocked;
}
constexpr bool isWaiting(ThreadState state) {
    return isRunnable(state) || isBlocked(state);
}
constexpr TimeUse useOfState(ThreadState state) {
    if (isWaiting(state)) {
        return isRunnable(state) ? TimeUse::Runnable : TimeUse::Blocked;
    }
    if (state == ThreadState::Unknown) {
        return TimeUse::Unknown;
    }
    return state == ThreadState::Running ? TimeUse::Running : TimeUse::Stolen;
}
std::string_view stateName(ThreadState state);

struct StateSpan {
    Nanoseconds begin = 0;
    /// Queued: the sample of the wake-up, whose task is the waker. Other waits: the sample that
    /// has the blocking stack. Stolen: that of the dispatch entry.
    SampleIndex cause = kNoSample;
    /// Where it ran, or which CPU it left.
    CpuNumber cpu = kNoCpu;
    ThreadState state = ThreadState::Unknown;
    SpanDoubts doubts;
};

struct RunSpan {
    Nanoseconds begin = 0;
    /// kNoTask where the trace does not say. The idle task has tid 0.
    TaskId task = kNoTask;
    SpanDoubts doubts;
};

/// Spans without holes: each lasts until the next begins, and the last until `end`.
template <typename Span>
struct SpanSequence {
    std::vector<Span> spans;
    Nanoseconds end = 0;

    bool empty() const { return spans.empty(); }
    std::size_t size() const { return spans.size(); }
    const Span& operator[](std::size_t index) const { return spans[index]; }
    TimeRange extent() const { return {empty() ? end : spans.front().begin, end}; }
    TimeRange rangeOf(std::size_t index) const {
        return {spans[index].begin, index + 1 < spans.size() ? spans[index + 1].begin : end};
    }

    /// The span that holds `time`, or else the first one after it; size() when there is none.
    std::size_t firstFrom(Nanoseconds time) const {
        if (time >= end) {
            return size();
        }
        const auto after = std::ranges::upper_bound(spans, time, {}, &Span::begin);
        return after == spans.begin() ? 0 : static_cast<std::size_t>(after - spans.begin()) - 1;
    }

    std::optional<std::size_t> indexAt(Nanoseconds time) const {
        return extent().contains(time) ? std::optional(firstFrom(time)) : std::nullopt;
    }
};

using ThreadStates = SpanSequence<StateSpan>;
using CpuRuns = SpanSequence<RunSpan>;

/// The spans [first, last] of a thread, from leaving a CPU to running again.
struct WaitSpans {
    std::size_t first = 0;
    std::size_t last = 0;
};

/// Being blocked and then being queued are one wait.
inline bool continuesWait(const ThreadStates& states, std::size_t index) {
    return index > 0 && index < states.size() && states[index].state == ThreadState::Queued &&
           isBlocked(states[index - 1].state);
}

/// The wait that a waiting span belongs to.
inline WaitSpans waitAround(const ThreadStates& states, std::size_t index) {
    return {continuesWait(states, index) ? index - 1 : index,
            continuesWait(states, index + 1) ? index + 1 : index};
}

/// Which records the spans were built from. Each stretch of time comes from one of them.
struct ScheduleSources {
    bool switchRecords = false;
    bool switchTracepoint = false;
    bool wakeups = false;
    /// Some waits have a sample for their cause.
    bool causes = false;
    /// Every task on the recorded CPUs is covered, and not just chosen ones.
    bool systemWide = false;
    /// Some CPUs were not recorded, so a thread that is not seen running may be on one of those.
    bool missesCpus = false;
    /// Only where there is neither kind of switch: the direct samples of `--off-cpu`.
    bool offCpuSamples = false;

    bool hasSwitches() const { return switchRecords || switchTracepoint; }
};

/// A trace that says nothing of scheduling has none.
struct Schedule {
    ScheduleSources sources;
    /// By CPU number; empty for a CPU that the trace does not cover.
    std::vector<CpuRuns> cpus;
    /// May be shorter than the trace's table of threads. The idle task has no states.
    IdVector<ThreadId, ThreadStates> threads;

    /// Both are null where there are no spans.
    const CpuRuns* runsOf(CpuNumber cpu) const;
    const ThreadStates* statesOf(ThreadId thread) const;

    /// At the very time of a switch, the task that comes in. kNoTask where it is not known.
    TaskId taskAt(CpuNumber cpu, Nanoseconds time) const;
};

} // namespace perfscope
