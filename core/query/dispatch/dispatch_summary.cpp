#include "core/query/dispatch/dispatch_summary.h"

#include "core/base/text.h"
#include "core/query/dispatch/dispatch_tables.h"
#include "core/query/results/ordering.h"
#include "core/query/timeline/ruler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <atomic>
#include <numeric>

namespace perfscope {
namespace {

/// ", nine tenths of it from 400 ms to 601 ms", if that says more than the range itself.
std::string whenClause(const DispatchSelection& selection, CpuNumber cpu) {
    constexpr double kMostOfIt = 0.9;
    constexpr Nanoseconds kDigitsOfLength = 30;
    const std::optional<TimeRange> stretch = densestSteal(selection, cpu, kMostOfIt);
    if (!stretch || stretch->duration() > selection.range().duration() / 2) {
        return {};
    }
    const TimeAxis axis{selection.trace().span.begin};
    const Nanoseconds resolution = stretch->duration() / kDigitsOfLength;
    return fmt::format(", nine tenths of it from {} to {}",
                       axis.position(stretch->begin, resolution),
                       axis.position(stretch->end, resolution));
}

/// The key and the steal; the most steal first.
ResultTable stealOf(const RowSource& source, const std::stop_token& stop) {
    ResultTable table = runQuery(
        {{source}, {{{}, Statistic::Sum, *source.profile.trace->fields.find("dtl.steal_ns")}}},
        stop);
    orderBy(table, table.columns[1], SortOrder::Descending, stop);
    return table;
}

RowSource entriesOf(const Profile& profile, const DispatchSelection& selection, CpuNumber cpu) {
    Column<RowIndex> samples;
    selection.forEachOf(cpu, [&](const DispatchEntry&, std::size_t position) {
        samples.push_back(*selection.log().sampleOf(cpu, position));
    });
    return {profile, {}, &profile.trace->sampleRows(), RowSet(std::move(samples))};
}

/// Names the reason for which the vCPU was stopped before most of its steal.
std::string whySentence(RowSource entries, const std::stop_token& stop) {
    entries.by = {*entries.profile.trace->fields.find(reasonField(ReasonKind::Preempt))};
    const ResultTable reasons = stealOf(entries, stop);
    const RowIndex most = reasons.rowAt(0);
    const double share = reasons.columns[1].numberAt(most) / totalOf(reasons, reasons.columns[1]);
    return fmt::format(" {} of that followed {}.", share == 1 ? "All" : formatPercent(share),
                       reasons.columns[0].displayAt(most));
}

/// Names the threads that lost the most there.
std::string whoSentence(RowSource entries, const std::stop_token& stop) {
    constexpr std::size_t kNamed = 2;
    const Trace& trace = *entries.profile.trace;
    entries.by = {threadNumbers(trace.sampleRows())};
    const ResultTable threads = stealOf(entries, stop);
    std::vector<std::string> names;
    for (std::size_t position = 0; position < threads.size() && names.size() < kNamed; ++position) {
        const FieldValue thread = threads.columns[0].valueAt(threads.rowAt(position));
        const Nanoseconds steal = *threads.columns[1].valueAt(threads.rowAt(position));
        if (thread && steal > 0 && trace.tasks.threads[static_cast<ThreadId>(*thread)].tid != 0) {
            names.push_back(fmt::format("{} by {}",
                                        trace.tasks.label(static_cast<ThreadId>(*thread)),
                                        formatDuration(steal)));
        }
    }
    return names.empty() ? "" : fmt::format(" It delayed {}.", fmt::join(names, " and "));
}

std::string caveatOfLog(const DispatchSelection& selection) {
    const DispatchLog& log = selection.log();
    std::uint64_t losses = 0;
    for (std::size_t cpu = 0; log.lossCount > 0 && cpu < log.cpus.size(); ++cpu) {
        selection.forEachOf(cpu, [&](const DispatchEntry& entry, std::size_t) {
            losses += entry.followsLoss ? 1 : 0;
        });
    }
    std::string text = losses == 0
                           ? ""
                           : fmt::format("Entries were probably lost in {}, so totals are too low.",
                                         formatCount(losses, "place"));
    text = joinSentences(text, log.logsEveryAbsence
                                   ? ""
                                   : "Only some kinds of absence were logged; dtl_all logs all.");
    return joinSentences(
        text, log.tasks.empty()
                  ? "Tasks are unknown: they need sched:sched_switch, on perf's default clock."
                  : "");
}

} // namespace

DispatchSummary summarizeDispatches(const Scope& scope, const std::stop_token& stop) {
    const DispatchSelection selection(scope.profile, scope.selection, stop);
    // The logs lie vCPU by vCPU, which a query in time order would leap between.
    const DispatchLog& log = selection.log();
    std::vector<Nanoseconds> steals(log.cpus.size());
    std::atomic<std::uint64_t> entryCount = 0;
    parallelFor(steals.size(), [&](std::size_t cpu) {
        std::uint64_t count = 0;
        Nanoseconds steal = 0;
        selection.forEachOf(cpu, [&](const DispatchEntry& entry, std::size_t /*position*/) {
            steal += log.clock->duration(entry.stolenTicks());
            ++count;
        });
        steals[cpu] = steal;
        entryCount += count;
    });
    DispatchSummary summary{"No dispatch entries in the selection.", caveatOfLog(selection)};
    if (entryCount == 0) {
        return summary;
    }
    const auto victim = std::ranges::max_element(steals);
    summary.victim = *victim > 0 ? victim - steals.begin() : loggedCpus(log).front();
    const Nanoseconds worst = *victim;
    const Nanoseconds total = std::reduce(steals.begin(), steals.end());
    const RowSource entries = entriesOf(scope.profile, selection, *summary.victim);
    summary.finding =
        total == 0
            ? fmt::format("No time was stolen in {}.", formatCount(entryCount, "entry", "entries"))
            : fmt::format("vCPU {} lost {} of the {} stolen{}.{}{}", *summary.victim,
                          worst == total ? "all" : formatDuration(worst), formatDuration(total),
                          whenClause(selection, *summary.victim), whySentence(entries, stop),
                          whoSentence(entries, stop));
    return summary;
}

std::optional<TimeRange> densestSteal(const DispatchSelection& selection, CpuNumber cpu,
                                      double share) {
    std::vector<TimeRange> steals;
    Nanoseconds total = 0;
    selection.forEachOf(cpu, [&](const DispatchEntry& entry, std::size_t /*position*/) {
        steals.push_back(selection.log().stealOf(entry));
        total += steals.back().duration();
    });
    const auto wanted =
        std::max<Nanoseconds>(static_cast<Nanoseconds>(static_cast<double>(total) * share), 1);
    std::optional<TimeRange> densest;
    Nanoseconds held = 0;
    std::size_t first = 0;
    for (const TimeRange last : steals) {
        held += last.duration();
        for (; held >= wanted; held -= steals[first++].duration()) {
            const TimeRange stretch{std::min(steals[first].begin, last.begin), last.end};
            if (!densest || stretch.duration() < densest->duration()) {
                densest = stretch;
            }
        }
    }
    return densest;
}

} // namespace perfscope
