// The state machine that turns switches and wake-ups, in time order, into spans. Where they
// contradict each other something went unrecorded, and the span in between becomes Unknown.
#pragma once

#include "core/decoders/scheduling/schedule.h"
#include "core/store/trace.h"

namespace perfscope {

/// A task as the builder needs it. The default is one that cannot be identified.
struct ScheduledTask {
    TaskId task = kNoTask;
    ThreadId thread{};
    /// False for the idle task, and for a task of which the trace has only glimpses.
    bool hasStates = false;
};

class ScheduleBuilder {
public:
    /// `schedule.sources` is set, and `trace.span` covers every time that will be given.
    ScheduleBuilder(const Trace& trace, Schedule& schedule);

    /// `state` is what the task does next; absent when it is dead. Returns the CPU, which may be
    /// known even if `cpu` is kNoCpu.
    CpuNumber leave(Nanoseconds time, CpuNumber cpu, ScheduledTask who,
                    std::optional<ThreadState> state, SampleIndex cause);
    void enter(Nanoseconds time, CpuNumber cpu, ScheduledTask who);
    /// Gives the CPU to a task without touching the task's own states.
    void handOver(Nanoseconds time, CpuNumber cpu, TaskId task);
    void wake(Nanoseconds time, ScheduledTask who, SampleIndex cause, SpanDoubts origin);
    /// A sample shows the task running. It counts only where no switch says more.
    void witness(Nanoseconds time, CpuNumber cpu, ScheduledTask who);
    /// A thread that was there throughout and never switched. Ignored if it has spans.
    void addSilent(ThreadId thread, ThreadState state);

    /// Has kNoTask when the trace has not said.
    ScheduledTask runningOn(CpuNumber cpu) const;
    bool isRunning(ThreadId thread) const;

    /// Closes every sequence, and makes Unknown of the spans that lost records fall in.
    void finish();

private:
    struct ThreadProgress {
        bool hasRun = false;
        std::optional<Nanoseconds> died;
    };

    std::vector<StateSpan>& spansOf(ThreadId thread);
    std::vector<RunSpan>* runsOn(CpuNumber cpu);
    /// Whether it started within the trace.
    bool isNew(ThreadId thread) const;
    /// The span that leads up to the first thing known of a thread.
    StateSpan leadingSpan(ThreadId thread, Nanoseconds time, ThreadState state) const;
    void assumeRunning(Nanoseconds time, CpuNumber cpu, ScheduledTask who);
    void claimCpu(Nanoseconds time, CpuNumber cpu, ScheduledTask who);
    void closeThread(ThreadId thread);

    const Trace& trace_;
    Schedule& schedule_;
    /// Whether each return of a thread to a CPU is recorded.
    bool seesReturns_;
    IdVector<ThreadId, ThreadProgress> progress_;
};

} // namespace perfscope
