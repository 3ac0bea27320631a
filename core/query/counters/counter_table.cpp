// The table of the Counters tab.

#include "core/base/registry.h"
#include "core/decoders/counters/counters.h"
#include "core/query/engine/query.h"
#include "core/query/named_tables.h"
#include "core/store/span_table.h"

#include <fmt/format.h>

#include <cmath>

namespace perfscope {
namespace {

/// By series. The counts of one event are a row together, whichever CPU or thread had them.
ResultTable sumCounters(const Scope& scope, const std::stop_token& stop) {
    const Trace& trace = scope.trace();
    const std::vector<CounterSeries>& all = trace.decoded.counters->series;
    const SpanTable& counters = *findSpanTable(trace, kCountersTable);
    std::vector<std::size_t> rowOf(all.size());
    for (std::size_t series = 0; series < all.size(); ++series) {
        const bool continues = series > 0 && all[series].kind == CounterKind::Count &&
                               all[series].event == all[series - 1].event;
        rowOf[series] = continues ? rowOf[series - 1] : series;
    }
    // `of` is a function of the series, the value, and the span's selected and whole lengths.
    const auto fieldOf = [&](const char* name, auto of) {
        return counters.fieldOf(
            {.name = name, .type = FieldType::Real},
            [&all, of](const Span& span, const Reading& reading) {
                const CounterSeries& series = all[span.track];
                const std::int64_t value = series.values[span.position];
                const std::optional<double> number = of(series.kind, static_cast<double>(value),
                                                        static_cast<double>(span.duration(reading)),
                                                        static_cast<double>(span.length));
                return value != CounterSeries::kNoValue && number ? FieldValue(realValue(*number))
                                                                  : std::nullopt;
            });
    };
    using Number = std::optional<double>;
    using enum CounterKind;
    const Field level = fieldOf("level", [](CounterKind kind, double value, double, double) {
        return kind == Count ? Number() : value;
    });
    const Field area = fieldOf("area", [](CounterKind kind, double value, double part, double) {
        return kind == Count ? Number() : (kind == IdleState ? (value >= 0 ? 1 : 0) : value) * part;
    });
    const Field count =
        fieldOf("count", [](CounterKind kind, double value, double part, double whole) {
            return kind == Count ? value * (part / whole) : Number();
        });
    const Field key = counters.fieldOf(
        {}, [rowOf](const Span& span, const Reading&) { return rowOf[span.track]; });
    return runQuery(
        {{sourceOf(scope, counters, scope.selection, {key}, stop)},
         {{{"Least"}, Statistic::Min, level},
          {{"Greatest"}, Statistic::Max, level},
          {{"Mean", Unit::Count,
            "Over time. For idle states, the share of the time that the CPU was idle"},
           Statistic::Sum,
           area},
          {{"Total", Unit::Count, "An interval that the time range cuts counts in proportion"},
           Statistic::Sum,
           count},
          {{"Known for"}, Statistic::Sum, *counters.fields().find("duration")}}},
        stop);
}

ResultTable summarizeCounters(const Scope& scope, const TableOptions& /*options*/,
                              const std::stop_token& stop) {
    using enum CounterKind;
    const Trace& trace = scope.trace();
    const std::vector<CounterSeries>& all = trace.decoded.counters->series;
    const ResultTable sums = sumCounters(scope, stop);
    const auto seriesOf = [&all,
                           keys = sums.columns.front()](RowIndex row) -> const CounterSeries& {
        return all[*keys.valueAt(row)];
    };
    const auto shown = [&](ResultColumn column, bool isMean = false) {
        column.show = [seriesOf, &trace, isMean](RowIndex row, std::uint64_t value) {
            const double number = numberOf(FieldType::Real, value);
            return isMean && seriesOf(row).kind == IdleState
                       ? formatPercent(number) + " idle"
                       : formatCounter(trace, seriesOf(row), number);
        };
        return column;
    };
    const double seconds = fractionOf(trace.span.overlap(scope.selection.range.value_or(kAllTime)),
                                      kNanosecondsPerSecond);
    const auto divided = [](const ResultColumn& column, const auto& divisorOf) {
        return column.of([column, divisorOf](RowIndex row) {
            return column.valueAt(row) ? shareValue(column.numberAt(row), divisorOf(row))
                                       : std::nullopt;
        });
    };
    ResultTable table{.rows = sums.rows};
    table.columns = {
        ResultColumn{"Counter"}.ofText([seriesOf](RowIndex row) { return seriesOf(row).name; }),
        shown(sums.column("Least")),
        shown(divided(sums.column("Mean"), [known = sums.column("Known for")](
                                               RowIndex row) { return known.numberAt(row); }),
              true),
        shown(sums.column("Greatest")),
        shown(sums.column("Total")),
        shown(divided(sums.column("Total"), [seconds](RowIndex) { return seconds; })
                  .retitle("Each second")),
        ResultColumn{"Of"}.ofText([seriesOf, &trace](RowIndex row) -> std::string {
            const CounterSeries& series = seriesOf(row);
            if (series.kind == Count) {
                return series.task == kNoTask ? "all tasks on the recorded CPUs"
                                              : "the recorded threads, on any CPU";
            }
            return series.task == kNoTask ? fmt::format("CPU {}", series.cpu)
                                          : trace.tasks.label(trace.tasks.processOf(series.task));
        })};
    orderBy(table, ResultColumn{.type = FieldType::Real}.of([&](RowIndex row) {
        return realValue(seriesOf(row).kind < Memory || seriesOf(row).kind == Count
                             ? HUGE_VAL
                             : sums.column("Greatest").numberAt(row));
    }),
            SortOrder::Descending, stop);
    table.dropEmptyColumns();
    return table;
}

const Registration<NamedTable> kCounterSummary(
    {.name = "counters",
     .description = "The least, mean and greatest of each counter, or its total",
     .needs = NameDepth::None,
     .isAvailable = [](const Trace& trace) { return trace.decoded.counters != nullptr; },
     .make = summarizeCounters});

} // namespace
} // namespace perfscope
