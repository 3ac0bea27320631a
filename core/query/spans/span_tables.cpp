#include "core/query/spans/span_tables.h"

#include "core/base/registry.h"
#include "core/query/filter.h"
#include "core/query/named_tables.h"
#include "core/query/spans/operation.h"
#include "core/query/timeline/ruler.h"
#include "core/query/timeline/track_list.h"
#include "core/query/waits/wait_tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace perfscope {
namespace {

Field closedDurations(const Trace& trace) {
    return spanTableOf(trace).fieldOf({.name = "closed", .unit = Unit::Nanoseconds},
                                      [](const Span& span, const Reading& reading) {
                                          return valueIf(!span.doubts.isOpen(),
                                                         span.duration(reading));
                                      });
}

/// Empty where it would be 0, so that a column of nothing but those is dropped.
ResultColumn withoutZeros(const ResultColumn& column) {
    return column.of([column](RowIndex row) {
        const FieldValue value = column.valueAt(row);
        return value == 0 ? std::nullopt : value;
    });
}

ResultTable futexWaits(const Scope& scope, const TableOptions& /*options*/,
                       const std::stop_token& stop) {
    const SpanTable& spans = spanTableOf(scope.trace());
    const auto field = [&](const char* name) { return *spans.fields().find(name); };
    RowSource source = operationsOf(scope, "kind == syscall", stop).having(field("futex"), stop);
    source.by = {field("futex"), field("pid")};
    ResultTable table = runQuery(
        {{source},
         {{{"Waited", Unit::Count, "The time in the system calls that waited on it", true},
           Statistic::Sum,
           field("duration")},
          {{"Waits"}},
          {{"Longest"}, Statistic::Max, field("duration")},
          {{"Threads", Unit::Count, "How many waited on it"}, Statistic::Distinct, field("thread")},
          {{"Thread", Unit::Count, "The one that waited longest"},
           Statistic::Mostly,
           field("thread")},
          {{"Stack", Unit::Count, "The stack that waited longest, the innermost function first"},
           Statistic::Mostly,
           siteField(spans)}}},
        stop);
    table.columns[0].retitle("Futex", "Its address in the process");
    table.columns[1].retitle("Process");
    orderBy(table, table.column("Waited"), SortOrder::Descending, stop);
    table.share = shareOf(table, table.column("Waited"), {});
    return table;
}

const Registration<NamedTable> kSpansByName(
    {.name = "spans-by-name",
     .description = "System calls, interrupts, requests and probed calls: counts and percentiles",
     .needs = NameDepth::Symbols,
     .isAvailable = hasOperations,
     .make = [](const Scope& scope, const TableOptions&, const std::stop_token& stop) {
         return spansByName(scope, stop);
     }});
const Registration<NamedTable> kSlowestSpans(
    {.name = "slowest-spans",
     .description = "The 100 slowest, and why; --of takes a filter for them",
     .isAvailable = hasOperations,
     .make = [](const Scope& scope, const TableOptions& options, const std::stop_token& stop) {
         return slowestSpans(scope, options.subject, stop);
     }});
const Registration<NamedTable> kWaitsByFutex({.name = "waits-by-futex",
                                              .description = "The time spent waiting on each futex",
                                              .isAvailable = hasFutexWaits,
                                              .make = futexWaits});

} // namespace

RowSource operationsOf(const Scope& scope, const std::string& condition,
                       const std::stop_token& stop) {
    Selection selection = scope.selection;
    selection.filter = bothFilters(condition, selection.filter);
    const SpanTable& spans = spanTableOf(scope.trace());
    return sourceOfRows(
        scope.profile, spans, selection,
        selectAmong(scope.profile, spans, operationRows(scope.trace()), selection, stop), {}, stop);
}

ResultTable spansByName(const Scope& scope, const std::stop_token& stop) {
    const SpanTable& spans = spanTableOf(scope.trace());
    const auto field = [&](const char* name) { return *spans.fields().find(name); };
    RowSource source = operationsOf(scope, {}, stop);
    std::vector<const char*> titles;
    for (const auto& [name, title] : {std::pair{"name", "Name"},
                                      {"kind", "Kind"},
                                      {"device", "Device"},
                                      {"caller", "Caller"}}) {
        if (const Field* key = spans.fields().find(name)) {
            source.by.push_back(*key);
            titles.push_back(title);
        }
    }
    const Field closed = closedDurations(scope.trace());
    ResultTable table =
        runQuery({{source},
                  {{{}, Statistic::Count, closed},
                   {{"Count"}},
                   {{"Total", Unit::Count, "The sum of their durations", true},
                    Statistic::Sum,
                    field("duration")},
                   {{"Errors", Unit::Count, "How many ended with an error"},
                    Statistic::Count,
                    field("error")},
                   {{"p50", Unit::Count, "Half took no longer"}, Statistic::P50, closed},
                   {{"p99", Unit::Count, "99 in 100 took no longer"}, Statistic::P99, closed},
                   {{"Max"}, Statistic::Max, closed}}},
                 stop);
    std::vector<ResultColumn>& columns = table.columns;
    const ResultColumn closedCount = columns[titles.size()];
    columns.erase(columns.begin() + std::ssize(titles));
    for (std::size_t key = 0; key < titles.size(); ++key) {
        columns[key].retitle(titles[key], columns[key].description).whenAbsent.clear();
    }
    ResultColumn& errors = *std::ranges::find(columns, "Errors", &ResultColumn::title);
    errors.show = [](RowIndex, std::uint64_t count) {
        return count == 0 ? "" : formatCount(count);
    };
    columns.push_back(
        withoutZeros(ResultColumn{"Open", Unit::Count,
                                  "How many lack an end. They count in the total for as long as "
                                  "they are known to have lasted, and not in the percentiles."}
                         .of([closedCount, count = table.column("Count")](RowIndex row) {
                             return *count.valueAt(row) - *closedCount.valueAt(row);
                         })));
    table.linkOf = [linkOf = table.linkOf, by = source.by, profile = scope.profile](RowIndex row) {
        RowLink link = linkOf(row);
        link.filter.clear();
        for (std::size_t key = 0; key < by.size(); ++key) {
            link.filter =
                bothFilters(link.filter,
                            link.keys[key] ? equalityFilter(profile, by[key], link.keys[key]) : "");
        }
        return link;
    };
    table.share = shareOf(table, table.column("Total"), {});
    orderBy(table, table.column("Total"), SortOrder::Descending, stop);
    table.dropEmptyColumns();
    return table;
}

ResultTable slowestSpans(const Scope& scope, const std::string& condition,
                         const std::stop_token& stop) {
    constexpr std::size_t kMostListed = 100;
    constexpr Nanoseconds kMicrosecond = 1'000;
    struct Slow {
        RowIndex row;
        Span span;
        std::string name;
        std::string owner;
        std::string error;
        std::string mostly;
        std::optional<TimeUse> use;
    };
    const Trace& trace = scope.trace();
    const SpanTable& spans = spanTableOf(trace);
    const RowSource source = operationsOf(scope, condition, stop);
    const Reading reading = source.reading(stop);
    const Field rank = spans.fieldOf({}, [](const Span& span, const Reading& now) {
        return span.duration(now) | (span.doubts.isOpen() ? 0 : kSignBit);
    });
    const Explainer explainer(scope.profile, scope.selection.range.value_or(kAllTime), stop);
    const Field& error = *spans.fields().find("error");
    std::vector<Slow> slowest;
    for (const RowIndex row : source.greatest(rank, kMostListed, stop)) {
        const Operation operation(scope.profile, row);
        const FieldValue failure = error.valueOf(scope.profile, row);
        Slow& slow = slowest.emplace_back(row, operation.span, operation.name(),
                                          trackLabel(trace, operation.track()),
                                          failure ? error.plain(scope.profile, *failure) : "");
        if (const std::optional<ThreadTime> time = operation.threadTime();
            time && slow.span.duration(reading) > 0) {
            const TimePart most =
                explainer.explain(std::array{ThreadTime{time->thread, slow.span.within(reading)}})
                    .parts.front();

            const bool saysNothing = most.use == TimeUse::Unknown && most.cause.empty() &&
                                     (most.where.empty() || most.where == slow.name);
            slow.mostly = saysNothing ? "" : most.summarize();
            slow.use = most.use;
        }
    }
    const bool isOneName =
        !condition.empty() && std::ranges::all_of(slowest, [&](const Slow& slow) {
            return slow.name == slowest.front().name;
        });
    TableOf<Slow> table(std::move(slowest));
    table
        .add({"Duration", Unit::Nanoseconds, {}, true},
             [reading](const Slow& slow) { return slow.span.duration(reading); })
        .show = table.onRows([](const Slow& slow, Nanoseconds length) {
        return (slow.span.doubts.isOpen() || length < slow.span.length ? "≥ " : "") +
               formatDuration(length);
    });
    table.add(
        {.title = "Name",
         .audience = isOneName ? ResultColumn::Audience::Scripts : ResultColumn::Audience::All},
        &Slow::name);
    table.add({"Mostly", {}, "What the greatest part of its time went to"}, &Slow::mostly).swatch =
        table.onRows([](const Slow& slow) {
            return slow.use ? tintOfUse(*slow.use) : Tint{Tint::Background};
        });
    table.add({"Error"}, &Slow::error);
    table.add({"On", {}, "Its thread, CPU or device"}, &Slow::owner);
    table
        .add({"Began", Unit::Timestamp, "As on the ruler"},
             [](const Slow& slow) { return slow.span.begin; })
        .show = [&trace](RowIndex, Nanoseconds time) {
        return TimeAxis{trace.span.begin}.position(time, kMicrosecond);
    };
    table.linkOf = table.onRows([&spans, profile = scope.profile](const Slow& slow) {
        return RowLink{spans.placeOf(slow.row), Operation(profile, slow.row).filter()};
    });
    table.dropEmptyColumns();
    return table;
}

Distribution spanDurations(const RowSource& operations, const std::stop_token& stop) {
    return distributionOf(operations, closedDurations(*operations.profile.trace), 1, stop);
}

HeatGrid spanHeat(const RowSource& operations, const HeatWindow& window,
                  const std::stop_token& stop) {
    constexpr std::size_t kMostPoints = 2000;
    const SpanTable& spans = spanTableOf(*operations.profile.trace);
    const Reading reading = operations.reading(stop);
    const auto add = [&](HeatGrid& part, RowSet::Block rows) {
        spans.forEach(rows, [&](std::size_t index, const Span& span) {
            const Nanoseconds time = span.within(reading).begin;
            if (span.doubts.isOpen() || !window.time.contains(time)) {
                return;
            }
            if (const double position = logPosition(span.duration(reading));
                window.low <= position && position < window.high) {
                ++part.at(window.columnOf(time), window.rowOf(position));
                if (part.points.size() <= kMostPoints) {
                    part.points.push_back({time, position, rows[index]});
                }
            }
        });
    };
    HeatGrid grid = operations.rows.reduce(stop, HeatGrid(window), add, &HeatGrid::merge);
    grid.points.resize(grid.points.size() > kMostPoints ? 0 : grid.points.size());
    return grid;
}

bool hasFutexWaits(const Trace& trace) {
    return trace.fields.find("futex") != nullptr;
}

std::string wholeGroup(const std::string& group) {
    return group.empty() ? "kind != state && kind != dispatch" : group;
}

std::string typicalSpans(const Scope& scope, const std::string& selected,
                         const std::stop_token& stop) {
    constexpr std::size_t kMostNames = 16;
    const Scope whole{scope.profile};
    const FieldRegistry& fields = spanTableOf(scope.trace()).fields();
    RowSource source = operationsOf(whole, selected, stop);
    source.by = {*fields.find("kind"), *fields.find("name")};
    ResultTable names = runQuery({{source}, {{}}}, stop);
    orderBy(names, names.columns.back(), SortOrder::Descending, stop);
    std::vector<std::string> groups;
    for (std::size_t position = 0; position < std::min(names.size(), kMostNames); ++position) {
        const std::string group = names.linkAt(position).filter;
        groups.push_back(
            fmt::format("{} && duration <= {}", group,
                        spanDurations(operationsOf(whole, group, stop), stop).summary.p90));
    }
    const std::string others = bothFilters(fmt::to_string(fmt::join(groups, " || ")),
                                           fmt::format("open == 0 && !({})", selected));
    return groups.empty() || operationsOf(whole, others, stop).rows.empty() ? "" : others;
}

} // namespace perfscope
