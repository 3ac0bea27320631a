#include "core/query/memory/access_heat.h"

#include "core/base/parallel.h"
#include "core/query/memory/memory_selection.h"
#include "core/query/timeline/galloping_search.h"

#include <algorithm>
#include <numeric>

namespace perfscope {
namespace {

constexpr double kOffTheAxis = -1;

/// The first position in the set at or after `time`.
std::size_t firstPositionFrom(const Trace& trace, const RowSet& samples, Nanoseconds time) {
    const SampleIndex wanted = trace.samples.lowerBound(time);
    return gallopPast(0, samples.size(),
                      [&](std::size_t position) { return samples[position] < wanted; });
}

/// Samples are in time order, so each column is a run of them and no time needs reading.
template <typename PositionOf>
HeatGrid countInCells(const Trace& trace, const RowSet& samples, const HeatWindow& window,
                      const std::stop_token& stop, PositionOf positionOf) {
    const auto forEachIn = [&](TimeRange time, auto visit) {
        const double low = window.low;
        const double high = window.high;
        std::vector<RowIndex> scratch;
        const RowSet::Block block =
            samples.slice(firstPositionFrom(trace, samples, time.begin),
                          firstPositionFrom(trace, samples, time.end), scratch);
        // Apart from the counting, the lookups of many samples can wait for memory at once.
        std::vector<double> positions(block.size());
        std::ranges::transform(block, positions.begin(), positionOf);
        for (std::size_t index = 0; index < block.size(); ++index) {
            if (positions[index] >= low && positions[index] < high) {
                visit(block[index], positions[index]);
            }
        }
    };
    HeatGrid grid(window);
    const double rowsEach = static_cast<double>(window.rows) / (window.high - window.low);
    const auto lastRow = static_cast<std::int64_t>(window.rows - 1);
    parallelFor(window.columns, [&](std::size_t column) {
        throwIfStopped(stop);
        std::uint64_t* const counts = &grid.at(column, 0);
        forEachIn(window.timeOfColumn(column), [=, low = window.low](SampleIndex, double position) {
            ++counts[std::min(static_cast<std::int64_t>((position - low) * rowsEach), lastRow)];
        });
    });
    if (std::reduce(grid.amounts.begin(), grid.amounts.end()) <= kMostHeatPoints) {
        for (std::size_t column = 0; column < window.columns; ++column) {
            forEachIn(window.timeOfColumn(column), [&](SampleIndex sample, double position) {
                grid.points.push_back({trace.samples.time[sample], position, sample});
            });
        }
    }
    return grid;
}

} // namespace

HeatGrid latencyHeat(const Trace& trace, const RowSet& samples, const HeatWindow& window,
                     const std::stop_token& stop) {
    constexpr std::uint32_t kUsualLatencies = 4096;
    std::vector<double> usual(kUsualLatencies, kOffTheAxis);
    for (std::uint32_t latency = 1; latency < kUsualLatencies; ++latency) {
        usual[latency] = logPosition(latency);
    }
    const std::uint32_t* const latencies = memoryTableOf(trace).latency.data();
    return countInCells(trace, samples, window, stop, [&](SampleIndex sample) {
        const std::uint32_t latency = latencies[sample];
        return latency < kUsualLatencies ? usual[latency] : logPosition(latency);
    });
}

HeatGrid addressHeat(const Trace& trace, const RowSet& samples, const AddressAxis& axis,
                     const HeatWindow& window, const std::stop_token& stop) {
    const MemoryTable& table = memoryTableOf(trace);
    return countInCells(trace, samples, window, stop, [&](SampleIndex sample) {
        const PageId page = table.page[sample];
        return page == kNoPage ? kOffTheAxis : axis.positionOf(page, table.offsetInPage[sample]);
    });
}

} // namespace perfscope
