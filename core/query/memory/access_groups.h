// Counts and latencies of accesses by level, function, variable, page or NUMA node.
#pragma once

#include "core/query/selection.h"
#include "core/query/statistics/summary.h"

namespace perfscope {

enum class AccessGrouping { Level, Function, Variable, Page, MemoryNode, CpuNode };

struct AccessGroup {
    std::string label;
    /// Matches the group's samples.
    std::string filter;
    std::uint64_t samples = 0;
    /// Of those samples that have one.
    Summary latency;
    /// The first of its slowest samples.
    SampleIndex slowest = 0;
};

struct AccessGroups {
    static constexpr std::size_t kMostListed = 1000;

    /// By falling total latency, and then by falling count.
    std::vector<AccessGroup> listed;
    /// These count the groups that are not listed too.
    std::size_t groupCount = 0;
    std::uint64_t samples = 0;
    std::uint64_t totalLatency = 0;
};

/// Whether the trace has what the grouping needs.
bool canGroupBy(const Trace& trace, AccessGrouping grouping);

AccessGroups groupAccesses(const Profile& profile, const SampleSet& samples,
                           AccessGrouping grouping, const std::stop_token& stop = {});

} // namespace perfscope
