#include "core/query/statistics/heat_grid.h"

#include <algorithm>

namespace perfscope {
namespace {

using WideTime = __uint128_t;

} // namespace

std::size_t HeatWindow::columnOf(Nanoseconds when) const {
    const Nanoseconds duration = std::max<Nanoseconds>(time.duration(), 1);
    const WideTime column = WideTime{when - time.begin} * columns / duration;
    return static_cast<std::size_t>(std::min<WideTime>(column, columns - 1));
}

std::size_t HeatWindow::rowOf(double position) const {
    const double row = (position - low) * static_cast<double>(rows) / (high - low);
    return row > 0 ? static_cast<std::size_t>(std::min(row, static_cast<double>(rows - 1))) : 0;
}

TimeRange HeatWindow::timeOfColumn(std::size_t column) const {
    const auto start = [this](std::size_t index) {
        return time.begin + static_cast<Nanoseconds>(
                                (WideTime{time.duration()} * index + columns - 1) / columns);
    };
    return {start(column), start(column + 1)};
}

HeatArea HeatWindow::cell(std::size_t column, std::size_t row) const {
    const auto start = [this](std::size_t index) {
        return low + (high - low) * static_cast<double>(index) / static_cast<double>(rows);
    };
    return {timeOfColumn(column), start(row), start(row + 1)};
}

void HeatGrid::merge(const HeatGrid& other) {
    std::ranges::transform(amounts, other.amounts, amounts.begin(), std::plus());
    points.append_range(other.points);
}

} // namespace perfscope
