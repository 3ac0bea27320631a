// Aborted hardware transactions by cause and abort code.
#pragma once

#include "core/query/selection.h"

namespace perfscope {

struct AbortGroup {
    std::string cause;
    std::optional<std::uint32_t> code;
    std::string filter;
    std::uint64_t samples = 0;
    std::uint64_t retryable = 0;
    /// Over the samples whose weight is the transaction's length; absent without any.
    std::optional<std::uint64_t> meanCycles;
    /// The function with the most of them, and its first sample.
    std::string mainFunction;
    SampleIndex example = 0;
};

/// The most frequent first.
std::vector<AbortGroup> groupAborts(const Profile& profile, const SampleSet& samples,
                                    const std::stop_token& stop = {});

} // namespace perfscope
