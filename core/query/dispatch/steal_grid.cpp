#include "core/query/dispatch/steal_grid.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"

namespace perfscope {

namespace {

constexpr double kMiddleOfRow = 0.5;

std::vector<Nanoseconds> stealByColumn(const DispatchSelection& selection, CpuNumber cpu,
                                       std::span<const TimeRange> columns) {
    std::vector<Nanoseconds> amounts(columns.size());
    std::size_t first = 0;
    selection.forEachOf(cpu, [&](const DispatchEntry& entry, std::size_t /*position*/) {
        while (first < columns.size() && columns[first].end <= entry.time) {
            ++first;
        }
        const TimeRange steal = selection.log().stealOf(entry);
        for (std::size_t column = first;
             column < columns.size() && columns[column].begin < steal.end; ++column) {
            amounts[column] += steal.overlap(columns[column]);
        }
    });
    return amounts;
}

} // namespace

CpuNumber StealGrid::cpuOf(const HeatArea& cell) const {
    const HeatWindow& window = heat.window;
    return cpus[window.columnOf(cell.time.begin) * window.rows +
                window.rowOf((cell.low + cell.high) / 2)];
}

StealGrid stealGrid(const DispatchSelection& selection, const HeatWindow& window,
                    const std::stop_token& stop) {
    StealGrid grid{HeatGrid(window), std::vector<CpuNumber>(window.columns * window.rows)};
    if (window.time.duration() == 0) {
        return grid;
    }
    std::vector<TimeRange> columns(window.columns);
    for (std::size_t column = 0; column < columns.size(); ++column) {
        columns[column] = window.timeOfColumn(column);
    }
    std::vector<std::vector<CpuNumber>> cpusOfRow(window.rows);
    double position = kMiddleOfRow;
    for (const CpuNumber cpu : loggedCpus(selection.log())) {
        if (window.low <= position && position < window.high) {
            cpusOfRow[window.rowOf(position)].push_back(cpu);
        }
        ++position;
    }
    parallelFor(window.rows, [&](std::size_t row) {
        for (const CpuNumber cpu : cpusOfRow[row]) {
            throwIfStopped(stop);
            const std::vector<Nanoseconds> amounts = stealByColumn(selection, cpu, columns);
            for (std::size_t column = 0; column < amounts.size(); ++column) {
                if (amounts[column] > grid.heat.at(column, row)) {
                    grid.heat.at(column, row) = amounts[column];
                    grid.cpus[column * window.rows + row] = cpu;
                }
            }
        }
    });
    return grid;
}

} // namespace perfscope
