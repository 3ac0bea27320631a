#include "core/query/dispatch/dispatch_summary.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <tuple>

namespace perfscope {

namespace {

/// One vCPU's part of the summary.
struct VcpuTally {
    VcpuTotals totals;
    absl::flat_hash_map<std::pair<ReasonCode, ReasonCode>, DispatchTotals> reasons;
    absl::flat_hash_map<TaskId, DispatchTotals> tasks;
    std::vector<SingleDispatch> worst;
};

/// Leaves the kWorstCount worst, in order.
void keepWorst(std::vector<SingleDispatch>& dispatches) {
    const std::size_t count = std::min(dispatches.size(), DispatchSummary::kWorstCount);
    std::ranges::partial_sort(dispatches, dispatches.begin() + count,
                              [](const SingleDispatch& left, const SingleDispatch& right) {
                                  return std::tie(right.steal, left.cpu, left.position) <
                                         std::tie(left.steal, right.cpu, right.position);
                              });
    dispatches.resize(count);
}

VcpuTally tallyVcpu(const DispatchSelection& selection, CpuNumber cpu) {
    const DispatchLog& log = selection.log();
    VcpuTally tally;
    tally.totals.cpu = cpu;
    absl::flat_hash_set<std::uint16_t> processors;
    Nanoseconds leastOfWorst = 0;
    selection.forEachOf(cpu, [&](const DispatchEntry& entry, std::size_t position) {
        const Nanoseconds steal = log.clock->duration(entry.stolenTicks());
        const DispatchTotals one{1, steal, log.clock->duration(entry.waitingTicks), steal};
        tally.totals.add(one);
        tally.reasons[{entry.preemptReason, entry.dispatchReason}].add(one);
        tally.tasks[log.taskOf(cpu, position)].add(one);
        const std::optional<bool> moved = log.cpus[cpu].changedProcessor(position);
        tally.totals.comparable += moved ? 1 : 0;
        tally.totals.moves += moved.value_or(false) ? 1 : 0;
        tally.totals.losses += entry.followsLoss ? 1 : 0;
        processors.insert(entry.processor);
        if (steal > leastOfWorst) {
            tally.worst.push_back({steal, cpu, position});
            if (tally.worst.size() == 2 * DispatchSummary::kWorstCount) {
                keepWorst(tally.worst);
                leastOfWorst = tally.worst.back().steal;
            }
        }
    });
    tally.totals.processors = processors.size();
    return tally;
}

template <typename Totals>
void sortBySteal(std::vector<Totals>& rows) {
    std::ranges::stable_sort(rows, std::greater(), &Totals::steal);
}

std::vector<ThreadSteal> stealByThread(const TaskTable& tasks, std::span<const VcpuTally> tallies) {
    std::map<std::optional<ThreadId>, ThreadSteal> byThread;
    for (const VcpuTally& tally : tallies) {
        std::map<std::optional<ThreadId>, DispatchTotals> here;
        for (const auto& [task, totals] : tally.tasks) {
            here[task == kNoTask ? std::nullopt : std::optional(tasks.tasks[task].thread)].add(
                totals);
        }
        for (const auto& [thread, totals] : here) {
            ThreadSteal& sum = byThread[thread];
            if (sum.entries == 0 || totals.steal > sum.stealOnCpu) {
                sum.cpu = tally.totals.cpu;
                sum.stealOnCpu = totals.steal;
            }
            sum.thread = thread;
            sum.add(totals);
        }
    }
    std::vector<ThreadSteal> rows;
    rows.reserve(byThread.size());
    for (const auto& [thread, sum] : byThread) {
        rows.push_back(sum);
    }
    sortBySteal(rows);
    return rows;
}

} // namespace

void DispatchTotals::add(const DispatchTotals& other) {
    entries += other.entries;
    steal += other.steal;
    waiting += other.waiting;
    longestSteal = std::max(longestSteal, other.longestSteal);
}

std::vector<ReasonTotals> DispatchSummary::byReason(ReasonKind kind) const {
    std::vector<ReasonTotals> rows(kReasonCodeCount);
    for (const auto& [reasons, totals] : matrix) {
        const ReasonCode reason = kind == ReasonKind::Preempt ? reasons.preempt : reasons.dispatch;
        rows[reason].reason = reason;
        rows[reason].add(totals);
    }
    std::erase_if(rows, [](const ReasonTotals& row) { return row.entries == 0; });
    sortBySteal(rows);
    return rows;
}

DispatchSummary summarizeDispatches(const DispatchSelection& selection,
                                    const std::stop_token& stop) {
    std::vector<VcpuTally> tallies(selection.log().cpus.size());
    parallelFor(tallies.size(), [&](std::size_t cpu) {
        throwIfStopped(stop);
        tallies[cpu] = tallyVcpu(selection, static_cast<CpuNumber>(cpu));
    });

    DispatchSummary summary;
    for (const VcpuTally& tally : tallies) {
        if (tally.totals.entries == 0) {
            continue;
        }
        summary.total.add(tally.totals);
        summary.cpus.push_back(tally.totals);
        summary.worst.insert(summary.worst.end(), tally.worst.begin(), tally.worst.end());
        for (const auto& [reasons, totals] : tally.reasons) {
            summary
                .matrix[{canonicalReason(ReasonKind::Preempt, reasons.first),
                         canonicalReason(ReasonKind::Dispatch, reasons.second)}]
                .add(totals);
        }
    }
    sortBySteal(summary.cpus);
    keepWorst(summary.worst);
    summary.threads = stealByThread(selection.trace().tasks, tallies);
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
