// Steal by vCPU and time, for a heat map.
#pragma once

#include "core/query/dispatch/dispatch_selection.h"
#include "core/query/statistics/heat_grid.h"

namespace perfscope {

struct StealGrid {
    /// Nanoseconds. A row that spans several vCPUs has the most that one of them lost, so that
    /// one victim among a thousand does not vanish in their mean.
    HeatGrid heat;
    /// For each cell, in the same order: that vCPU.
    std::vector<CpuNumber> cpus;

    CpuNumber cpuOf(const HeatArea& cell) const;
};

/// Position n is the nth of loggedCpus. A steal is divided among the columns that it lasts through.
StealGrid stealGrid(const DispatchSelection& selection, const HeatWindow& window,
                    const std::stop_token& stop = {});

} // namespace perfscope
