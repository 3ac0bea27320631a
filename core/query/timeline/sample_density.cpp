#include "core/query/timeline/sample_density.h"

#include "core/query/timeline/galloping_search.h"

#include <algorithm>
#include <cmath>

namespace perfscope {

std::vector<SampleIndex> sampleEdges(const SampleTable& table, std::span<const Nanoseconds> edges) {
    std::vector<SampleIndex> found;
    found.reserve(edges.size());
    std::size_t sample = 0;
    for (const Nanoseconds edge : edges) {
        sample = gallopPast(sample, table.size(),
                            [&](std::size_t candidate) { return table.time[candidate] < edge; });
        found.push_back(static_cast<SampleIndex>(sample));
    }
    return found;
}

std::size_t smoothingRadius(double density) {
    constexpr double kSamplesToAverage = 10;
    constexpr double kWidestRadius = 16;
    return static_cast<std::size_t>(density * kWidestRadius <= kSamplesToAverage
                                        ? kWidestRadius
                                        : std::round(kSamplesToAverage / density));
}

SampleColumns::SampleColumns(std::span<const SampleIndex> samples,
                             std::span<const SampleIndex> edges)
    : samples_(samples), positions_(edges.size()) {
    std::size_t position = 0;
    std::size_t lastCount = 0;
    for (std::size_t column = 0; column < edges.size(); ++column) {
        const auto isBefore = [&](std::size_t candidate) {
            return samples[candidate] < edges[column];
        };
        // Most columns hold about as many as the last, so starting there saves cache misses.
        const std::size_t guess = position + lastCount - lastCount / 8;
        const std::size_t from = guess < samples.size() && isBefore(guess) ? guess : position;
        const std::size_t next = gallopPast(from, samples.size(), isBefore);
        lastCount = column == 0 ? 0 : next - position;
        position = next;
        positions_[column] = static_cast<std::uint32_t>(position);
    }
}

std::size_t SampleColumns::peak(std::size_t width) const {
    width = std::min(width, size());
    std::uint32_t most = 0;
    for (std::size_t column = 0; column + width <= size(); ++column) {
        most = std::max(most, positions_[column + width] - positions_[column]);
    }
    return most;
}

std::vector<float> SampleColumns::rates(std::size_t radius) const {
    // Two box filters make a triangle. Both are cut off at the ends, and divide by what is left.
    const auto boxAround = [this](std::size_t column, std::size_t before, std::size_t after) {
        return std::pair(column - std::min(column, before), std::min(column + after + 1, size()));
    };
    const std::size_t half = radius / 2;
    std::vector<double> sums(size() + 1);
    for (std::size_t column = 0; column < size(); ++column) {
        const auto [begin, end] = boxAround(column, half, radius - half);
        sums[column + 1] = sums[column] + static_cast<double>(positions_[end] - positions_[begin]) /
                                              static_cast<double>(end - begin);
    }
    std::vector<float> result(size());
    for (std::size_t column = 0; column < size(); ++column) {
        const auto [begin, end] = boxAround(column, radius - half, half);
        result[column] =
            static_cast<float>((sums[end] - sums[begin]) / static_cast<double>(end - begin));
    }
    return result;
}

std::vector<float> SampleColumns::burstRates(std::size_t radius, std::size_t reach) const {
    std::vector<std::uint32_t> activeBefore(positions_.size());
    for (std::size_t end = 1; end < positions_.size(); ++end) {
        const bool isActive = positions_[end] > positions_[end - std::min(end, reach)];
        activeBefore[end] = activeBefore[end - 1] + (isActive ? 1 : 0);
    }
    const SampleColumns active(std::move(activeBefore));
    std::vector<float> result = rates(radius);
    if (radius > 0) {
        const std::vector<float> shares = active.rates(radius);
        for (std::size_t column = 0; column < size(); ++column) {
            result[column] = active.count(column) > 0 ? result[column] / shares[column] : 0;
        }
    }
    return result;
}

} // namespace perfscope
