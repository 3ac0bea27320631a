// The count, total, extremes and exact percentiles of a list of values.
#pragma once

#include <cstdint>
#include <span>

namespace perfscope {

/// All zero for no values. A percentile is by nearest rank, so it is one of the values.
struct Summary {
    std::uint64_t count = 0;
    /// Stops at the largest number that it can hold.
    std::uint64_t total = 0;
    std::uint64_t min = 0;
    std::uint64_t p50 = 0;
    std::uint64_t p90 = 0;
    std::uint64_t p99 = 0;
    std::uint64_t max = 0;

    /// Rounded to the nearest integer.
    std::uint64_t mean() const;
    bool operator==(const Summary&) const = default;
};

/// Takes two passes over a long list, and neither sorts nor copies it.
Summary summarize(std::span<const std::uint64_t> values);

} // namespace perfscope
