// What the lanes of thread states and of tasks share: finding wide spans, open ends, arrows.
#pragma once

#include "core/decoders/scheduling/schedule.h"
#include "ui/views/timeline/lane.h"
#include "ui/views/timeline/lane_canvas.h"

namespace perfscope {

/// Calls `visit(index)` for each visible span that is a few pixels wide, in steps of pixels.
template <typename Index, typename Visit>
void forEachWideSpan(const Index& index, const LaneCanvas& canvas, Visit visit) {
    constexpr std::size_t kNarrowest = 3;
    const std::span<const Nanoseconds> edges = canvas.edges();
    const Nanoseconds shortest = (edges.back() - edges.front()) / edges.size() * kNarrowest;
    std::size_t position = 0;
    for (std::size_t column = 0; column + 1 < edges.size(); ++column) {
        position = index.firstEndingAfter(edges[column], position);
        if (position == index.size()) {
            return;
        }
        const TimeRange range = index[position].range;
        if (range.begin <= edges[column] && range.duration() >= shortest) {
            visit(position++);
        }
    }
}

/// Hatches a span in which records were lost, and notches each end that was not recorded.
void paintDoubts(LaneCanvas& canvas, const TimeScale& scale, TimeRange range, SpanDoubts doubts);

/// The rows of a tooltip for a span that is not a wait.
std::vector<DetailRow> spanRows(TimeRange range, SpanDoubts doubts);

void paintArrow(QPainter& painter, QPointF from, QPointF to, const QColor& color);

} // namespace perfscope
