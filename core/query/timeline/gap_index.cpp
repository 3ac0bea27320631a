#include "core/query/timeline/gap_index.h"

#include "core/query/timeline/galloping_search.h"
#include "core/query/timeline/track_index.h"

#include <algorithm>

namespace perfscope {

namespace {

void appendGap(std::vector<Gap>& gaps, const Gap& gap) {
    if (gaps.empty() || gaps.back().range.end <= gap.range.begin) {
        gaps.push_back(gap);
        return;
    }
    gaps.back().range.end = std::max(gaps.back().range.end, gap.range.end);
    gaps.back().lostRecords += gap.lostRecords;
}

} // namespace

GapIndex::GapIndex(const Trace& trace) {
    for (Gap gap : trace.gaps) {
        if (gap.range.begin == kNoTime) {
            continue;
        }
        gap.range.end = std::max(gap.range.end, gap.range.begin + 1);
        appendGap(all_[indexOf(gap.kind)], gap);
        for (const TrackKey track : tracksOf(trace.tasks, gap.cpu, gap.task)) {
            appendGap(byTrack_[track][indexOf(gap.kind)], gap);
        }
    }
}

std::span<const Gap> GapIndex::of(TrackKey track, GapKind kind) const {
    const auto found = byTrack_.find(track);
    return found == byTrack_.end() ? std::span<const Gap>() : found->second[indexOf(kind)];
}

std::span<const Gap> gapsWithin(std::span<const Gap> gaps, TimeRange range) {
    const auto begin = std::ranges::partition_point(
        gaps, [&](const Gap& gap) { return gap.range.end <= range.begin; });
    const auto end = std::partition_point(
        begin, gaps.end(), [&](const Gap& gap) { return gap.range.begin < range.end; });
    return {begin, end};
}

std::vector<std::pair<int, int>> gapColumns(std::span<const Gap> gaps,
                                            std::span<const Nanoseconds> edges) {
    gaps = gapsWithin(gaps, {edges.front(), edges.back()});
    std::vector<std::pair<int, int>> runs;
    std::size_t next = 0;
    for (int column = 0; column + 1 < std::ssize(edges) && next < gaps.size(); ++column) {
        next = gallopPast(next, gaps.size(),
                          [&](std::size_t gap) { return gaps[gap].range.end <= edges[column]; });
        if (next == gaps.size() || gaps[next].range.begin >= edges[column + 1]) {
            continue;
        }
        if (runs.empty() || runs.back().second != column) {
            runs.emplace_back(column, column);
        }
        ++runs.back().second;
    }
    return runs;
}

} // namespace perfscope
