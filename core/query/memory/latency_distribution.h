// How the latencies of some samples are distributed, level by level.
#pragma once

#include "core/query/selection.h"
#include "core/query/statistics/histogram.h"
#include "core/query/statistics/summary.h"

namespace perfscope {

struct LatencyDistribution {
    /// A series for each MemoryLevel.
    Histogram histogram;
    Summary summary;
    /// With or without a latency.
    std::uint64_t accesses = 0;
};

LatencyDistribution latencyDistribution(const Trace& trace, const SampleSet& samples,
                                        const std::stop_token& stop = {});

} // namespace perfscope
