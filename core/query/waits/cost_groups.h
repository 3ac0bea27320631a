// Totals of a weighting's costs by thread or by code, for costs that no sample stands for.
#pragma once

#include "core/query/weighting.h"

namespace perfscope {

struct CostGroup {
    /// One for each field grouped by.
    std::vector<FieldValue> keys;
    std::uint64_t running = 0;
    std::uint64_t waiting = 0;

    std::uint64_t total() const { return running + waiting; }
};

/// The costs are split by task. The largest group comes first. Throws UsageError for a field that
/// takes more than a task and a stack.
std::vector<CostGroup> groupCosts(const Profile& profile, const Costs& costs,
                                  std::span<const Field> by);

} // namespace perfscope
