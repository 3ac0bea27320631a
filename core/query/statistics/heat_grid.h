// Amounts in a grid of time against position: what a heat map draws.
#pragma once

#include "core/base/ids.h"

#include <cstdint>
#include <vector>

namespace perfscope {

/// A position is whatever the vertical axis counts: a row number, or a logPosition.
struct HeatArea {
    TimeRange time;
    /// The positions [low, high).
    double low = 0;
    double high = 1;

    bool operator==(const HeatArea&) const = default;
};

/// An area divided evenly into cells. Row 0 is at `low`.
struct HeatWindow : HeatArea {
    std::size_t columns = 1;
    std::size_t rows = 1;

    /// For a time or a position inside the area.
    std::size_t columnOf(Nanoseconds when) const;
    std::size_t rowOf(double position) const;
    /// Holds exactly the times that `columnOf` gives this column.
    TimeRange timeOfColumn(std::size_t column) const;
    HeatArea cell(std::size_t column, std::size_t row) const;

    bool operator==(const HeatWindow&) const = default;
};

struct HeatPoint {
    Nanoseconds time = 0;
    double position = 0;
    /// For its maker to recognise it by, such as a SampleIndex.
    std::uint64_t id = 0;
};

struct HeatGrid {
    HeatGrid() = default;
    explicit HeatGrid(const HeatWindow& cells)
        : window(cells), amounts(cells.columns * cells.rows) {}

    HeatWindow window;
    /// Column by column. A cell of 0 is drawn empty.
    std::vector<std::uint64_t> amounts;
    /// When there are any, they are drawn in place of the cells.
    std::vector<HeatPoint> points;

    /// Adds the amounts and points of another with the same window.
    void merge(const HeatGrid& other);

    std::uint64_t& at(std::size_t column, std::size_t row) {
        return amounts[column * window.rows + row];
    }
    std::uint64_t at(std::size_t column, std::size_t row) const {
        return amounts[column * window.rows + row];
    }
};

} // namespace perfscope
