// Totals of samples by the values of their fields.
#pragma once

#include "core/query/selection.h"

#include <vector>

namespace perfscope {

struct Group {
    EventId event{};
    /// One for each field grouped by. Codes with the same text are one group.
    std::vector<FieldValue> keys;
    std::uint64_t samples = 0;
    std::uint64_t period = 0;
    /// One for each summed field; absent when no sample of the group has it.
    std::vector<FieldValue> sums;
};

/// Ordered by event, then by falling period, then by key. Events are never added together.
std::vector<Group> groupSamples(const Profile& profile, const SampleSet& samples,
                                std::span<const Field> by, std::span<const Field> summed,
                                const std::stop_token& stop = {});

} // namespace perfscope
