#include "core/query/calls/flame_chart.h"

#include "core/query/calls/sample_spans.h"
#include "core/query/calls/stack_functions.h"
#include "core/query/timeline/galloping_search.h"

#include <algorithm>

namespace perfscope {
namespace {

/// Joins the frames that neighbouring columns have in common.
class SliceJoiner {
public:
    explicit SliceJoiner(FlameChart& chart) : chart_(chart) {}

    /// `functions` are root first, and empty for a column without a sample.
    void add(int column, std::span<const FunctionId> functions, TimeRange range) {
        std::size_t kept = 0;
        while (kept < open_.size() && kept < functions.size() &&
               chart_.slices[open_[kept]].function == functions[kept]) {
            ++kept;
        }
        open_.resize(kept);
        for (auto depth = static_cast<std::uint32_t>(kept); depth < functions.size(); ++depth) {
            open_.push_back(chart_.slices.size());
            chart_.slices.push_back({functions[depth], depth, column, column, range});
        }
        for (const std::size_t index : open_) {
            chart_.slices[index].end = column + 1;
            chart_.slices[index].range.end = range.end;
        }
        noteDepth(functions);
    }

private:
    void noteDepth(std::span<const FunctionId> functions) {
        if (functions.empty()) {
            return;
        }
        if (chart_.depthCount == 0) {
            common_.assign(functions.begin(), functions.end());
        }
        common_.erase(std::ranges::mismatch(common_, functions).in1, common_.end());
        chart_.commonDepth = static_cast<std::uint32_t>(common_.size());
        chart_.depthCount =
            std::max(chart_.depthCount, static_cast<std::uint32_t>(functions.size()));
    }

    FlameChart& chart_;
    std::vector<std::size_t> open_;
    std::vector<FunctionId> common_;
};

} // namespace

FlameChart layOutFlameChart(const Profile& profile, std::span<const SampleIndex> samples,
                            std::span<const Nanoseconds> edges, bool foldInlines) {
    FlameChart chart;
    if (edges.empty()) {
        return chart;
    }
    const SampleSpans spans(*profile.trace, samples);
    const auto firstFrom = [&](std::size_t from, Nanoseconds time) {
        return gallopPast(from, samples.size(),
                          [&](std::size_t position) { return spans.timeAt(position) < time; });
    };
    SliceJoiner joiner(chart);
    std::vector<FunctionId> functions;
    std::optional<SampleIndex> previous;
    std::size_t begin = firstFrom(0, edges.front());
    for (int column = 0; column + 1 < std::ssize(edges); ++column) {
        const std::size_t end = firstFrom(begin, edges[column + 1]);
        std::optional<std::size_t> shown;
        if (begin < end) {
            shown = begin + (end - begin) / 2;
            chart.sampleCount += end - begin;
            ++chart.shownCount;
        } else if (begin > 0 && spans.rangeAt(begin - 1).end > edges[column]) {
            shown = begin - 1;
        }
        const auto sample = shown ? std::optional(samples[*shown]) : std::nullopt;
        if (sample != previous) {
            functions.clear();
            forEachFunctionOf(profile, sample ? profile.trace->samples.stack[*sample] : kEmptyStack,
                              foldInlines,
                              [&](FunctionId function) { functions.push_back(function); });
            std::ranges::reverse(functions);
        }
        joiner.add(column, functions, shown ? spans.rangeAt(*shown) : TimeRange{});
        chart.sampleOfColumn.push_back(sample);
        previous = sample;
        begin = end;
    }
    return chart;
}

} // namespace perfscope
