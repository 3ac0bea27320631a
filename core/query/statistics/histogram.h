// Counts of values by the bins of the logarithmic scale, in one or more series.
#pragma once

#include "core/query/statistics/log_scale.h"

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace perfscope {

struct Histogram {
    using Bins = std::array<std::uint64_t, kLogBinCount>;

    explicit Histogram(std::size_t seriesCount = 1) : series(seriesCount, Bins{}) {}

    std::vector<Bins> series;

    void add(std::uint64_t value, std::size_t seriesIndex = 0, std::uint64_t count = 1) {
        series[seriesIndex][logBinOf(value)] += count;
    }
    /// `other` has as many series.
    void merge(const Histogram& other);

    std::uint64_t countInBin(std::size_t bin) const;
    std::uint64_t countInSeries(std::size_t seriesIndex) const;
    std::uint64_t count() const;
    /// The first and last bins that hold anything.
    std::optional<ValueRange> usedBins() const;
};

} // namespace perfscope
