// How many of a track's samples lie under each column of pixels.
#pragma once

#include "core/store/sample_table.h"

#include <span>
#include <vector>

namespace perfscope {

/// The first sample at or after each time. Found once a frame, these spare every track the
/// random reads of the time column.
std::vector<SampleIndex> sampleEdges(const SampleTable& table, std::span<const Nanoseconds> edges);

/// A radius for SampleColumns::rates that suits this many samples a column.
std::size_t smoothingRadius(double density);

/// A list of samples, cut at the edges of columns.
class SampleColumns {
public:
    /// Only counts: how many samples lie before each edge.
    explicit SampleColumns(std::vector<std::uint32_t> positions)
        : positions_(std::move(positions)) {}
    SampleColumns(std::span<const SampleIndex> samples, std::span<const SampleIndex> edges);

    bool empty() const { return total() == 0; }
    std::size_t size() const { return positions_.size() - 1; }
    std::size_t total() const { return positions_.back() - positions_.front(); }
    std::size_t count(std::size_t column) const {
        return positions_[column + 1] - positions_[column];
    }
    /// The median sample of a column that has some.
    SampleIndex middle(std::size_t column) const {
        return samples_[positions_[column] + count(column) / 2];
    }
    /// Each column's median sample's value in a column of the sample table.
    template <typename T>
    std::vector<T> middleValues(const Column<T>& values, T whenEmpty) const {
        std::vector<T> found(size(), whenEmpty);
        for (std::size_t column = 0; column < found.size(); ++column) {
            if (count(column) > 0) {
                found[column] = values[middle(column)];
            }
        }
        return found;
    }
    /// The most samples in `width` columns that follow each other.
    std::size_t peak(std::size_t width) const;

    /// Samples a column, averaged with triangular weights over `radius` columns on each side.
    /// Plain counts of a few samples a column would ripple against the sampling interval.
    std::vector<float> rates(std::size_t radius) const;
    /// The same over only the columns with a sample less than `reach` columns back, so that the
    /// silence around a burst does not round it off. 0 for the other columns.
    std::vector<float> burstRates(std::size_t radius, std::size_t reach) const;

private:
    std::span<const SampleIndex> samples_;
    std::vector<std::uint32_t> positions_;
};

} // namespace perfscope
