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
const ResultColumn kStateOfWait{
    "State", {}, "The state in which it left its CPU. It holds only until the wake-up."};

enum class WaitPart { Blocked, Queued, Either };
const std::array<ResultColumn, 3> kWaitParts{
    {{"Blocked", Unit::Nanoseconds, "From leaving a CPU until the wake-up", true},
     {"Queued", Unit::Nanoseconds, "Waiting for a CPU, after a wake-up or a preemption", true},
     {"Blocked or queued", Unit::Nanoseconds,
      "No wake-up was recorded, so the two cannot be told apart. Record with -a -e "
      "sched:sched_waking.",
      true}}};

/// Whether a wait without a wake-up is known to have been blocked throughout.
bool splitsWaits(const Trace& trace) {
    const ScheduleSources& sources = trace.decoded.schedule->sources;
    return sources.wakeups && sources.systemWide;
}

Span spanOfWait(const Trace& trace, const Wait& wait) {
    return {.begin = wait.range.begin,
            .length = wait.range.duration(),
            .queuedFrom = wait.wakeup ? wait.wakeup->time : kNoTime,
            .task = trace.tasks.taskAt(wait.thread, wait.range.begin),
            .use = useOfState(wait.state)};
}

/// Absent where it has none.
FieldValue timeOfPart(const Span& wait, const Reading& reading, WaitPart part) {
    const Nanoseconds queued = wait.runnable(reading);
    const bool isKnown = wait.queuedFrom != kNoTime || splitsWaits(*reading.trace);
    const Nanoseconds time = part == WaitPart::Queued ? queued : wait.duration(reading) - queued;
    return valueIf(time > 0 && (part == WaitPart::Queued || (part == WaitPart::Blocked) == isKnown),
                   time);
}

std::vector<Measure> measuresOfParts(const SpanTable& waits) {
    std::vector<Measure> measures(kWaitParts.size());
    for (std::size_t part = 0; part < measures.size(); ++part) {
        measures[part] = {kWaitParts[part], Statistic::Sum,
                          waits.fieldOf({.name = kWaitParts[part].title},
                                        [part](const Span& span, const Reading& reading) {
                                            return timeOfPart(span, reading,
                                                              static_cast<WaitPart>(part));
                                        })};
    }
    return measures;
}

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

ResultTable tableOfWaits(const Reading& reading, std::vector<Wait> waits) {
    const Profile& profile = reading;
    const Trace& trace = *profile.trace;
    TableOf<Wait> table(std::move(waits));
    table
        .add({"Length", Unit::Nanoseconds, kWaitMeaning, !hasSwitches(trace)},
             [reading](const Wait& wait) {
                 return spanOfWait(*reading.trace, wait).duration(reading);
             })
        .show = table.onRows([](const Wait& wait, std::uint64_t length) {
        return (wait.doubts.isOpen() || length < wait.range.duration() ? "≥ " : "") +
               formatDuration(length);
    });
    for (std::size_t part = 0; part < kWaitParts.size() && hasSwitches(trace); ++part) {
        table.add(kWaitParts[part], [reading, part](const Wait& wait) {
            return timeOfPart(spanOfWait(*reading.trace, wait), reading,
                              static_cast<WaitPart>(part));
        });
    }
    table.add({"Thread"}, [&trace](const Wait& wait) { return trace.tasks.label(wait.thread); });
    table.add(kStateOfWait, [&trace](const Wait& wait) {
        return hasSwitches(trace) ? stateName(wait.state) : "";
    });
    table.add(kBlockingStack, [profile](const Wait& wait) {
        return wait.cause
                   ? siteLabel(profile, siteOf(profile, profile.trace->samples.stack[*wait.cause]))
                   : "";
    });
    table.add({"Woken by"}, [&trace](const Wait& wait) { return wakerLabel(trace, wait); });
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

ResultTable whoWakesWhom(const Scope& scope, const TableOptions& /*options*/,
                         const std::stop_token& stop) {
    const SpanTable& waits = *findSpanTable(scope.trace(), kWaitsTable);
    const auto field = [&](const char* name) { return *waits.fields().find(name); };
    Query query{{sourceOf(scope, waits, scope.selection, {field("waker"), field("thread")}, stop)
                     .having(field("waker"), stop)},
                measuresOfParts(waits)};
    query.measures.back() = {{"Wake-ups"}};
    query.measures.push_back(
        {{"Mostly in", {}, "The stack at which the woken thread was blocked longest"},
         Statistic::Mostly,
         siteField(waits)});
    ResultTable table = runQuery(std::move(query), stop);
    table.columns[0].retitle("Waker", "The thread or the interrupt");
    table.columns[1].retitle("Woken");
    table.share = shareOf(table, table.column("Blocked"), {});
    orderBy(table, table.column("Blocked"), SortOrder::Descending, stop);
    return table;
}

const Registration<NamedTable> kWhoWakesWhom(
    {.name = "who-wakes-whom",
     .description = "Wake-ups, and the waits that they ended, by waker and woken thread",
     .isAvailable =
         [](const Trace& trace) {
             return hasSchedule(trace) && trace.decoded.schedule->sources.wakeups;
         },
     .make = whoWakesWhom});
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

Field siteField(const SpanTable& spans) {
    return fieldOfSite(spans, siteLabel);
}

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
    Query query{{sourceOf(scope, waits, scope.selection,
                          {siteField(waits), fieldOfSite(waits, channelOf), state}, stop)},
                measuresOfWaits(waits)};
    const std::vector<Measure> parts = hasStates ? measuresOfParts(waits) : std::vector<Measure>();
    query.measures.insert(query.measures.begin() + 1, parts.begin(), parts.end());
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
        table.columns.push_back(retitled(sums.columns[2], kStateOfWait));
        table.columns.front().bars = false;
    }
    table.columns.insert(table.columns.end(),
                         sums.columns.begin() + (&sums.column("Waits") - sums.columns.data()),
                         sums.columns.end() - 2);
    for (std::size_t part = 0; part < parts.size(); ++part) {
        table.columns.insert(table.columns.begin() + 1 + static_cast<std::ptrdiff_t>(part),
                             sums.column(parts[part].look.title));
    }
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
        waits->fieldOf({}, [](const Span& span, const Reading& reading) -> std::uint64_t {
            if (span.use == TimeUse::Blocked && span.queuedFrom == kNoTime &&
                !splitsWaits(*reading.trace)) {
                return indexOf(ThreadState::Unknown);
            }
            return span.use == TimeUse::Blocked &&
                           2 * span.runnable(reading) > span.duration(reading)
                       ? indexOf(ThreadState::Queued)
                       : span.name;
        });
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

    const Field rank = table.fieldOf({}, [](const Span& span, const Reading& now) {
        return span.duration(now) | (span.doubts.openBegin ? 0 : kSignBit);
    });
    const Scope narrowed = scope.narrowed(lengths ? rangeFilter("duration", *lengths) : "");
    const RowSource source = sourceOf(narrowed, table, narrowed.selection, {}, stop);
    std::vector<Wait> waits;
    for (const RowIndex row : source.greatest(rank, kMostListed, stop)) {
        const Span span = table.spanAt(row);
        const ThreadId thread{span.track};
        waits.push_back(
            waitOfSpan(scope.trace().decoded.schedule->threads[thread], thread, span.position));
    }
    return tableOfWaits(source.reading({}), std::move(waits));
}

ResultTable wakersOf(const Profile& profile, const Wait& wait) {
    return tableOfWaits({profile}, chainOfWakers(*profile.trace, wait));
}

std::string subjectOfWait(const Trace& trace, const Wait& wait) {
    return fmt::format("{}@{}", trace.tasks.threads[wait.thread].tid,
                       formatTimestamp(wait.range.begin));
}

} // namespace perfscope
