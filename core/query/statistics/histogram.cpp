#include "core/query/statistics/histogram.h"

#include "core/base/parallel.h"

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

Histogram logHistogram(std::span<const std::uint64_t> values,
                       std::span<const std::uint8_t> seriesOf, std::size_t seriesCount) {
    constexpr std::size_t kValuesPerTask = 1 << 17;
    std::vector<Histogram> parts(workerCount(), Histogram(seriesCount));
    parallelBlocks(values.size(), kValuesPerTask, [&](std::size_t begin, std::size_t end) {
        Histogram& part = parts[workerIndex()];
        for (std::size_t index = begin; index < end; ++index) {
            part.add(values[index], seriesOf.empty() ? 0 : seriesOf[index]);
        }
    });
    Histogram whole(seriesCount);
    for (const Histogram& part : parts) {
        whole.merge(part);
    }
    return whole;
}

} // namespace perfscope
