#include "core/decoders/scheduling/schedule_builder.h"

#include "core/base/parallel.h"
#include "core/decoders/scheduling/lost_stretches.h"

#include <algorithm>

namespace perfscope {
namespace {

/// sched_switch fires before the switch is over, so samples may name the old task for this long.
constexpr Nanoseconds kLongestSwitch = 50'000;

void forget(StateSpan& span) {
    span.state = ThreadState::Unknown;
}

/// Spans of no length are kept: they still count as switches.
template <typename Span>
void appendSpan(std::vector<Span>& spans, Span span) {
    if (!spans.empty()) {
        span.begin = std::max(span.begin, spans.back().begin);
    }
    spans.push_back(span);
}

} // namespace

ScheduleBuilder::ScheduleBuilder(const Trace& trace, Schedule& schedule)
    : trace_(trace),
      schedule_(schedule),
      seesReturns_(schedule.sources.switchRecords || schedule.sources.systemWide) {}

std::vector<StateSpan>& ScheduleBuilder::spansOf(ThreadId thread) {
    if (indexOf(thread) >= progress_.size()) [[unlikely]] {
        progress_.resize(trace_.tasks.threads.size());
        schedule_.threads.resize(progress_.size());
    }
    return schedule_.threads[thread].spans;
}

std::vector<RunSpan>* ScheduleBuilder::runsOn(CpuNumber cpu) {
    if (cpu == kNoCpu) {
        return nullptr;
    }
    if (cpu >= schedule_.cpus.size()) [[unlikely]] {
        schedule_.cpus.resize(cpu + 1);
    }
    return &schedule_.cpus[cpu].spans;
}

bool ScheduleBuilder::isNew(ThreadId thread) const {
    const std::optional<Nanoseconds> started = trace_.tasks.threads[thread].started;
    return started && *started >= trace_.span.begin;
}

StateSpan ScheduleBuilder::leadingSpan(ThreadId thread, Nanoseconds time, ThreadState state) const {
    const std::optional<Nanoseconds> started = trace_.tasks.threads[thread].started;
    return {.begin = std::clamp(started.value_or(0), trace_.span.begin, time),
            .state = state,
            .doubts = {.openBegin = !isNew(thread)}};
}

ScheduledTask ScheduleBuilder::runningOn(CpuNumber cpu) const {
    const CpuRuns* runs = schedule_.runsOf(cpu);
    if (runs == nullptr || runs->spans.back().task == kNoTask) {
        return {};
    }
    const TaskId task = runs->spans.back().task;
    const ThreadId thread = trace_.tasks.tasks[task].thread;
    return {task, thread, schedule_.statesOf(thread) != nullptr};
}

bool ScheduleBuilder::isRunning(ThreadId thread) const {
    const ThreadStates* states = schedule_.statesOf(thread);
    return states != nullptr && states->spans.back().state == ThreadState::Running &&
           !progress_[thread].died;
}

/// The task is on the CPU now, whatever was believed.
void ScheduleBuilder::claimCpu(Nanoseconds time, CpuNumber cpu, ScheduledTask who) {
    std::vector<RunSpan>* runs = runsOn(cpu);
    if (runs == nullptr || who.task == kNoTask) {
        return;
    }
    const ScheduledTask believed = runningOn(cpu);
    if (believed.task != kNoTask && believed.thread == who.thread) {
        return;
    }
    if (believed.hasStates && isRunning(believed.thread) &&
        spansOf(believed.thread).back().cpu == cpu) {
        forget(spansOf(believed.thread).back());
    }
    Nanoseconds since = runs->empty() && schedule_.sources.systemWide ? trace_.span.begin : time;
    bool isOpen = true;
    if (who.hasStates && isRunning(who.thread)) {
        since = spansOf(who.thread).back().begin;
        isOpen = spansOf(who.thread).back().doubts.openBegin;
    }
    if (believed.task != kNoTask) {
        runs->back().task = kNoTask;
    }
    appendSpan(*runs, {since, who.task, {.openBegin = isOpen}});
}

/// The thread is running now, and no switch has said since when.
void ScheduleBuilder::assumeRunning(Nanoseconds time, CpuNumber cpu, ScheduledTask who) {
    std::vector<StateSpan>& spans = spansOf(who.thread);
    ThreadProgress& progress = progress_[who.thread];
    const bool cpuIsFresh = schedule_.runsOf(cpu) == nullptr;
    const bool ranFromTheStart = !progress.hasRun && !isNew(who.thread) && seesReturns_ &&
                                 (cpuIsFresh || !schedule_.sources.systemWide);
    progress = {.hasRun = true, .died = std::nullopt};
    if (ranFromTheStart) {
        // This also undoes a wake-up that found the thread still running.
        spans = {leadingSpan(who.thread, time, ThreadState::Running)};
        spans.back().cpu = cpu;
        return;
    }
    if (spans.empty()) {
        spans.push_back(leadingSpan(who.thread, time, ThreadState::Unknown));
    }
    forget(spans.back());
    appendSpan(spans, {time, kNoSample, cpu, ThreadState::Running, {.openBegin = true}});
}

CpuNumber ScheduleBuilder::leave(Nanoseconds time, CpuNumber cpu, ScheduledTask who,
                                 std::optional<ThreadState> state, SampleIndex cause) {
    if (!who.hasStates) {
        claimCpu(time, cpu, who);
        return cpu;
    }
    std::vector<StateSpan>& spans = spansOf(who.thread);
    const bool wasRunning = isRunning(who.thread);
    if (wasRunning && (cpu == kNoCpu || spans.back().cpu == kNoCpu)) {
        // Events differ in whether they record the CPU.
        cpu = spans.back().cpu = std::min(cpu, spans.back().cpu);
    }
    if (!wasRunning || spans.back().cpu != cpu) {
        assumeRunning(time, cpu, who);
    }
    claimCpu(time, cpu, who);
    appendSpan(spans, {time, cause, cpu, state.value_or(ThreadState::Unknown), {}});
    if (!state) {
        progress_[who.thread].died = time;
    }
    return cpu;
}

void ScheduleBuilder::handOver(Nanoseconds time, CpuNumber cpu, TaskId task) {
    std::vector<RunSpan>* runs = runsOn(cpu);
    if (runs != nullptr && (runs->empty() || runs->back().task != task)) {
        appendSpan(*runs, {time, task, {}});
    }
}

void ScheduleBuilder::enter(Nanoseconds time, CpuNumber cpu, ScheduledTask who) {
    handOver(time, cpu, who.task);
    if (!who.hasStates) {
        return;
    }
    std::vector<StateSpan>& spans = spansOf(who.thread);
    if (spans.empty()) {
        // A new thread is runnable from the start, and so was one that needed no wake-up.
        const bool wasRunnable =
            isNew(who.thread) || (schedule_.sources.wakeups && schedule_.sources.systemWide);
        spans.push_back(leadingSpan(who.thread, time,
                                    wasRunnable ? ThreadState::Queued : ThreadState::Blocked));
    } else if (spans.back().state == ThreadState::Running) {
        forget(spans.back());
    }
    appendSpan(spans, {time, kNoSample, cpu, ThreadState::Running, {}});
    progress_[who.thread] = {.hasRun = true, .died = std::nullopt};
}

void ScheduleBuilder::wake(Nanoseconds time, ScheduledTask who, SampleIndex cause,
                           SpanDoubts origin) {
    if (!who.hasStates) {
        return;
    }
    std::vector<StateSpan>& spans = spansOf(who.thread);
    if (spans.empty()) {
        spans.push_back(leadingSpan(who.thread, time, ThreadState::Blocked));
    }
    if (isBlocked(spans.back().state)) {
        appendSpan(spans, {time, cause, spans.back().cpu, ThreadState::Queued, origin});
    }
}

void ScheduleBuilder::witness(Nanoseconds time, CpuNumber cpu, ScheduledTask who) {
    if (!who.hasStates) {
        if (schedule_.sources.systemWide && schedule_.runsOf(cpu) == nullptr) {
            claimCpu(time, cpu, who);
        }
        return;
    }
    const std::vector<StateSpan>& spans = spansOf(who.thread);
    const ThreadProgress& progress = progress_[who.thread];
    if (progress.hasRun && (seesReturns_ || progress.died || isRunning(who.thread) ||
                            (spans.back().state != ThreadState::Queued &&
                             time - spans.back().begin < kLongestSwitch))) {
        return;
    }
    // A sample can also come between a switch and the record of the thread's coming in.
    const bool entryIsDue =
        isNew(who.thread) || (schedule_.sources.systemWide && schedule_.runsOf(cpu) != nullptr);
    if (seesReturns_ && entryIsDue) {
        return;
    }
    assumeRunning(time, cpu, who);
    claimCpu(time, cpu, who);
}

void ScheduleBuilder::addSilent(ThreadId thread, ThreadState state) {
    std::vector<StateSpan>& spans = spansOf(thread);
    const Thread& life = trace_.tasks.threads[thread];
    if (spans.empty() &&
        trace_.span.overlap({life.started.value_or(0), life.exited.value_or(kNoTime)}) > 0) {
        spans.push_back(
            leadingSpan(thread, trace_.span.end, isNew(thread) ? ThreadState::Unknown : state));
    }
}

void ScheduleBuilder::closeThread(ThreadId thread) {
    ThreadStates& states = schedule_.threads[thread];
    StateSpan& last = states.spans.back();
    const std::optional<Nanoseconds> exited = trace_.tasks.threads[thread].exited;
    // A thread runs on for a moment after its EXIT record, and then leaves for good.
    const bool leftForGood = exited && *exited <= last.begin && isBlocked(last.state);
    if ((progress_[thread].died || leftForGood) && states.size() > 1) {
        states.end = last.begin;
        states.spans.pop_back();
    } else if (exited && *exited > last.begin && last.state != ThreadState::Running) {
        states.end = std::min(*exited, trace_.span.end);
        forget(last);
    } else {
        states.end = trace_.span.end;
        last.doubts.openEnd = true;
        if (!seesReturns_ && last.state != ThreadState::Running) {
            forget(last);
        }
    }
}

void ScheduleBuilder::finish() {
    const LostStretches lost(trace_.gaps);
    parallelFor(schedule_.threads.size(), [&](std::size_t index) {
        const auto thread = static_cast<ThreadId>(index);
        if (!schedule_.threads[thread].empty()) {
            closeThread(thread);
            lost.mark(schedule_.threads[thread]);
        }
        if (schedule_.sources.missesCpus) {
            for (StateSpan& span : schedule_.threads[thread].spans) {
                span.state = isWaiting(span.state) ? ThreadState::Unknown : span.state;
            }
        }
    });
    parallelFor(schedule_.cpus.size(), [&](std::size_t cpu) {
        CpuRuns& runs = schedule_.cpus[cpu];
        if (!runs.empty()) {
            runs.end = trace_.span.end;
            runs.spans.back().doubts.openEnd = true;
            lost.mark(runs, static_cast<CpuNumber>(cpu));
        }
    });
}

} // namespace perfscope
