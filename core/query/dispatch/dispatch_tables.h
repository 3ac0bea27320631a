// Who lost time to the hypervisor, when and why. All of these are about the entries that begin in
// the selection's range and pass its filter, whatever its event, and have the most steal first.
#pragma once

#include "core/decoders/dtl/dispatch_reasons.h"
#include "core/query/colors/tint.h"
#include "core/query/statistics/distribution.h"

namespace perfscope {

ResultTable stealByTask(const Scope& scope, const std::stop_token& stop = {});
ResultTable stealByVcpu(const Scope& scope, const std::stop_token& stop = {});
ResultTable stealByReason(const Scope& scope, ReasonKind kind, const std::stop_token& stop = {});
/// The 100 longest steals.
ResultTable worstDispatches(const Scope& scope, const std::stop_token& stop = {});

/// What a matrix can show.
inline constexpr std::array<std::string_view, 3> kMatrixMeasures{"entries", "steal", "waiting"};
/// A row for each preempt reason; after its name, a column for each dispatch reason.
ResultTable reasonMatrix(const Scope& scope, std::size_t measure, const std::stop_token& stop = {});

/// One for each of kDispatchIntervals.
std::vector<Distribution> intervalLengths(const Scope& scope, const std::stop_token& stop = {});
ResultTable intervalTable(const Trace& trace, std::span<const Distribution> lengths);

RowSource dispatchesBy(const Scope& scope, std::vector<Field> by, const std::stop_token& stop);
/// The task of an entry in words, also where it is idle or unknown.
std::string stolenFromLabel(const TaskTable& tasks, std::optional<ThreadId> thread);
/// The same in the hypervisor lane and in every table and chart.
Tint tintOfReason(ReasonKind kind, ReasonCode reason);

} // namespace perfscope
