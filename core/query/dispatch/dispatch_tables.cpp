#include "core/query/dispatch/dispatch_tables.h"

#include "core/base/registry.h"
#include "core/decoders/dtl/dispatch_log.h"
#include "core/query/named_tables.h"
#include "core/query/results/ordering.h"
#include "core/query/timeline/ruler.h"
#include "core/query/timeline/track_list.h"

#include <fmt/format.h>

#include <tuple>

namespace perfscope {
namespace {

const ResultColumn kStealLook{"Steal", Unit::Nanoseconds,
                              "Time for which the vCPU could have run: ready plus queued", true};
const ResultColumn kWaitingLook{"Waiting", Unit::Nanoseconds,
                                "Time with nothing to run, or waiting for a page; not steal", true};
const ResultColumn kWorstLook{"Worst", Unit::Nanoseconds, "Its longest single steal"};

const Field& sampleField(const Scope& scope, std::string_view name) {
    return *scope.trace().fields.find(name);
}

/// Orders by the column "Steal", and makes each row's filter one of the log's event.
ResultTable rankedBySteal(ResultTable table, const Scope& scope, const std::stop_token& stop) {
    orderBy(table, table.column(kStealLook.title), SortOrder::Descending, stop);
    table.share = shareOf(table, table.column(kStealLook.title),
                          {"Share", {}, "Of all steal in the selection"});
    table.linkOf = [linkOf = table.linkOf,
                    event = scope.trace().decoded.dispatches->event](RowIndex row) {
        RowLink link = linkOf(row);
        link.event = event;
        return link;
    };
    return table;
}

ResultTable sumsByReasons(const Scope& scope, std::initializer_list<ReasonKind> kinds,
                          const std::stop_token& stop) {
    std::vector<Field> by;
    for (const ReasonKind kind : kinds) {
        by.push_back(sampleField(scope, reasonField(kind)));
    }
    return rankedBySteal(
        runQuery({{dispatchesBy(scope, by, stop)},
                  {{{"Entries", Unit::Count, {}, true}},
                   {kStealLook, Statistic::Sum, sampleField(scope, "dtl.steal_ns")},
                   {kWaitingLook, Statistic::Sum, sampleField(scope, "dtl.waiting_ns")}}},
                 stop),
        scope, stop);
}

bool hasDispatches(const Trace& trace) {
    return timedDispatchLog(trace) != nullptr;
}

template <typename Make>
NamedTable dispatchTable(std::string name, std::string description, Make make) {
    return {std::move(name), std::move(description), NameDepth::None, hasDispatches,
            [make](const Scope& scope, const TableOptions& options, const std::stop_token& stop) {
                if constexpr (std::is_invocable_v<Make, const Scope&, const std::stop_token&>) {
                    return make(scope, stop);
                } else {
                    return make(scope, options, stop);
                }
            }};
}

const Registration<NamedTable> kStealByTask(
    dispatchTable("steal-by-task", "The tasks that lost time to the hypervisor", stealByTask));
const Registration<NamedTable> kStealByVcpu(dispatchTable("steal-by-vcpu",
                                                          "Each vCPU's steal, and its moves",
                                                          stealByVcpu));
const Registration<NamedTable> kWorstDispatches(dispatchTable("worst-dispatches",
                                                              "The 100 longest steals",
                                                              worstDispatches));
const Registration<NamedTable> kStealByReason(
    dispatchTable("steal-by-reason", "--of preempt or dispatch",
                  [](const Scope& scope, const TableOptions& options, const std::stop_token& stop) {
                      return stealByReason(
                          scope,
                          static_cast<ReasonKind>(choiceOf(
                              options, std::to_array<std::string_view>({"preempt", "dispatch"}))),
                          stop);
                  }));
const Registration<NamedTable> kReasonMatrix(dispatchTable(
    "reason-matrix", "Preempt against dispatch reason, --of entries, steal or waiting",
    [](const Scope& scope, const TableOptions& options, const std::stop_token& stop) {
        return reasonMatrix(scope, choiceOf(options, kMatrixMeasures), stop);
    }));
const Registration<NamedTable> kIntervals(
    dispatchTable("dispatch-intervals", "Percentiles of waiting, ready and queued",
                  [](const Scope& scope, const std::stop_token& stop) {
                      return intervalTable(scope.trace(), intervalLengths(scope, stop));
                  }));

} // namespace

RowSource dispatchesBy(const Scope& scope, std::vector<Field> by, const std::stop_token& stop) {
    Selection selection = scope.selection;
    selection.event = scope.trace().decoded.dispatches->event;
    return sourceOf(scope, scope.trace().sampleRows(), selection, std::move(by), stop);
}

std::string stolenFromLabel(const TaskTable& tasks, std::optional<ThreadId> thread) {
    if (!thread) {
        return "unknown";
    }
    return tasks.threads[*thread].tid != 0 ? tasks.label(*thread) : "idle, waking up";
}

Tint tintOfReason(ReasonKind kind, ReasonCode reason) {
    // Categories by code. Green is left to running, and the common reasons of each kind get the
    // colours that differ most.
    constexpr std::array<std::size_t, 10> kOfPreempt{8, 4, 0, 1, 5, 3, 7, 6, 9, 8};
    constexpr std::array<std::size_t, 11> kOfDispatch{4, 8, 3, 0, 9, 8, 1, 5, 7, 9, 6};
    if (reasonName(kind, reason) == "time_slice") {
        return {Tint::Bad};
    }
    const std::span<const std::size_t> categories =
        kind == ReasonKind::Preempt ? std::span<const std::size_t>(kOfPreempt) : kOfDispatch;
    return reason < categories.size() ? Tint{Tint::Category, categories[reason]}
                                      : Tint{Tint::Muted};
}

ResultTable stealByTask(const Scope& scope, const std::stop_token& stop) {
    const Trace& trace = scope.trace();
    const Field& steal = sampleField(scope, "dtl.steal_ns");
    ResultTable table = rankedBySteal(
        runQuery({{dispatchesBy(scope, {threadNumbers(trace.sampleRows())}, stop)},
                  {{kStealLook, Statistic::Sum, steal},
                   {kWorstLook, Statistic::Max, steal},
                   {{"vCPU", Unit::None, "Where it lost more than half of that, if anywhere"},
                    Statistic::Mostly,
                    sampleField(scope, "cpu")},
                   {{"vCPUs", Unit::Count, "How many it was stopped on"},
                    Statistic::Distinct,
                    sampleField(scope, "cpu")}}},
                 stop),
        scope, stop);
    const ResultTable places =
        runQuery({{dispatchesBy(
                      scope, {threadNumbers(trace.sampleRows()), sampleField(scope, "cpu")}, stop)},
                  {{{}, Statistic::Sum, steal}}},
                 stop);
    std::map<FieldValue, Nanoseconds> mostOnOne;
    for (RowIndex row = 0; row < places.size(); ++row) {
        Nanoseconds& most = mostOnOne[places.columns[0].valueAt(row)];
        most = std::max(most, *places.columns[2].valueAt(row));
    }
    ResultColumn& vcpu = table.columns[3];
    vcpu = vcpu.of(
        [vcpu, mostOnOne, threads = table.columns[0], steals = table.columns[1]](RowIndex row) {
            return valueIf(2 * mostOnOne.at(threads.valueAt(row)) > *steals.valueAt(row),
                           *vcpu.valueAt(row));
        });
    vcpu.whenAbsent = "spread";
    const auto threadOf = [threads = table.columns.front()](RowIndex row) {
        const FieldValue thread = threads.valueAt(row);
        return thread ? std::optional(static_cast<ThreadId>(*thread)) : std::nullopt;
    };
    table.linkOf = [threadOf, &trace, cpus = vcpu](RowIndex row) {
        // A comparison with an absent value is false, so the second keeps the entries without a
        // task.
        return RowLink{
            {.moment = Moment{{kNoTime, kNoTime}, {}, cpus.valueAt(row)}},
            threadOf(row) ? trackFilter(trace, TrackKey::ofThread(*threadOf(row))) : "!(tid >= 0)",
            trace.decoded.dispatches->event};
    };
    table.columns.front() = ResultColumn{"Task"}.ofText(
        [threadOf, &trace](RowIndex row) { return stolenFromLabel(trace.tasks, threadOf(row)); });
    table.columns.front().swatch = [threadOf, &trace](RowIndex row) {
        return threadOf(row) && trace.tasks.threads[*threadOf(row)].tid != 0
                   ? tintOfThread(*threadOf(row))
                   : Tint();
    };
    table.columns.insert(table.columns.begin() + 2, *table.share);
    return table;
}

ResultTable stealByVcpu(const Scope& scope, const std::stop_token& stop) {
    const Trace& trace = scope.trace();
    const Field& steal = sampleField(scope, "dtl.steal_ns");
    const Field& moved = sampleField(scope, "dtl.moved");
    const Field losses{.name = "losses",
                       .unit = Unit::Count,
                       .read = eachRow([&trace](const Profile&, SampleIndex sample) {
                           return trace.decoded.dispatches->entryOf(trace, sample).followsLoss ? 1
                                                                                               : 0;
                       })};
    ResultColumn waiting = kWaitingLook;
    waiting.bars = false;
    ResultTable table = rankedBySteal(
        runQuery(
            {{dispatchesBy(scope, {sampleField(scope, "cpu")}, stop)},
             {{kStealLook, Statistic::Sum, steal},
              {kWorstLook, Statistic::Max, steal},
              {waiting, Statistic::Sum, sampleField(scope, "dtl.waiting_ns")},
              {{"Entries"}},
              {{"Moves", Unit::Events, "How often it resumed on another physical processor", true},
               Statistic::Sum,
               moved},
              {{"Moved", Unit::Count, "Moves as a share of the entries that follow another"},
               Statistic::Count,
               moved},
              {{"Processors", Unit::Count, "The physical processor threads that it ran on"},
               Statistic::Distinct,
               sampleField(scope, "dtl.processor_id")},
              {{"Losses", Unit::Count, "Places where entries were probably lost"},
               Statistic::Sum,
               losses}}},
            stop),
        scope, stop);
    std::vector<ResultColumn>& columns = table.columns;
    table.linkOf = [linkOf = table.linkOf](RowIndex row) {
        RowLink link = linkOf(row);
        link.moment = {{kNoTime, kNoTime}, {}, *link.keys.front()};
        return link;
    };
    columns.front().retitle("vCPU");
    ResultColumn& moves = *std::ranges::find(columns, "Moves", &ResultColumn::title);
    ResultColumn& comparable = *std::ranges::find(columns, "Moved", &ResultColumn::title);
    moves.unit = Unit::Count;
    comparable.unit = Unit::Share;
    comparable = comparable.of([moves, comparable](RowIndex row) {
        return shareValue(moves.numberAt(row), comparable.numberAt(row));
    });
    const auto length =
        static_cast<double>(scope.selection.range.value_or(kAllTime).overlap(trace.span));
    columns.insert(
        columns.begin() + 2,
        ResultColumn{"Of the time", Unit::Share, "Steal as a share of the selected range"}.of(
            [stolen = columns[1], length](RowIndex row) {
                return shareValue(stolen.numberAt(row), std::max(stolen.numberAt(row), length));
            }));
    return table;
}

ResultTable stealByReason(const Scope& scope, ReasonKind kind, const std::stop_token& stop) {
    ResultTable table = sumsByReasons(scope, {kind}, stop);
    const auto reasonOf = [kind, linkOf = table.linkOf](RowIndex row) {
        return canonicalReason(kind, *linkOf(row).keys.front());
    };
    table.columns.front()
        .retitle(kind == ReasonKind::Preempt ? "Preempt reason" : "Dispatch reason")
        .swatch = [kind, reasonOf](RowIndex row) { return tintOfReason(kind, reasonOf(row)); };
    table.columns.push_back(ResultColumn{"Meaning"}.ofText([kind, reasonOf](RowIndex row) {
        return std::string(reasonMeaning(kind, reasonOf(row)));
    }));
    return table;
}

ResultTable reasonMatrix(const Scope& scope, std::size_t measure, const std::stop_token& stop) {
    const ResultTable pairs =
        sumsByReasons(scope, {ReasonKind::Preempt, ReasonKind::Dispatch}, stop);
    const ResultTable resumes = stealByReason(scope, ReasonKind::Dispatch, stop);
    const ResultColumn& amounts = pairs.columns[2 + measure];
    std::map<std::string, std::map<std::string, FieldValue>> cells;
    for (RowIndex row = 0; row < pairs.size(); ++row) {
        cells[pairs.columns[1].displayAt(row)][pairs.columns[0].displayAt(row)] =
            amounts.valueAt(row);
    }
    ResultTable table = stealByReason(scope, ReasonKind::Preempt, stop);
    table.columns.resize(1);
    for (std::size_t position = 0; position < resumes.size(); ++position) {
        const std::string name = resumes.columns.front().displayAt(resumes.rowAt(position));
        table.columns.push_back(
            ResultColumn{name, amounts.unit,
                         resumes.columns.back().displayAt(resumes.rowAt(position))}
                .of([byStop = cells[name], stops = table.columns.front()](RowIndex row) {
                    const auto found = byStop.find(stops.displayAt(row));
                    return found == byStop.end() ? std::nullopt : found->second;
                }));
    }
    return table;
}

ResultTable worstDispatches(const Scope& scope, const std::stop_token& stop) {
    constexpr std::size_t kWorstCount = 100;
    constexpr Nanoseconds kMicrosecond = 1'000;
    const Trace& trace = scope.trace();
    ResultTable table =
        listRows({scope.profile}, trace.sampleRows(),
                 dispatchesBy(scope.narrowed("dtl.steal_ns > 0"), {}, stop).rows, {});
    const auto add = [&](ResultColumn look, const char* field) -> ResultColumn& {
        const ResultColumn column = columnOfField({scope.profile}, sampleField(scope, field));
        std::tie(look.unit, look.type, look.read, look.appendText) =
            std::tie(column.unit, column.type, column.read, column.appendText);
        return table.columns.emplace_back(look);
    };
    add(kStealLook, "dtl.steal_ns");
    add({"Ready"}, "dtl.ready_ns");
    add({"Queued"}, "dtl.queued_ns");
    add({"Time", {}, "When the vCPU stopped, as on the ruler"}, "time").show =
        [&trace](RowIndex, Nanoseconds time) {
            return TimeAxis{trace.span.begin}.position(time, kMicrosecond);
        };
    add({"vCPU"}, "cpu");
    add({.title = "Task", .whenAbsent = stolenFromLabel(trace.tasks, {})}, "thread").show =
        [&trace](RowIndex, std::uint64_t thread) {
            return stolenFromLabel(trace.tasks, static_cast<ThreadId>(thread));
        };
    add({"Stopped by"}, "dtl.preempt_reason");
    add({"Resumed by"}, "dtl.dispatch_reason");
    add({"Processor"}, "dtl.processor_id");
    table.linkOf = [&trace](SampleIndex sample) {
        const DispatchLog& log = *trace.decoded.dispatches;
        return RowLink{
            {sample,
             Moment{log.absenceOf(log.entryOf(trace, sample)), {}, trace.samples.cpu[sample]}}};
    };
    arrange(table, {.orderedBy = kStealLook.title, .mostRows = kWorstCount}, stop);
    return table;
}

std::vector<Distribution> intervalLengths(const Scope& scope, const std::stop_token& stop) {
    const RowSource entries = dispatchesBy(scope, {}, stop);
    std::vector<Distribution> lengths;
    lengths.reserve(kDispatchIntervals.size());
    for (const DispatchInterval& interval : kDispatchIntervals) {
        lengths.push_back(
            distributionOf(entries, sampleField(scope, interval.durationField), 1, stop));
    }
    return lengths;
}

ResultTable intervalTable(const Trace& trace, std::span<const Distribution> lengths) {
    using Row = std::pair<DispatchInterval, Summary>;
    std::vector<Row> rows;
    for (std::size_t index = 0; index < lengths.size() && lengths[index].summary.count > 0;
         ++index) {
        rows.emplace_back(kDispatchIntervals[index], lengths[index].summary);
    }
    TableOf<Row> table(std::move(rows));
    table.add({"Interval"}, [](const Row& row) { return row.first.title; });
    table.add({"p50", Unit::Nanoseconds}, [](const Row& row) { return row.second.p50; });
    table.add({"p99", Unit::Nanoseconds}, [](const Row& row) { return row.second.p99; });
    table.add({"Maximum", Unit::Nanoseconds}, [](const Row& row) { return row.second.max; });
    table.add({"Total", Unit::Nanoseconds, {}, true},
              [](const Row& row) { return row.second.total; });
    table.add({"Meaning"},
              [](const Row& row) { return fmt::format("Time {}", row.first.meaning); });
    table.linkOf = table.onRows([event = trace.decoded.dispatches->event](const Row& row) {
        return RowLink{
            {}, rangeFilter(row.first.durationField, {row.second.p99, row.second.max}), event};
    });
    return table;
}

} // namespace perfscope
