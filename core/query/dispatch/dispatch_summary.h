// The dispatch log of a selection in a sentence.
#pragma once

#include "core/query/dispatch/dispatch_selection.h"
#include "core/query/scope.h"

namespace perfscope {

struct DispatchSummary {
    /// Which vCPU suffered, when, why, and which tasks.
    std::string finding;
    /// What the numbers leave out; may be empty.
    std::string caveat;
    std::optional<CpuNumber> victim;
};

DispatchSummary summarizeDispatches(const Scope& scope, const std::stop_token& stop = {});

/// The shortest stretch that holds this share of a vCPU's steal. Absent when it has none.
std::optional<TimeRange> densestSteal(const DispatchSelection& selection, CpuNumber cpu,
                                      double share);

} // namespace perfscope
