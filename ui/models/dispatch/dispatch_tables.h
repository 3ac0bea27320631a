// The Dispatch tab's tables and sentences. Rows are in the order of the summary's lists.
#pragma once

#include "core/query/dispatch/dispatch_summary.h"
#include "core/query/statistics/summary.h"
#include "ui/models/result_table.h"

#include <span>

namespace perfscope {

std::string dispatchFinding(const DispatchSelection& selection, const DispatchSummary& summary);
std::string dispatchCaveat(const DispatchSelection& selection, const DispatchSummary& summary);

ResultTable threadStealTable(const DispatchSelection& selection, const DispatchSummary& summary);
ResultTable vcpuTable(const DispatchSelection& selection, const DispatchSummary& summary);
ResultTable worstDispatchTable(const DispatchSelection& selection, const DispatchSummary& summary);
ResultTable reasonTable(ReasonKind kind, std::span<const ReasonTotals> reasons);
/// One summary for each of kDispatchIntervals.
ResultTable intervalTable(std::span<const Summary> summaries);

/// What a matrix or a chart shows of some totals.
struct DispatchMeasure {
    const char* title;
    Unit unit;
    std::uint64_t DispatchTotals::* amount;
};
inline constexpr std::array<DispatchMeasure, 3> kDispatchMeasures{
    {{"Entries", Unit::Count, &DispatchTotals::entries},
     {"Steal", Unit::Nanoseconds, &DispatchTotals::steal},
     {"Waiting", Unit::Nanoseconds, &DispatchTotals::waiting}}};

/// A row for each preempt reason; after its name, a column for each dispatch reason.
ResultTable reasonMatrix(const DispatchSummary& summary, const DispatchMeasure& measure);

/// The task of an entry in words, also where it is idle or unknown.
std::string stolenFromLabel(const TaskTable& tasks, std::optional<ThreadId> thread);

} // namespace perfscope
