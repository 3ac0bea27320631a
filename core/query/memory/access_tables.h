// Counts and latencies of the selection's accesses. An event without any stands for all events.
#pragma once

#include "core/decoders/memory/data_source.h"
#include "core/query/statistics/distribution.h"

namespace perfscope {

struct AccessGrouping {
    /// As --of takes it.
    std::string_view name;
    const char* title;
    const char* field;
    /// Groups the samples that lack the field; may be empty.
    const char* fallback = "";
    const char* prefix = "";
};

/// Those for which the trace has the data.
std::vector<AccessGrouping> accessGroupings(const Trace& trace);

/// By falling total latency, and then by falling count. A row leads to its slowest sample.
ResultTable groupAccesses(const Scope& scope, const AccessGrouping& grouping,
                          const std::stop_token& stop = {});

/// Aborted hardware transactions by cause and abort code, the most frequent first.
ResultTable groupAborts(const Scope& scope, const std::stop_token& stop = {});

struct LatencyDistribution : Distribution {
    /// With or without a latency.
    std::uint64_t accesses = 0;
};

/// With a series for each MemoryLevel.
LatencyDistribution latencyDistribution(const Scope& scope, const std::stop_token& stop = {});

Tint tintOfLevel(MemoryLevel level);

} // namespace perfscope
