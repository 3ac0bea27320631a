// The weightings `offcpu` and `wall`.
#include "core/decoders/offcpu/offcpu_samples.h"
#include "core/query/cpu_event.h"
#include "core/query/waits/thread_times.h"
#include "core/query/waits/wait_totals.h"
#include "core/query/weighting.h"

#include <fmt/format.h>

#include <cmath>

namespace perfscope {
namespace {

void addRemark(Costs& costs, const std::string& sentence) {
    costs.remark += costs.remark.empty() || sentence.empty() ? sentence : " " + sentence;
}

/// A task for the costs that have no sample to name one.
IdVector<ThreadId, TaskId> lastTasks(const TaskTable& tasks) {
    IdVector<ThreadId, TaskId> last(tasks.threads.size(), kNoTask);
    for (const TaskId task : tasks.tasks.ids()) {
        last[tasks.tasks[task].thread] = task;
    }
    return last;
}

std::optional<EventId> eventOfWaits(const Trace& trace) {
    const Field* field = trace.fields.find(kOffCpuField);
    return field != nullptr && !field->events.empty() ? std::optional(field->events.front())
                                                      : std::nullopt;
}

/// Where most waits have stacks, those without would bury them: a system-wide trace has hundreds
/// of threads that sleep right through it.
Costs waitCosts(const Profile& profile, const Selection& selection, bool keepsWaitsWithoutSample,
                const std::stop_token& stop) {
    const WaitTotals waits = sumWaits(profile, selection, stop);
    const IdVector<ThreadId, TaskId> lastTask = lastTasks(profile.trace->tasks);
    Costs costs{.unit = Unit::Nanoseconds, .remark = describeLeftOut(waits.leftOut)};
    Nanoseconds withoutSample = 0;
    for (const WaitTotal& total : waits.totals) {
        if (total.task != kNoTask || keepsWaitsWithoutSample) {
            costs.stacks.push_back({total.stack,
                                    total.task != kNoTask ? total.task : lastTask[total.thread],
                                    CostKind::OffCpu, total.sum.time});
        } else {
            withoutSample += total.sum.time;
        }
    }
    if (withoutSample > 0) {
        addRemark(costs, fmt::format("Leaves out {} of waits whose beginning was not recorded.",
                                     formatDuration(withoutSample)));
    }
    return costs;
}

Costs splitAsAsked(Costs costs, CostSplit split) {
    if (split == CostSplit::ByStack) {
        for (StackCost& cost : costs.stacks) {
            cost.task = kNoTask;
        }
    }
    return costs;
}

Costs offCpuCosts(const Profile& profile, const Selection& selection, CostSplit split,
                  const std::stop_token& stop) {
    return splitAsAsked(waitCosts(profile, selection, !eventOfWaits(*profile.trace), stop), split);
}

bool knowsRunTimes(const Trace& trace) {
    const auto* schedule = trace.extension<Schedule>();
    return schedule != nullptr && (schedule->sources.switchRecords || schedule->sources.systemWide);
}

/// Whether the event's samples are spread over running time, and can be turned into it.
bool measuresRunning(const Trace& trace, const Event& event) {
    const bool hasRate = event.attr.flags.has(AttrFlag::Frequency) && event.attr.samplePeriod > 0;
    return event.sampleCount > 0 && profilesTheCpu(event) &&
           (event.attr.isCpuClock() || hasRate || knowsRunTimes(trace));
}

std::optional<EventId> eventOfRunning(const Trace& trace, std::optional<EventId> wanted = {}) {
    if (wanted && measuresRunning(trace, trace.events[*wanted])) {
        return wanted;
    }
    const std::vector<EventId> events =
        trace.eventsWhere([&](const Event& event) { return measuresRunning(trace, event); });
    return events.empty() ? std::nullopt : std::optional(events.front());
}

/// Without the idle task, which is no thread's time.
std::vector<StackCost> sampledCosts(const Profile& profile, const Selection& selection,
                                    const Field* field, const std::stop_token& stop) {
    std::vector<StackCost> costs = sumByStack(profile, selectSamples(profile, selection, stop),
                                              field, CostSplit::ByStackAndTask, stop);
    std::erase_if(costs, [&](const StackCost& cost) {
        return cost.task == kNoTask || profile.trace->tasks.tasks[cost.task].tid == 0;
    });
    return costs;
}

/// Shares each thread's running time among its samples, by their periods.
std::vector<StackCost> sharedRunTimes(const Profile& profile, const Selection& selection,
                                      const std::stop_token& stop) {
    const Trace& trace = *profile.trace;
    const Field* period = trace.fields.find("period");
    const Selection unfiltered{.event = selection.event, .range = selection.range};
    std::vector<StackCost> costs = sampledCosts(profile, unfiltered, period, stop);
    IdVector<ThreadId, double> periods(trace.tasks.threads.size());
    for (const StackCost& cost : costs) {
        periods[trace.tasks.tasks[cost.task].thread] += static_cast<double>(cost.amount);
    }
    IdVector<ThreadId, double> scale(periods.size());
    for (const ThreadTimes& times : threadTimes(profile, unfiltered, stop)) {
        scale[times.thread] = static_cast<double>(times.in(ThreadState::Running)) /
                              std::max(1.0, periods[times.thread]);
    }
    if (!selection.filter.empty()) {
        costs = sampledCosts(profile, selection, period, stop);
    }
    for (StackCost& cost : costs) {
        cost.amount = static_cast<std::uint64_t>(std::round(
            static_cast<double>(cost.amount) * scale[trace.tasks.tasks[cost.task].thread]));
    }
    return costs;
}

void addRunningCosts(const Profile& profile, Selection selection, Costs& costs,
                     const std::stop_token& stop) {
    constexpr std::uint64_t kNanosecondsPerSecond = 1'000'000'000;
    const Trace& trace = *profile.trace;
    selection.event = eventOfRunning(trace, selection.event);
    std::vector<StackCost> running;
    if (!selection.event) {
        const IdVector<ThreadId, TaskId> lastTask = lastTasks(trace.tasks);
        for (const ThreadTimes& times : threadTimes(profile, selection, stop)) {
            running.push_back({kEmptyStack, lastTask[times.thread], CostKind::OnCpu,
                               times.in(ThreadState::Running)});
        }
        addRemark(costs, "Running time has no stacks: add -e cpu-clock to the recording.");
    } else if (const Event& event = trace.events[*selection.event]; event.attr.isCpuClock()) {
        running = sampledCosts(profile, selection, trace.fields.find("period"), stop);
    } else if (knowsRunTimes(trace)) {
        running = sharedRunTimes(profile, selection, stop);
        addRemark(costs,
                  fmt::format("Each thread's running time is shared out by {}.", event.name));
    } else {
        running = sampledCosts(profile, selection, nullptr, stop);
        for (StackCost& cost : running) {
            cost.amount = cost.amount * kNanosecondsPerSecond / event.attr.samplePeriod;
        }
        addRemark(costs, fmt::format("Running time is estimated from the rate of {} samples.",
                                     event.name));
    }
    costs.stacks.insert(costs.stacks.end(), running.begin(), running.end());
}

Costs wallCosts(const Profile& profile, const Selection& selection, CostSplit split,
                const std::stop_token& stop) {
    const auto* schedule = profile.trace->extension<Schedule>();
    const bool isOfChosenThreads = schedule == nullptr || !schedule->sources.systemWide;
    Costs costs =
        waitCosts(profile, selection, isOfChosenThreads || !eventOfWaits(*profile.trace), stop);
    addRunningCosts(profile, selection, costs, stop);
    return splitAsAsked(std::move(costs), split);
}

const Registration<Weighting> offCpuWeighting({
    .rank = 40,
    .name = "offcpu",
    .title = "Off-CPU time",
    .description = "The time for which threads waited, at the stack where they stopped",
    .field = std::string(kOffCpuField),
    .isAvailable = hasWaits,
    .preferredEvent = eventOfWaits,
    .costs = offCpuCosts,
});

const Registration<Weighting> wallWeighting({
    .rank = 50,
    .name = "wall",
    .title = "Wall-clock time",
    .description = "The time for which threads ran and the time for which they waited, together",
    .field = {},
    .isAvailable =
        [](const Trace& trace) {
            return hasWaits(trace) && (eventOfRunning(trace) || knowsRunTimes(trace));
        },
    .preferredEvent = {},
    .costs = wallCosts,
});

} // namespace
} // namespace perfscope
