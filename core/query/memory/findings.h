// What stands out among some accesses, in a sentence each.
#pragma once

#include "core/query/memory/contention.h"
#include "core/query/scope.h"

namespace perfscope {

struct Finding {
    std::string text;
    /// Matches the samples that it is about.
    std::string filter;
};

/// The most contended cache line, unless it has only a few contended loads.
std::optional<Finding> contentionFinding(const Profile& profile, const Contention& contention);

/// The memory of other NUMA nodes, when it takes a twentieth of the latency or more.
std::optional<Finding> remoteMemoryFinding(const Scope& scope, const std::stop_token& stop = {});

} // namespace perfscope
