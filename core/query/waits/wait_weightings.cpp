#include "core/query/waits/wait_weightings.h"

#include "core/base/registry.h"
#include "core/base/text.h"
#include "core/decoders/offcpu/offcpu_samples.h"
#include "core/decoders/scheduling/schedule.h"
#include "core/query/engine/query.h"
#include "core/query/filter.h"
#include "core/query/weighting.h"
#include "core/store/cpu_event.h"

#include <fmt/format.h>

#include <cmath>

namespace perfscope {
namespace {

constexpr const char* kOnCpuColumn = "oncpu_ns";

std::uint64_t sumOfField(const Profile& profile, const Table& table, const Selection& selection,
                         const Field& field, const std::stop_token& stop) {
    const ResultTable sums = runQuery(
        {{sourceOf({profile}, table, selection, {}, stop)}, {{{}, Statistic::Sum, field}}}, stop);
    return sums.size() == 0 ? 0 : sums.columns.front().valueAt(0).value_or(0);
}

IdVector<ThreadId, double> sumsByThread(const Profile& profile, const CostPart& part,
                                        const std::stop_token& stop) {
    const ResultTable sums = runQuery(
        {{sourceOf({profile}, *part.table, part.selection, {threadNumbers(*part.table)}, stop)},
         {{{}, Statistic::Sum, part.amount}}},
        stop);
    IdVector<ThreadId, double> byThread(profile.trace->tasks.threads.size());
    for (RowIndex row = 0; row < sums.size(); ++row) {
        if (const FieldValue thread = sums.columns[0].valueAt(row)) {
            byThread[static_cast<ThreadId>(*thread)] = sums.columns[1].numberAt(row);
        }
    }
    return byThread;
}

/// Where most waits have stacks, those without would bury them: a system-wide trace has hundreds
/// of threads that sleep right through it.
Costing waitCosting(const Profile& profile, const Selection& selection,
                    bool keepsWaitsWithoutSample, const std::stop_token& stop) {
    const SpanTable& waits = weighedWaits(*profile.trace);
    const auto amountOf = [&](bool isCounted, auto timeOf) {
        return waits.fieldOf(
            {std::string(kOffCpuField), "The time for which threads waited", {}, Unit::Nanoseconds},
            [=](const Span& span, const Reading& reading) {
                return valueIf((keepsWaitsWithoutSample || span.sample != kNoSample) == isCounted,
                               timeOf(span, reading));
            });
    };
    const auto durationIf = [&](bool isCounted) {
        return amountOf(isCounted, std::mem_fn(&Span::duration));
    };
    Costing costing{{{&waits, selection, durationIf(true), CostKind::OffCpu}},
                    Unit::Nanoseconds,
                    describeUntimedWaits(profile, selection, stop)};
    if (waits.name() == kWaitsTable) {
        costing.parts.front().kinds = {
            {CostKind::OffCpu, amountOf(true,
                                        [](const Span& span, const Reading& reading) {
                                            return span.duration(reading) - span.runnable(reading);
                                        })},
            {CostKind::Runnable, amountOf(true, std::mem_fn(&Span::runnable))}};
    }
    if (const Nanoseconds leftOut = keepsWaitsWithoutSample ? 0
                                                            : sumOfField(profile, waits, selection,
                                                                         durationIf(false), stop);
        leftOut > 0) {
        costing.remark = joinSentences(
            costing.remark, fmt::format("Leaves out {} of waits whose beginning was not recorded.",
                                        formatDuration(leftOut)));
    }
    return costing;
}

bool knowsRunTimes(const Trace& trace) {
    const auto* schedule = trace.decoded.schedule.get();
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
    const std::vector<EventId> events = trace.eventsWhere(
        [&](const Event& event) { return !event.whole && measuresRunning(trace, event); });
    return events.empty() ? std::nullopt : std::optional(events.front());
}

CostPart spansOfState(const Trace& trace, const Selection& selection,
                      TimeUse use = TimeUse::Running) {
    const SpanTable& spans = *findSpanTable(trace, kSpansTable);
    return {&spans, selection,
            spans.fieldOf({}, [use, &spans](const Span& span, const Reading& reading) {
                return valueIf(span.use == use && !spans.sources()[span.source]->isOfCpus,
                               span.duration(reading));
            })};
}

/// `timeOf(thread, period)` is a sample's time. The idle task's is no thread's.
template <typename TimeOf>
CostPart runningSamples(const Trace& trace, const Selection& selection, const TimeOf& timeOf) {
    return {&trace.sampleRows(), selection,
            trace.fields.find("period")->changed(
                [&trace, timeOf](const Reading&, SampleIndex sample, std::uint64_t period) {
                    const TaskId task = trace.samples.task[sample];
                    return task == kNoTask || trace.tasks.isIdle(task)
                               ? FieldValue()
                               : timeOf(trace.tasks.tasks[task].thread, period);
                })};
}

/// Shares each thread's running time among its samples, by their periods.
CostPart sharedRunTimes(const Profile& profile, const Selection& selection,
                        const std::stop_token& stop) {
    const Trace& trace = *profile.trace;
    const Selection unfiltered{.event = selection.event, .range = selection.range};
    const auto periods = sumsByThread(
        profile, {&trace.sampleRows(), unfiltered, *trace.fields.find("period")}, stop);
    const auto scales = std::make_shared<IdVector<ThreadId, double>>(
        sumsByThread(profile, spansOfState(trace, unfiltered), stop));
    for (const ThreadId thread : periods.ids()) {
        (*scales)[thread] /= std::max(1.0, periods[thread]);
    }
    return runningSamples(trace, selection, [scales](ThreadId thread, std::uint64_t period) {
        return static_cast<Nanoseconds>(
            std::round(static_cast<double>(period) * (*scales)[thread]));
    });
}

Costing wallCosting(const Profile& profile, const Selection& wanted, const std::stop_token& stop) {
    const Trace& trace = *profile.trace;
    const bool isOfChosenThreads =
        !trace.decoded.schedule || !trace.decoded.schedule->sources.systemWide;
    Costing costing = waitCosting(profile, wanted, isOfChosenThreads || !eventOfWaits(trace), stop);
    Selection selection = wanted;
    selection.event = eventOfRunning(trace, wanted.event);
    CostPart running;
    std::string remark;
    if (!selection.event) {
        running = spansOfState(trace, selection);
        remark = std::ranges::any_of(trace.events, profilesTheCpu)
                     ? "Running time has no stacks, since the threads ran too briefly for a sample."
                     : "Running time has no stacks: add -e cpu-clock to the recording.";
    } else if (const Event& event = trace.events[*selection.event]; event.attr.isCpuClock()) {
        running =
            runningSamples(trace, selection, [](ThreadId, std::uint64_t period) { return period; });
    } else if (knowsRunTimes(trace)) {
        running = sharedRunTimes(profile, selection, stop);
        remark = fmt::format("Each thread's running time is shared out by {}.", event.name);
    } else {
        running = runningSamples(trace, selection,
                                 [rate = event.attr.samplePeriod](ThreadId, std::uint64_t) {
                                     return (kNanosecondsPerSecond + rate / 2) / rate;
                                 });
        remark = fmt::format("Running time is estimated from the rate of {} samples.", event.name);
    }
    running.amount.name = kOnCpuColumn;
    running.amount.description = "The time for which threads ran";
    running.amount.unit = Unit::Nanoseconds;
    costing.parts.push_back(std::move(running));
    if (trace.decoded.dispatches && trace.decoded.schedule) {
        CostPart& stolen =
            costing.parts.emplace_back(spansOfState(trace, selection, TimeUse::Stolen));
        stolen.kind = CostKind::Stolen;
        stolen.amount.name = "stolen_ns";
        stolen.amount.description = "The time for which the hypervisor had taken their CPU away";
        stolen.amount.unit = Unit::Nanoseconds;
    }
    costing.remark = joinSentences(costing.remark, remark);
    return costing;
}

const Registration<Weighting> kOffCpuWeighting({
    .rank = 40,
    .name = "offcpu",
    .title = "Off-CPU time",
    .description = "The time for which threads waited, at the stack where they stopped",
    .field = std::string(kOffCpuField),
    .isAvailable = hasWaits,
    .ofTime =
        [](const Profile& profile, const Selection& selection, const std::stop_token& stop) {
            return waitCosting(profile, selection, !eventOfWaits(*profile.trace), stop);
        },
});

const Registration<Weighting> kWallWeighting({
    .rank = 50,
    .name = "wall",
    .title = "Wall-clock time",
    .description = "The time for which threads ran and the time for which they waited, together",
    .isAvailable =
        [](const Trace& trace) {
            return hasWaits(trace) && (eventOfRunning(trace) || knowsRunTimes(trace));
        },
    .ofTime = wallCosting,
});

} // namespace

bool hasWaits(const Trace& trace) {
    return trace.decoded.schedule || trace.decoded.offCpu;
}

bool seesEveryWakeup(const Trace& trace) {
    const Schedule* schedule = trace.decoded.schedule.get();
    return schedule != nullptr && !trace.decoded.offCpu && schedule->sources.wakeups &&
           schedule->sources.systemWide;
}

const SpanTable& weighedWaits(const Trace& trace) {
    return *findSpanTable(trace, trace.decoded.offCpu ? kOffCpuTable : kWaitsTable);
}

std::optional<EventId> eventOfWaits(const Trace& trace) {
    const Field* field = trace.fields.find(kOffCpuField);
    return field != nullptr && field->exists() ? std::optional(field->events.front())
                                               : std::nullopt;
}

std::string describeUntimedWaits(const Profile& profile, const Selection& selection,
                                 const std::stop_token& stop) {
    const SpanTable* waits = findSpanTable(*profile.trace, kOffCpuTable);
    const Nanoseconds leftOut =
        waits == nullptr || (!selection.range && selection.within.empty())
            ? 0
            : sumOfField(profile, *waits,
                         {.filter = bothFilters("name == Total", selection.filter)},
                         *waits->fields().find("duration"), stop);
    return leftOut == 0
               ? std::string()
               : fmt::format("{} out {} of waits that perf recorded only as totals, without times.",
                             selection.range ? "The time range leaves" : "The selected spans leave",
                             formatDuration(leftOut));
}

} // namespace perfscope
