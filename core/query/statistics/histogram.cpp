#include "core/query/statistics/histogram.h"

#include <numeric>

namespace perfscope {

void Histogram::merge(const Histogram& other) {
    for (std::size_t index = 0; index < series.size(); ++index) {
        for (std::size_t bin = 0; bin < kLogBinCount; ++bin) {
            series[index][bin] += other.series[index][bin];
        }
    }
}

std::uint64_t Histogram::countInBin(std::size_t bin) const {
    std::uint64_t total = 0;
    for (const Bins& bins : series) {
        total += bins[bin];
    }
    return total;
}

std::uint64_t Histogram::countInSeries(std::size_t seriesIndex) const {
    return std::reduce(series[seriesIndex].begin(), series[seriesIndex].end());
}

std::uint64_t Histogram::count() const {
    std::uint64_t total = 0;
    for (std::size_t index = 0; index < series.size(); ++index) {
        total += countInSeries(index);
    }
    return total;
}

std::optional<ValueRange> Histogram::usedBins() const {
    std::optional<ValueRange> used;
    for (std::size_t bin = 0; bin < kLogBinCount; ++bin) {
        if (countInBin(bin) != 0) {
            used = ValueRange{used ? used->low : bin, bin};
        }
    }
    return used;
}

} // namespace perfscope
