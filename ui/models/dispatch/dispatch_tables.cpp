#include "ui/models/dispatch/dispatch_tables.h"

#include "core/query/timeline/ruler.h"
#include "ui/models/qt_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace perfscope {

namespace {

constexpr const char* kStealMeaning = "Time for which the vCPU could have run: ready plus queued";
constexpr const char* kWaitingMeaning =
    "Time with nothing to run, or waiting for a page; not steal";

ResultColumn stealColumn() {
    return {"Steal", Unit::Nanoseconds, true, kStealMeaning};
}

std::string sinceStart(const DispatchSelection& selection, Nanoseconds time,
                       Nanoseconds resolution) {
    return TimeAxis{selection.trace().span.begin}.position(time, resolution);
}

bool isRealThread(const TaskTable& tasks, std::optional<ThreadId> thread) {
    return thread && tasks.threads[*thread].tid != 0;
}

/// ", 90% of it from 400 ms to 601 ms", if that says more than the range itself.
std::string whenClause(const DispatchSelection& selection, CpuNumber cpu) {
    constexpr double kMostOfIt = 0.9;
    constexpr Nanoseconds kDigitsOfLength = 30;
    const std::optional<TimeRange> stretch = densestSteal(selection, cpu, kMostOfIt);
    if (!stretch || stretch->duration() > selection.range().duration() / 2) {
        return {};
    }
    const Nanoseconds resolution = stretch->duration() / kDigitsOfLength;
    return fmt::format(", nine tenths of it from {} to {}",
                       sinceStart(selection, stretch->begin, resolution),
                       sinceStart(selection, stretch->end, resolution));
}

/// Names the threads that lost the most there.
std::string whoSentence(const TaskTable& tasks, const DispatchSummary& summary, CpuNumber cpu) {
    constexpr std::size_t kNamed = 2;
    std::vector<std::string> names;
    for (const ThreadSteal& row : summary.threads) {
        if (names.size() < kNamed && row.cpu == cpu && row.stealOnCpu > 0 &&
            isRealThread(tasks, row.thread)) {
            names.push_back(
                fmt::format("{} by {}", tasks.label(*row.thread), formatDuration(row.stealOnCpu)));
        }
    }
    return names.empty() ? "" : fmt::format(" That delayed {}.", fmt::join(names, " and "));
}

} // namespace

std::string stolenFromLabel(const TaskTable& tasks, std::optional<ThreadId> thread) {
    if (isRealThread(tasks, thread)) {
        return tasks.label(*thread);
    }
    return thread ? "idle, waking up" : "unknown";
}

std::string dispatchFinding(const DispatchSelection& selection, const DispatchSummary& summary) {
    if (summary.total.steal == 0) {
        return summary.total.entries == 0
                   ? "No dispatch entries in the selection."
                   : fmt::format("No time was stolen in {}.",
                                 formatCount(summary.total.entries, "entry", "entries"));
    }
    const VcpuTotals& victim = summary.cpus.front();
    return fmt::format("vCPU {} lost {} of the {} stolen{}.{}", victim.cpu,
                       victim.steal == summary.total.steal ? "all" : formatDuration(victim.steal),
                       formatDuration(summary.total.steal), whenClause(selection, victim.cpu),
                       whoSentence(selection.trace().tasks, summary, victim.cpu));
}

std::string dispatchCaveat(const DispatchSelection& selection, const DispatchSummary& summary) {
    std::uint64_t losses = 0;
    for (const VcpuTotals& cpu : summary.cpus) {
        losses += cpu.losses;
    }
    std::vector<std::string> sentences;
    if (losses > 0) {
        sentences.push_back(fmt::format("Entries were probably lost in {}, so totals are too low.",
                                        formatCount(losses, "place")));
    }
    if (!selection.log().logsEveryAbsence) {
        sentences.emplace_back("Only some kinds of absence were logged; dtl_all logs all.");
    }
    if (selection.log().tasks.empty()) {
        sentences.emplace_back(
            "Tasks are unknown: they need sched:sched_switch, on perf's default clock.");
    }
    return fmt::to_string(fmt::join(sentences, " "));
}

ResultTable threadStealTable(const DispatchSelection& selection, const DispatchSummary& summary) {
    ResultTable table{{{"Task"},
                       stealColumn(),
                       {"Share", Unit::None, false, "Of all steal in the selection"},
                       {"Worst", Unit::Nanoseconds, false, "Its longest single steal"},
                       {"vCPU", Unit::None, false, "Where it lost the most"}}};
    for (const ThreadSteal& row : summary.threads) {
        table.rows.push_back({{stolenFromLabel(selection.trace().tasks, row.thread)},
                              {row.steal},
                              shareCell(row.steal, summary.total.steal),
                              {row.longestSteal},
                              {std::uint64_t{row.cpu}}});
    }
    return table;
}

ResultTable vcpuTable(const DispatchSelection& selection, const DispatchSummary& summary) {
    ResultTable table{
        {{"vCPU", Unit::None},
         stealColumn(),
         {"Of the time", Unit::None, false, "Steal as a share of the selected range"},
         {"Worst", Unit::Nanoseconds, false, "Its longest single steal"},
         {"Waiting", Unit::Nanoseconds, false, kWaitingMeaning},
         {"Entries"},
         {"Moves", Unit::Count, true, "How often it resumed on another physical processor"},
         {"Moved", Unit::None, false, "Moves as a share of the entries that follow another"},
         {"Processors", Unit::Count, false, "The physical processor threads that it ran on"},
         {"Losses", Unit::Count, false, "Places where entries were probably lost"}}};
    for (const VcpuTotals& row : summary.cpus) {
        table.rows.push_back(
            {{std::uint64_t{row.cpu}},
             {row.steal},
             shareCell(row.steal, std::max(row.steal, selection.range().duration())),
             {row.longestSteal},
             {row.waiting},
             {row.entries},
             {row.moves},
             shareCell(row.moves, row.comparable),
             {row.processors},
             {row.losses}});
    }
    return table;
}

ResultTable worstDispatchTable(const DispatchSelection& selection, const DispatchSummary& summary) {
    constexpr Nanoseconds kMicrosecond = 1'000;
    const DispatchLog& log = selection.log();
    const TaskTable& tasks = selection.trace().tasks;
    ResultTable table{{stealColumn(),
                       {"Ready", Unit::Nanoseconds},
                       {"Queued", Unit::Nanoseconds},
                       {"Time", Unit::Timestamp, false, "When the vCPU stopped, as on the ruler"},
                       {"vCPU", Unit::None},
                       {"Task"},
                       {"Stopped by"},
                       {"Resumed by"},
                       {"Processor", Unit::None}}};
    for (const SingleDispatch& row : summary.worst) {
        const DispatchEntry& entry = log.cpus[row.cpu].entries[row.position];
        table.rows.push_back(
            {{row.steal},
             {log.clock->duration(entry.readyTicks)},
             {log.clock->duration(entry.queuedTicks)},
             {entry.time, sinceStart(selection, entry.time, kMicrosecond)},
             {std::uint64_t{row.cpu}},
             {stolenFromLabel(tasks, threadOfEntry(tasks, log, row.cpu, row.position))},
             {reasonName(ReasonKind::Preempt, entry.preemptReason)},
             {reasonName(ReasonKind::Dispatch, entry.dispatchReason)},
             {std::uint64_t{entry.processor}}});
    }
    return table;
}

ResultTable reasonTable(ReasonKind kind, std::span<const ReasonTotals> reasons) {
    ResultTable table{{{kind == ReasonKind::Preempt ? "Preempt reason" : "Dispatch reason"},
                       {"Entries", Unit::Count, true},
                       stealColumn(),
                       {"Waiting", Unit::Nanoseconds, true, kWaitingMeaning},
                       {"Meaning"}}};
    for (const ReasonTotals& row : reasons) {
        table.rows.push_back({{reasonName(kind, row.reason)},
                              {row.entries},
                              {row.steal},
                              {row.waiting},
                              {std::string(reasonMeaning(kind, row.reason))}});
    }
    return table;
}

ResultTable intervalTable(std::span<const Summary> summaries) {
    ResultTable table{{{"Interval"},
                       {"p50", Unit::Nanoseconds},
                       {"p99", Unit::Nanoseconds},
                       {"Maximum", Unit::Nanoseconds},
                       {"Total", Unit::Nanoseconds, true},
                       {"Meaning"}}};
    for (std::size_t index = 0; index < summaries.size() && summaries[index].count > 0; ++index) {
        const Summary& summary = summaries[index];
        const DispatchInterval& interval = kDispatchIntervals[index];
        table.rows.push_back({{std::string(interval.title)},
                              {summary.p50},
                              {summary.p99},
                              {summary.max},
                              {summary.total},
                              {fmt::format("Time {}", interval.meaning)}});
    }
    return table;
}

ResultTable reasonMatrix(const DispatchSummary& summary, const DispatchMeasure& measure) {
    const std::vector<ReasonTotals> resumes = summary.byReason(ReasonKind::Dispatch);
    ResultTable table{{{"Preempt reason"}}};
    for (const ReasonTotals& resume : resumes) {
        table.columns.push_back({toQString(reasonName(ReasonKind::Dispatch, resume.reason)),
                                 measure.unit, false,
                                 toQString(reasonMeaning(ReasonKind::Dispatch, resume.reason))});
    }
    for (const ReasonTotals& stop : summary.byReason(ReasonKind::Preempt)) {
        std::vector<ResultCell>& row = table.rows.emplace_back();
        row.push_back({reasonName(ReasonKind::Preempt, stop.reason)});
        for (const ReasonTotals& resume : resumes) {
            const auto found = summary.matrix.find({stop.reason, resume.reason});
            row.push_back(found == summary.matrix.end()
                              ? ResultCell()
                              : ResultCell{found->second.*measure.amount});
        }
    }
    return table;
}

} // namespace perfscope
