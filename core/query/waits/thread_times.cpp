#include "core/query/waits/thread_times.h"

#include "core/base/registry.h"
#include "core/query/named_tables.h"
#include "core/query/results/ordering.h"
#include "core/query/timeline/track_list.h"
#include "core/query/waits/wait_description.h"
#include "core/query/waits/wait_tables.h"
#include "core/query/waits/wait_weightings.h"

#include <fmt/format.h>

#include <cmath>

namespace perfscope {
namespace {

constexpr std::array kStatesOfTheirOwnColumn{ThreadState::Stolen,          ThreadState::Sleeping,
                                             ThreadState::Uninterruptible, ThreadState::Stopped,
                                             ThreadState::Blocked,         ThreadState::Unknown};

/// Null for a trace that has only the samples of `--off-cpu`.
const Schedule* scheduleOfSwitches(const Trace& trace) {
    const Schedule* schedule = trace.decoded.schedule.get();
    return schedule != nullptr && schedule->sources.hasSwitches() ? schedule : nullptr;
}

RowSet stateRows(const SpanTable& spans) {
    return spans.rowsOfSources([](const SpanSource& source) { return source.kind == "state"; });
}

RowSource threadStatesOf(const Scope& scope, std::vector<Field> by, const std::stop_token& stop) {
    const SpanTable& spans = *findSpanTable(scope.trace(), kSpansTable);
    return sourceOfRows(scope.profile, spans, scope.selection,
                        selectAmong(scope.profile, spans, stateRows(spans), scope.selection, stop),
                        std::move(by), stop);
}

/// Counts of runs. `countOf` is a function of the thread's states, the run's place, and the part of
/// it that the span covers.
template <typename CountOf>
Measure measureOfRuns(const SpanTable& spans, const ResultColumn& look, CountOf countOf) {
    return {look, Statistic::Sum,
            spans.fieldOf({.name = look.title, .unit = Unit::Count},
                          [countOf](const Span& span, const Reading& reading) {
                              const ThreadStates& states =
                                  reading.trace->decoded.schedule->threads[ThreadId{span.track}];
                              return span.use == TimeUse::Running
                                         ? FieldValue(
                                               countOf(states, span.position, span.within(reading)))
                                         : std::nullopt;
                          })};
}

bool endsInSwitch(const ThreadStates& states, std::size_t run, TimeRange range) {
    return !states[run].doubts.openEnd && states.rangeOf(run).end <= range.end &&
           (run + 1 == states.size() || states[run + 1].state != ThreadState::Stolen);
}

std::vector<Measure> measuresOfStates(const SpanTable& spans, const Schedule& schedule) {
    const std::string delay = schedule.sources.wakeups
                                  ? "run-queue delay: from a wake-up or a preemption until running"
                                  : "run-queue delay after a preemption; wake-ups are not recorded";
    const auto field = [&](const char* name) { return *spans.fields().find(name); };
    std::vector<Measure> measures{
        {{"Wall", Unit::Count, "Its life within the selection: the sum of its states"},
         Statistic::Sum,
         field("duration")},
        {{"Running", Unit::Count, "On a CPU", true}, Statistic::Sum, field("running_ns")},
        {{"Runnable", Unit::Count, "The total " + delay, true},
         Statistic::Sum,
         field("runnable_ns")}};
    for (const ThreadState state : kStatesOfTheirOwnColumn) {
        const std::string name(stateName(state));
        measures.push_back(
            {{name, Unit::Nanoseconds, std::string(stateExplanation(state)), true},
             Statistic::Sum,
             spans.fieldOf({.name = name}, [state](const Span& span, const Reading& reading) {
                 return valueIf(span.name == indexOf(state) && span.length > 0,
                                span.duration(reading));
             })});
    }
    const Field delays = spans.fieldOf(
        {.name = "delay", .unit = Unit::Nanoseconds}, [](const Span& span, const Reading& reading) {
            return valueIf(span.use == TimeUse::Runnable && !span.doubts.isOpen(),
                           span.duration(reading));
        });
    measures.insert(
        measures.end(),
        {{{"Mean delay", Unit::Count, "The mean " + delay}, Statistic::Mean, delays},
         {{"p99", Unit::Count, "The 99th percentile of the " + delay}, Statistic::P99, delays},
         {{"Max", Unit::Count, "The longest " + delay}, Statistic::Max, delays},
         measureOfRuns(spans, {"Switches", Unit::Count, "How often it left a CPU"}, endsInSwitch)});
    if (schedule.sources.missesCpus) {
        return measures;
    }
    measures.insert(
        measures.end(),
        {measureOfRuns(spans,
                       {"Preempted", Unit::Count, "How often it left a CPU while still runnable"},
                       [](const ThreadStates& states, std::size_t run, TimeRange range) {
                           return endsInSwitch(states, run, range) && run + 1 < states.size() &&
                                  states[run + 1].state == ThreadState::Preempted;
                       }),
         measureOfRuns(spans, {"Migrations", Unit::Count, "How often it came back on another CPU"},
                       [](const ThreadStates& states, std::size_t run, TimeRange range) {
                           // A wait remembers the CPU that the thread left.
                           const CpuNumber before = run > 0 ? states[run - 1].cpu : kNoCpu;
                           return valueIf(states[run].cpu != kNoCpu,
                                          before != kNoCpu && before != states[run].cpu &&
                                              range.begin == states[run].begin);
                       })});
    return measures;
}

std::string caveatOfSources(const Trace& trace) {
    if (!trace.decoded.schedule) {
        return "perf recorded only totals, without times. For single waits add --switch-events, "
               "or lower --off-cpu-thresh.";
    }
    const ScheduleSources& sources = trace.decoded.schedule->sources;
    if (!sources.hasSwitches()) {
        return "For run times and wakers add --switch-events -e sched:sched_waking.";
    }
    if (sources.missesCpus) {
        return "Only some CPUs were recorded, so a thread that left them may have run elsewhere. "
               "For waits, record without -C.";
    }
    if (!sources.systemWide && !sources.switchRecords) {
        return "Returns to a CPU were not recorded: add --switch-events.";
    }
    if (trace.decoded.offCpu) {
        return "Stacks are weighed by --off-cpu, which omits preemptions and unfinished waits.";
    }
    if (sources.wakeups && !sources.systemWide) {
        return "Without -a, wake-ups by timers and other programs are mostly missing, so their "
               "delays count as blocked.";
    }
    return sources.wakeups
               ? ""
               : "Without -e sched:sched_waking, the delay after a wake-up counts as blocked.";
}

std::string headlineOfStates(const Scope& scope, const std::stop_token& stop) {
    const SpanTable& spans = *findSpanTable(scope.trace(), kSpansTable);
    const Field threadAndUse = spans.fieldOf({}, [](const Span& span, const Reading& reading) {
        return valueIf(span.isSelected(reading), span.track * kTimeUseCount + indexOf(span.use));
    });
    const ResultTable sums = runQuery(
        {{scope.selection.filter.empty() ? sourceOfRows(scope.profile, spans, scope.selection,
                                                        stateRows(spans), {threadAndUse}, stop)
                                         : threadStatesOf(scope, {threadAndUse}, stop)},
         {{{}, Statistic::Sum, *spans.fields().find("duration")}}},
        stop);
    IdVector<TimeUse, Nanoseconds> times(kTimeUseCount);
    std::set<std::uint64_t> threads;
    for (RowIndex row = 0; row < sums.size(); ++row) {
        if (const FieldValue key = sums.columns[0].valueAt(row)) {
            threads.insert(*key / kTimeUseCount);
            times[static_cast<TimeUse>(*key % kTimeUseCount)] += *sums.columns[1].valueAt(row);
        }
    }
    using enum TimeUse;
    return threads.empty()
               ? ""
               : fmt::format(
                     "{}: {} running, {}{} waiting for a CPU, {} blocked{}",
                     formatCount(threads.size(), "thread"), formatDuration(times[Running]),
                     times[Stolen] == 0 ? "" : formatDuration(times[Stolen]) + " stolen, ",
                     formatDuration(times[Runnable]), formatDuration(times[Blocked]),
                     times[Unknown] == 0 ? "" : ", " + formatDuration(times[Unknown]) + " unknown");
}

ResultTable longestRuns(const Scope& scope, const TableOptions& /*options*/,
                        const std::stop_token& stop) {
    constexpr std::size_t kMostListed = 500;
    const Trace& trace = scope.trace();
    const SpanTable& spans = *findSpanTable(trace, kSpansTable);
    const RowSource states = threadStatesOf(scope, {}, stop);
    const Field running = spans.fieldOf({}, [](const Span& span, const Reading& reading) {
        return valueIf(span.use == TimeUse::Running, span.duration(reading));
    });
    std::vector<Span> runs;
    for (const RowIndex row : states.greatest(running, kMostListed, stop)) {
        runs.push_back(spans.spanAt(row));
    }
    TableOf<Span> table(std::move(runs));
    table
        .add({"Length", Unit::Nanoseconds, "On a CPU without a break", true},
             [reading = states.reading({})](const Span& run) { return run.duration(reading); })
        .show = table.onRows([](const Span& run, Nanoseconds length) {
        return (run.doubts.isOpen() || length < run.length ? "≥ " : "") + formatDuration(length);
    });
    table.add({"Thread"},
              [&trace](const Span& run) { return trace.tasks.label(ThreadId{run.track}); });
    table.add({"CPU", Unit::None},
              [](const Span& run) { return valueIf(run.cpu != kNoCpu, run.cpu); });
    table.add({"Then", {}, "The state that followed"}, [&trace](const Span& run) {
        const ThreadStates& own = trace.decoded.schedule->threads[ThreadId{run.track}];
        return run.position + 1 < own.size() && own[run.position + 1].begin == run.range().end
                   ? stateName(own[run.position + 1].state)
                   : "";
    });
    table.add({"Began", Unit::Nanoseconds, "Counted from the beginning of the trace"},
              [&trace](const Span& run) { return run.begin - trace.span.begin; });
    table.linkOf = table.onRows([](const Span& run) {
        return RowLink{{.moment = Moment{run.range(), ThreadId{run.track}}}};
    });
    table.dropEmptyColumns();
    return table;
}

const Registration<NamedTable> kLongestRuns(
    {.name = "longest-runs",
     .description = "The 500 longest times on a CPU without a break",
     .needs = NameDepth::None,
     .isAvailable = [](const Trace& trace) { return scheduleOfSwitches(trace) != nullptr; },
     .make = longestRuns});
const Registration<NamedTable> kWaitsByThread(
    {.name = "waits-by-thread",
     .description = "Each thread's time in each state, delays and switches",
     .needs = NameDepth::None,
     .isAvailable = hasWaits,
     .make = [](const Scope& scope, const TableOptions&, const std::stop_token& stop) {
         return timesByThread(scope, stop);
     }});

} // namespace

ResultTable timesByThread(const Scope& scope, const std::stop_token& stop) {
    const Schedule* schedule = scheduleOfSwitches(scope.trace());
    const SpanTable& spans = schedule != nullptr ? *findSpanTable(scope.trace(), kSpansTable)
                                                 : weighedWaits(scope.trace());
    const std::vector<Field> by{threadNumbers(spans)};
    ResultTable table = runQuery(
        schedule != nullptr
            ? Query{{threadStatesOf(scope, by, stop)}, measuresOfStates(spans, *schedule)}
            : Query{{sourceOf(scope, spans, scope.selection, by, stop)}, measuresOfWaits(spans)},
        stop);
    const ResultColumn threads = table.columns.front();
    const auto threadOf = [threads](RowIndex row) {
        return static_cast<ThreadId>(*threads.valueAt(row));
    };
    table.columns.front() =
        ResultColumn{"Thread"}.ofText([threadOf, trace = scope.profile.trace](RowIndex row) {
            return trace->tasks.label(threadOf(row));
        });
    std::erase_if(table.columns, [](const ResultColumn& column) { return column.title.empty(); });
    table.linkOf = [threadOf, trace = scope.profile.trace,
                    range = scope.selection.range](RowIndex row) {
        return RowLink{{.moment = Moment{range.value_or(trace->span), threadOf(row)}},
                       trackFilter(*trace, TrackKey::ofThread(threadOf(row)))};
    };
    orderBy(table, table.columns[1], SortOrder::Descending, stop);
    if (schedule != nullptr) {
        orderBy(table, ResultColumn().of([&](RowIndex row) {
            return table.columns[2].valueAt(row).value_or(0) +
                   table.columns[3].valueAt(row).value_or(0);
        }),
                SortOrder::Descending, stop);
    }
    table.dropEmptyColumns();
    return table;
}

WaitSummary summarizeWaits(const Scope& scope, const std::stop_token& stop) {
    WaitSummary summary{.caveat = describeUntimedWaits(scope.profile, scope.selection, stop)};
    summary.caveat = summary.caveat.empty() ? caveatOfSources(scope.trace()) : summary.caveat;
    if (scheduleOfSwitches(scope.trace()) != nullptr) {
        summary.headline = headlineOfStates(scope, stop);
    } else if (const ResultTable threads = timesByThread(scope, stop); threads.size() > 0) {
        summary.headline =
            fmt::format("{}: {} off CPU", formatCount(threads.size(), "thread"),
                        formatDuration(std::llround(totalOf(threads, threads.column("Off CPU")))));
    }
    return summary;
}

} // namespace perfscope
