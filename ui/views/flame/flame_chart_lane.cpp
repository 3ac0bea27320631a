// The lane of an expanded thread that shows its stacks in time order, outermost frame on top.
#include "core/query/calls/call_labels.h"
#include "core/query/calls/flame_chart.h"
#include "core/query/calls/sample_spans.h"
#include "ui/models/qt_text.h"
#include "ui/models/session.h"
#include "ui/views/common/theme.h"
#include "ui/views/timeline/lane.h"
#include "ui/views/timeline/lane_canvas.h"

#include <QHash>

#include <algorithm>

namespace perfscope {
namespace {

constexpr int kChartRowHeight = 15;
constexpr int kLowestCaptionedRow = 11;
constexpr int kLowestChartRow = 2;

/// How a chart fits the height of its lane.
struct ChartRows {
    ChartRows(const FlameChart& chart, int laneHeight) {
        // Frames that every stack shares say least, so they go first. The innermost stays.
        const int depth = static_cast<int>(chart.depthCount);
        const int spare = std::max(static_cast<int>(chart.commonDepth), 1) - 1;
        firstDepth = std::clamp(depth - laneHeight / kChartRowHeight, 0, spare);
        height = std::clamp(laneHeight / std::max(depth - firstDepth, 1), kLowestChartRow,
                            kChartRowHeight);
        cutOff = std::max(0, depth - firstDepth - laneHeight / height);
    }

    QRect rectOf(const ChartSlice& slice) const {
        return {slice.begin, (static_cast<int>(slice.depth) - firstDepth) * height,
                slice.end - slice.begin, height - (height > kLowestChartRow ? 1 : 0)};
    }

    int firstDepth = 0;
    int height = 0;
    int cutOff = 0;
};

/// What the picture leaves out; empty when it is complete.
QString chartCaveat(const FlameChart& chart, const ChartRows& rows) {
    QStringList parts;
    if (chart.shownCount < chart.sampleCount) {
        parts += QObject::tr("%1 of %2 shown: zoom in for all")
                     .arg(toQString(formatCount(chart.shownCount)),
                          toQString(formatCount(chart.sampleCount, "sample")));
    }
    if (rows.firstDepth > 0) {
        parts +=
            QObject::tr("%1 hidden").arg(toQString(formatCount(rows.firstDepth, "common frame")));
    }
    if (rows.cutOff > 0) {
        parts += QObject::tr("%1 cut off").arg(toQString(formatCount(rows.cutOff, "deeper frame")));
    }
    return parts.join(QStringLiteral("; "));
}

class FlameChartLane : public LaneProvider {
public:
    explicit FlameChartLane(const Trace& trace) {
        constexpr std::size_t kFewestRows = 4;
        constexpr std::size_t kMostRows = 16;
        rowCount_ =
            static_cast<int>(std::clamp(usualStackDepth(trace) + 2, kFewestRows, kMostRows));
    }

    int height(TrackKey track) const override {
        return track.kind == TrackKind::Thread ? rowCount_ * kChartRowHeight : 0;
    }

    void paint(const LaneContext& lane, LaneCanvas& canvas) const override {
        const FlameChart chart = chartOf(lane, canvas.edges());
        const ChartRows rows(chart, lane.height);
        const Trace& trace = *lane.profile.trace;
        const std::optional<FunctionKey>& current = lane.session.currentFunction();
        QFont font = canvas.painter().font();
        font.setPixelSize(std::max(rows.height, kLowestCaptionedRow) - 4);
        canvas.painter().setFont(font);

        QHash<std::size_t, QRgb> colors;
        for (const ChartSlice& slice : chart.slices) {
            const QRect box = rows.rectOf(slice);
            if (box.top() < 0 || box.top() >= lane.height) {
                continue;
            }
            const Function& function = lane.profile.names->functions[slice.function];
            QRgb& color = colors[indexOf(slice.function)];
            if (color == 0) {
                const bool isCurrent =
                    current && functionKey(lane.profile, slice.function) == *current;
                color = (isCurrent ? theme().match : theme().ofFunction(trace, function)).rgb();
            }
            const bool hasCaption =
                rows.height >= kLowestCaptionedRow && LaneCanvas::fitsLabel(box);
            canvas.slice(box, color,
                         hasCaption ? toQString(functionCaption(trace, function)) : QString());
        }
        paintCaveat(canvas, chartCaveat(chart, rows));
    }

    std::optional<LaneHit> hit(const LaneContext& lane, QPoint point) const override {
        const FlameChart chart = chartOf(lane, lane.scale.columnEdges());
        const ChartRows rows(chart, lane.height);
        const auto slice = std::ranges::find_if(chart.slices, [&](const ChartSlice& each) {
            return rows.rectOf(each).adjusted(0, 0, 0, 1).contains(point);
        });
        if (slice == chart.slices.end()) {
            return std::nullopt;
        }
        const FunctionKey key = functionKey(lane.profile, slice->function);
        LaneHit found{.title = toQString(functionCaption(
                          *lane.profile.trace, lane.profile.names->functions[slice->function])),
                      .rows = {{"Binary", key.binary.empty() ? "unknown" : key.binary}},
                      .sample = chart.sampleOfColumn[point.x()],
                      .range = slice->range,
                      .top = rows.rectOf(*slice).top(),
                      .height = rows.height,
                      .action = [key](Session& session) { session.setCurrentFunction(key); }};
        if (lane.profile.trace->hasTime) {
            found.rows.push_back(
                {"On the stack for", "about " + formatDuration(slice->range.duration())});
        }
        return found;
    }

private:
    static FlameChart chartOf(const LaneContext& lane, std::span<const Nanoseconds> edges) {
        return layOutFlameChart(lane.profile, lane.samples, edges,
                                lane.session.shape().foldInlines);
    }

    static void paintCaveat(LaneCanvas& canvas, const QString& text) {
        if (text.isEmpty()) {
            return;
        }
        QPainter& painter = canvas.painter();
        QFont font = painter.font();
        font.setPixelSize(kChartRowHeight - 4);
        painter.setFont(font);
        QRect place(0, 0, painter.fontMetrics().horizontalAdvance(text) + kChartRowHeight,
                    kChartRowHeight);
        place.moveBottomRight({canvas.width() - 1, canvas.height() - 1});
        painter.fillRect(place, theme().background);
        painter.setPen(theme().mutedText);
        painter.drawText(place, Qt::AlignCenter, text);
    }

    int rowCount_ = 0;
};

const Registration<LaneType> kFlameChartLane({
    .rank = 60,
    .title = "stacks",
    .needsExpansion = true,
    .make = [](const Trace& trace, const std::stop_token&) -> std::unique_ptr<LaneProvider> {
        return std::make_unique<FlameChartLane>(trace);
    },
});

} // namespace
} // namespace perfscope
