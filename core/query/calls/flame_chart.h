// One thread's stacks in time order, at a cost that depends on the pixels and not on the samples.
#pragma once

#include "core/store/trace.h"

#include <optional>
#include <span>
#include <vector>

namespace perfscope {

/// A function that stayed on the stack through consecutive samples.
struct ChartSlice {
    FunctionId function{};
    std::uint32_t depth = 0;
    /// The columns [begin, end).
    int begin = 0;
    int end = 0;
    /// From its first sample to the end of its last, as far as the columns show it.
    TimeRange range;
};

struct FlameChart {
    std::vector<ChartSlice> slices;
    /// The sample that each column shows.
    std::vector<std::optional<SampleIndex>> sampleOfColumn;
    std::uint32_t depthCount = 0;
    /// The outer frames that all its stacks have in common.
    std::uint32_t commonDepth = 0;
    /// The samples in its time, and how many of them got a column.
    std::size_t sampleCount = 0;
    std::size_t shownCount = 0;
};

/// `samples` are in time order, and column n covers [edges[n], edges[n + 1]).
FlameChart layOutFlameChart(const Profile& profile, std::span<const SampleIndex> samples,
                            std::span<const Nanoseconds> edges, bool foldInlines);

} // namespace perfscope
