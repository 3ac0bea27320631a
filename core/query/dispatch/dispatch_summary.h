// Who lost time to the hypervisor, when and why: totals by reason, by vCPU and by thread.
#pragma once

#include "core/query/dispatch/dispatch_selection.h"

#include <map>

namespace perfscope {

/// Sums of each entry's own nanoseconds, and so the same as those of `report --sum`.
struct DispatchTotals {
    std::uint64_t entries = 0;
    Nanoseconds steal = 0;
    Nanoseconds waiting = 0;
    Nanoseconds longestSteal = 0;

    void add(const DispatchTotals& other);
    bool operator==(const DispatchTotals&) const = default;
};

struct ReasonPair {
    ReasonCode preempt = 0;
    ReasonCode dispatch = 0;

    auto operator<=>(const ReasonPair&) const = default;
};

struct ReasonTotals : DispatchTotals {
    ReasonCode reason = 0;
};

struct VcpuTotals : DispatchTotals {
    CpuNumber cpu = 0;
    /// Entries that resumed on another processor than the one before, of those that follow one.
    std::uint64_t moves = 0;
    std::uint64_t comparable = 0;
    std::uint64_t processors = 0;
    std::uint64_t losses = 0;
};

struct ThreadSteal : DispatchTotals {
    /// Absent for the entries whose task is unknown.
    std::optional<ThreadId> thread;
    /// Where it lost the most.
    CpuNumber cpu = 0;
    Nanoseconds stealOnCpu = 0;
};

struct SingleDispatch {
    Nanoseconds steal = 0;
    CpuNumber cpu = 0;
    /// In the vCPU's log.
    std::size_t position = 0;
};

/// Every list has the most steal first.
struct DispatchSummary {
    static constexpr std::size_t kWorstCount = 100;

    DispatchTotals total;
    /// By canonical codes.
    std::map<ReasonPair, DispatchTotals> matrix;
    std::vector<VcpuTotals> cpus;
    std::vector<ThreadSteal> threads;
    std::vector<SingleDispatch> worst;

    std::vector<ReasonTotals> byReason(ReasonKind kind) const;
};

DispatchSummary summarizeDispatches(const DispatchSelection& selection,
                                    const std::stop_token& stop = {});

/// The shortest stretch that holds this share of a vCPU's steal. Absent when it has none.
std::optional<TimeRange> densestSteal(const DispatchSelection& selection, CpuNumber cpu,
                                      double share);

} // namespace perfscope
