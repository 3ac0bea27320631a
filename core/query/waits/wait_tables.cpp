#include "core/query/waits/wait_tables.h"

#include "core/base/registry.h"
#include "core/query/named_tables.h"
#include "core/query/results/ordering.h"
#include "core/query/waits/wait_description.h"
#include "core/query/waits/wait_places.h"
#include "core/query/waits/wait_weightings.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace perfscope {
namespace {

constexpr const char* kWaitMeaning = "From leaving a CPU until running again";
const ResultColumn kBlockingStack{"Blocking stack", {}, "The innermost function first"};

bool hasSwitches(const Trace& trace) {
    return trace.decoded.schedule && trace.decoded.schedule->sources.hasSwitches();
}

/// A text field of the wait's stack. `textOf` is a function of the Profile and the WaitSite.
template <typename TextOf>
Field fieldOfSite(const SpanTable& waits, TextOf textOf) {
    Field field =
        waits.fieldOf({.type = FieldType::Text}, [](const Span& span, const Reading& reading) {
            return indexOf(span.sample == kNoSample ? kEmptyStack
                                                    : reading.trace->samples.stack[span.sample]);
        });
    field.appendText = [textOf](const Profile& profile, std::uint64_t stack, std::string& out) {
        out += textOf(profile, siteOf(profile, static_cast<StackId>(stack)));
    };
    return field;
}

ResultColumn retitled(const ResultColumn& column, const ResultColumn& look) {
    return look.ofText([column](RowIndex row) { return column.displayAt(row); });
}

ResultTable tableOfWaits(const Profile& profile, std::vector<Wait> waits, TimeRange range) {
    const Trace& trace = *profile.trace;
    TableOf<Wait> table(std::move(waits));
    table
        .add({"Length", Unit::Nanoseconds, kWaitMeaning, true},
             [range](const Wait& wait) { return wait.range.overlap(range); })
        .show = table.onRows([](const Wait& wait, std::uint64_t length) {
        return (wait.doubts.isOpen() || length < wait.range.duration() ? "≥ " : "") +
               formatDuration(length);
    });
    table.add({"Thread"}, [&trace](const Wait& wait) { return trace.tasks.label(wait.thread); });
    table.add({"State"}, [&trace](const Wait& wait) {
        return hasSwitches(trace) ? stateName(wait.state) : "";
    });
    table.add(kBlockingStack, [profile](const Wait& wait) {
        return wait.cause
                   ? siteLabel(profile, siteOf(profile, profile.trace->samples.stack[*wait.cause]))
                   : "";
    });
    table.add({"Woken by"}, [&trace](const Wait& wait) { return wakerLabel(trace, wait); });
    table.add({"Queued", Unit::Nanoseconds, "From the wake-up until running"},
              [](const Wait& wait) {
                  return wait.wakeup ? valueIf(wait.wakeup->time < wait.range.end,
                                               wait.range.end - wait.wakeup->time)
                                     : std::nullopt;
              });
    table.add({"Began", Unit::Nanoseconds, "Counted from the beginning of the trace"},
              [&trace](const Wait& wait) {
                  return valueIf(!wait.doubts.openBegin, wait.range.begin - trace.span.begin);
              });
    table.linkOf = table.onRows([profile](const Wait& wait) {
        return RowLink{{.moment = Moment{wait.range, wait.thread}}};
    });
    table.dropEmptyColumns();
    return table;
}

ResultTable showLongestWaits(const Scope& scope, const TableOptions& options,
                             const std::stop_token& stop) {
    if (options.subject.empty()) {
        return longestWaits(scope, {}, stop);
    }
    const std::pair<std::string, std::string> bounds = absl::StrSplit(options.subject, ',');
    const auto low = parseDuration(bounds.first);
    const auto high = parseDuration(bounds.second);
    if (!low || !high) {
        throw UsageError("--of takes the least and the greatest length here, such as 1ms,20ms.");
    }
    return longestWaits(scope, ValueRange{*low, *high}, stop);
}

ResultTable showWakers(const Scope& scope, const TableOptions& options,
                       const std::stop_token& /*stop*/) {
    const Trace& trace = scope.trace();
    const std::pair<std::string, std::string> parts = absl::StrSplit(options.subject, '@');
    for (const ThreadId thread : trace.tasks.threads.ids()) {
        if (!parts.second.empty() &&
            std::to_string(trace.tasks.threads[thread].tid) == parts.first) {
            if (const auto wait =
                    waitAt(trace, thread, parseTimeBounds(parts.second).in(trace).begin)) {
                return wakersOf(scope.profile, *wait);
            }
        }
    }
    throw UsageError("--of takes TID@TIME here: a thread, and a time at which it was waiting.");
}

bool hasSchedule(const Trace& trace) {
    return trace.decoded.schedule != nullptr;
}

const Registration<NamedTable> kWaitsByStack({.name = "waits-by-stack",
                                              .description = "Off-CPU time by blocking stack",
                                              .isAvailable = hasWaits,
                                              .make = [](const Scope& scope, const TableOptions&,
                                                         const std::stop_token& stop) {
                                                  return waitsByStack(scope, stop);
                                              }});
const Registration<NamedTable> kLongestWaits(
    {.name = "longest-waits",
     .description = "The 500 longest; --of 1ms,20ms limits their lengths",
     .isAvailable = hasSchedule,
     .make = showLongestWaits});
const Registration<NamedTable> kWakers(
    {.name = "wakers",
     .description = "The chain of wakers of the wait --of TID@TIME",
     .isAvailable = hasSchedule,
     .make = showWakers});

} // namespace

std::vector<Measure> measuresOfWaits(const SpanTable& waits) {
    const auto durationIf = [&](bool isTimed) {
        return waits.fieldOf({.name = isTimed ? "timed" : "untimed", .unit = Unit::Nanoseconds},
                             [isTimed](const Span& span, const Reading& reading) {
                                 return valueIf((span.begin != kNoTime) == isTimed,
                                                span.duration(reading));
                             });
    };
    const Field& duration = *waits.fields().find("duration");
    const bool hasTotals = waits.name() == kOffCpuTable;
    const Field timed = hasTotals ? durationIf(true) : duration;
    std::vector<Measure> measures{
        {{"Off CPU", Unit::Count, kWaitMeaning, true}, Statistic::Sum, duration},
        {{"Waits", Unit::Count, "How many waits were recorded one by one"},
         Statistic::Count,
         timed},
        {{"Mean", Unit::Count, "The mean of the waits that were recorded one by one"},
         Statistic::Mean,
         timed},
        {{"Longest", Unit::Count, "The longest wait, as far as it lies in the selection"},
         Statistic::Max,
         timed}};
    if (hasTotals) {
        measures.push_back({{"In totals", Unit::Count,
                             "The part of the off-CPU time that perf recorded only as a sum: the "
                             "waits below --off-cpu-thresh, or all before perf 6.16"},
                            Statistic::Sum,
                            durationIf(false)});
        // A row leads to the longest of the first measured field, which must be a single wait.
        measures.insert(measures.begin(), {{}, Statistic::Max, timed});
    }
    return measures;
}

ResultTable waitsByStack(const Scope& scope, const std::stop_token& stop) {
    const SpanTable& waits = weighedWaits(scope.trace());
    const auto channelOf = [](const Profile& profile, const WaitSite& site) {
        return site.channel ? shownName(*profile.trace, profile.names->functions[*site.channel])
                            : "";
    };
    const bool hasStates = waits.name() == kWaitsTable && hasSwitches(scope.trace());
    const Field state = hasStates ? *waits.fields().find("name") : constantField({});
    Query query{
        {sourceOf(scope, waits, scope.selection,
                  {fieldOfSite(waits, siteLabel), fieldOfSite(waits, channelOf), state}, stop)},
        measuresOfWaits(waits)};
    const Field& thread = *waits.fields().find("thread");
    query.measures.insert(query.measures.end(), {{{"Thread"}, Statistic::Mostly, thread},
                                                 {{"Threads"}, Statistic::Distinct, thread}});
    const ResultTable sums = runQuery(std::move(query), stop);

    ResultTable table = sums;
    const ResultColumn& site = sums.columns[0];
    table.columns = {
        sums.column("Off CPU"),
        ResultColumn{"Threads", {}, "The one that waited longest, and how many others"}.ofText(
            [first = sums.column("Thread"), count = sums.column("Threads")](RowIndex row) {
                const std::uint64_t others = *count.valueAt(row) - 1;
                return first.displayAt(row) +
                       (others == 0 ? "" : " and " + formatCount(others) + " more");
            }),
        retitled(site, kBlockingStack),
        retitled(sums.columns[1],
                 {"Blocked in",
                  {},
                  "The kernel function that called the scheduler, or else the library call"})};
    table.columns[2].whenAbsent = "[no stack]";
    if (hasStates) {
        table.columns.push_back(retitled(sums.columns[2], {"State"}));
    }
    table.columns.insert(table.columns.end(),
                         sums.columns.begin() + (&sums.column("Waits") - sums.columns.data()),
                         sums.columns.end() - 2);
    table.share = shareOf(table, table.columns[0], {});
    orderBy(table, table.columns[0], SortOrder::Descending, stop);
    orderBy(table, ResultColumn().of([&](RowIndex row) {
        return valueIf(!site.displayAt(row).empty(), 0);
    }),
            SortOrder::Descending, stop);
    table.remark = describeUntimedWaits(scope.profile, scope.selection, stop);
    table.dropEmptyColumns();
    return table;
}

Distribution waitLengths(const Scope& scope, const std::stop_token& stop) {
    const SpanTable* waits = findSpanTable(scope.trace(), kWaitsTable);
    if (waits == nullptr) {
        return {Histogram(kThreadStateCount)};
    }
    const Field state =
        waits->fieldOf({}, [](const Span& span, const Reading&) { return span.name; });
    const Field length = waits->fieldOf({}, [](const Span& span, const Reading& reading) {
        return valueIf(span.isSelected(reading) && !span.doubts.isOpen(), span.duration(reading));
    });
    return distributionOf(looseSourceOf(scope, *waits, {state}, stop), length, kThreadStateCount,
                          stop);
}

ResultTable longestWaits(const Scope& scope, std::optional<ValueRange> lengths,
                         const std::stop_token& stop) {
    constexpr std::size_t kMostListed = 500;
    const SpanTable& table = *findSpanTable(scope.trace(), kWaitsTable);
    const Reading reading{scope.profile, scope.selection.range, stop};
    const Field rank = table.fieldOf({}, [](const Span& span, const Reading& now) {
        return span.duration(now) | (span.doubts.openBegin ? 0 : kSignBit);
    });
    const RowSet rows =
        sortRows(scope.narrowed(lengths ? rangeFilter("duration", *lengths) : "").rows(table, stop),
                 columnOfField(reading, rank), SortOrder::Descending, stop);
    std::vector<Wait> waits;
    for (std::size_t position = 0; position < std::min(rows.size(), kMostListed); ++position) {
        const Span span = table.spanAt(rows[position]);
        const ThreadId thread{span.track};
        waits.push_back(
            waitOfSpan(scope.trace().decoded.schedule->threads[thread], thread, span.position));
    }
    return tableOfWaits(scope.profile, std::move(waits), scope.selection.range.value_or(kAllTime));
}

ResultTable wakersOf(const Profile& profile, const Wait& wait) {
    return tableOfWaits(profile, chainOfWakers(*profile.trace, wait), kAllTime);
}

std::string subjectOfWait(const Trace& trace, const Wait& wait) {
    return fmt::format("{}@{}", trace.tasks.threads[wait.thread].tid,
                       formatTimestamp(wait.range.begin));
}

} // namespace perfscope
