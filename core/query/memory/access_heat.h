// Counts of accesses by time and by latency or address. Few enough become single points.
#pragma once

#include "core/query/memory/address_axis.h"
#include "core/query/statistics/heat_grid.h"

namespace perfscope {

/// With no more samples than this in the window, each is also a point whose id is its index.
inline constexpr std::size_t kMostHeatPoints = 1000;

/// Positions are those of logPosition.
HeatGrid latencyHeat(const Trace& trace, const RowSet& samples, const HeatWindow& window,
                     const std::stop_token& stop = {});

/// `axis` was made from the same samples.
HeatGrid addressHeat(const Trace& trace, const RowSet& samples, const AddressAxis& axis,
                     const HeatWindow& window, const std::stop_token& stop = {});

} // namespace perfscope
