#include "ui/views/offcpu/span_painting.h"

#include "core/query/waits/wait_description.h"
#include "ui/views/common/theme.h"

#include <QLineF>
#include <QPolygonF>

namespace perfscope {
namespace {

/// A saw-toothed edge, as of torn paper. `inward` is 1 at a left end and -1 at a right one.
void paintTornEdge(LaneCanvas& canvas, int x, int inward) {
    constexpr int kToothDepth = 3;
    const QRgb background = theme().background.rgb();
    for (int y = 0; y < canvas.height(); ++y) {
        const int depth = 1 + std::abs(y % (2 * kToothDepth) - kToothDepth);
        canvas.fill(inward > 0 ? x : x - depth, y, depth, 1, background);
    }
}

} // namespace

void paintDoubts(LaneCanvas& canvas, const TimeScale& scale, TimeRange range, SpanDoubts doubts) {
    constexpr int kNarrowestTorn = 10;
    const QRect box = canvas.boxOf(range);
    if (doubts.lost) {
        canvas.hatch(box, theme().bad.rgb());
    } else if (box.width() >= kNarrowestTorn) {
        if (doubts.openBegin && range.begin >= scale.window.begin) {
            paintTornEdge(canvas, box.left(), 1);
        }
        if (doubts.openEnd && range.end <= scale.window.end) {
            paintTornEdge(canvas, box.left() + box.width(), -1);
        }
    }
}

std::vector<DetailRow> spanRows(TimeRange range, SpanDoubts doubts) {
    std::vector<DetailRow> rows{{"For", describeLength(range.duration(), doubts), {}},
                                {"From", formatTimestamp(range.begin) + " s", {}}};
    if (const std::string_view doubt = describeDoubts(doubts); !doubt.empty()) {
        rows.push_back({"Note", std::string(doubt), {}});
    }
    return rows;
}

void paintArrow(QPainter& painter, QPointF from, QPointF to, const QColor& color) {
    constexpr double kHeadLength = 8;
    constexpr double kHeadAngle = 25;
    constexpr double kLineWidth = 1.6;
    constexpr double kDotRadius = 2.5;
    QLineF side(to, from);
    side.setLength(kHeadLength);
    QLineF otherSide = side;
    side.setAngle(side.angle() + kHeadAngle);
    otherSide.setAngle(otherSide.angle() - kHeadAngle);

    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(color, kLineWidth));
    painter.setBrush(color);
    painter.drawLine(from, to);
    painter.drawEllipse(from, kDotRadius, kDotRadius);
    painter.drawPolygon(QPolygonF({to, side.p2(), otherSide.p2()}));
    painter.restore();
}

} // namespace perfscope
