#include "ui/views/timeline/track_painter.h"

#include "core/base/units.h"
#include "ui/models/qt_text.h"
#include "ui/views/common/theme.h"
#include "ui/views/timeline/lane_canvas.h"

#include <QBrush>
#include <QFontMetrics>
#include <QPainterPath>
#include <QPen>
#include <QPolygonF>
#include <QRectF>

namespace perfscope {

namespace {

constexpr int kHeaderMargin = 6;
constexpr int kChevronRoom = 14;

constexpr int kNameHeight = 22;
constexpr int kColorTabWidth = 3;

/// The steps shrink, so that a long line of ancestors leaves room for the name.
int indentOf(std::size_t depth) {
    constexpr std::array kIndents{0, 12, 22, 30, 37, 43, 48, 52, 56, 59};
    return kIndents[std::min(depth, kIndents.size() - 1)];
}

void paintChevron(QPainter& painter, QPointF centre, bool isOpen) {
    constexpr double kArm = 3.5;
    constexpr double kStroke = 1.4;
    const QPointF along = isOpen ? QPointF(0, kArm / 2) : QPointF(kArm / 2, 0);
    const QPointF across = isOpen ? QPointF(kArm, 0) : QPointF(0, kArm);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme().mutedText, kStroke, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(
        QPolygonF({centre - along - across, centre + along, centre - along + across}));
    painter.restore();
}

class FramePainter {
public:
    FramePainter(QImage& frame, const QFont& font, TrackScene& scene, const TrackGeometry& geometry,
                 const TimeScale& scale, std::span<const Nanoseconds> gridTimes)
        : frame_(frame),
          painter_(&frame),
          font_(font),
          smallFont_(smallFont(font)),
          scene_(scene),
          geometry_(geometry),
          scale_(scale),
          gridTimes_(gridTimes),
          edges_(scale.columnEdges()) {}

    void paint() {
        const std::vector<std::size_t> rows = geometry_.visibleRows();
        std::vector<TrackKey> tracks;
        for (const std::size_t row : rows) {
            if (!scene_.rows()[row].isSection) {
                tracks.push_back(scene_.rows()[row].key);
            }
        }
        if (!tracks.empty()) {
            scene_.sampleLane().prepare(tracks, edges_);
        }
        for (const std::size_t row : rows) {
            painter_.setClipRect(geometry_.clipOf(row));
            paintRow(row);
        }
        painter_.setClipping(false);
        if (geometry_.heldHeight() > 0) {
            painter_.fillRect(0, geometry_.heldHeight() - 1, frame_.width(), 2, colors_.neutral);
        }
    }

private:
    void paintRow(std::size_t index) {
        const PlacedRow& row = scene_.rows()[index];
        const QRect rect = geometry_.rowRect(index);
        const QRect header(0, rect.y(), geometry_.headerWidth(), rect.height());
        painter_.fillRect(row.isGroup() ? rect : header, colors_.alternateBackground);
        painter_.fillRect(0, rect.bottom(), rect.width(), 1, colors_.grid);
        if (row.isSection) {
            paintSection(row, rect);
            return;
        }
        painter_.fillRect(header.right(), rect.y(), 1, rect.height(), colors_.grid);
        for (const Nanoseconds time : gridTimes_) {
            painter_.fillRect(header.width() + static_cast<int>(scale_.xOf(time)), rect.y(), 1,
                              rect.height() - 1, gridColor_);
        }
        const std::vector<PlacedLane> lanes = scene_.lanesOf(row);
        paintName(row, header, paintLaneTitles(row, header, lanes));
        painter_.setFont(smallFont_);
        for (const PlacedLane& lane : lanes) {
            const QRect laneRect = geometry_.laneRect(index, lane);
            if (laneRect.intersects(geometry_.clipOf(index))) {
                LaneCanvas canvas(frame_, painter_, laneRect, geometry_.clipOf(index), scale_,
                                  edges_);
                lane.provider->paint(scene_.contextOf(row.key, scale_, lane.height), canvas);
            }
        }
    }

    void paintSection(const PlacedRow& row, QRect rect) {
        paintChevron(painter_,
                     QRectF(kHeaderMargin / 2.0, rect.y(), kChevronRoom, rect.height()).center(),
                     row.isOpen);
        QFont bold = smallFont_;
        bold.setBold(true);
        painter_.setFont(bold);
        painter_.setPen(colors_.mutedText);
        painter_.drawText(rect.adjusted(kHeaderMargin + kChevronRoom, 0, 0, -1), Qt::AlignVCenter,
                          toQString(formatCount(
                              row.memberCount, row.key.kind == TrackKind::Cpu ? "CPU" : "thread")));
    }

    /// Of the selection's samples, the part that this track has; empty for none.
    QString shareOf(TrackKey track) const {
        const SampleTable& table = scene_.session().trace().samples;
        const TimeRange range = scene_.session().selection().range.value_or(TimeRange{0, kNoTime});
        const std::size_t count = samplesWithin(table, scene_.samplesOf(track), range).size();
        if (count == 0) {
            return {};
        }
        if (!selectedCount_) {
            selectedCount_ = scene_.model().indexes()->matches->countWithin(table, range);
        }
        return toQString(
            formatPercent(static_cast<double>(count) / static_cast<double>(*selectedCount_)));
    }

    /// Returns the width that they take beside the name.
    int paintLaneTitles(const PlacedRow& row, QRect header, std::span<const PlacedLane> lanes) {
        painter_.setFont(smallFont_);
        painter_.setPen(colors_.mutedText);
        const QFontMetrics metrics = painter_.fontMetrics();
        int taken = 0;
        for (const PlacedLane& lane : lanes) {
            const bool isSamples = lane.provider == &scene_.sampleLane();
            QString title = lane.title;
            if (isSamples) {
                title = lanes.front().provider == lane.provider
                            ? shareOf(row.key)
                            : (title + ' ' + shareOf(row.key)).trimmed();
            }
            // A thread's name needs the room more than its first lane needs a title.
            const bool isBesideName = lane.top < kNameHeight / 2;
            if (!isSamples && isBesideName && row.key.kind != TrackKind::Cpu) {
                continue;
            }
            const int width = metrics.horizontalAdvance(title);
            const int height = std::min(lane.height, kNameHeight);
            painter_.drawText(header.right() - kHeaderMargin - width,
                              header.y() + lane.top + (height + metrics.capHeight()) / 2, title);
            taken = lane.top < kNameHeight - kHeaderMargin ? std::max(taken, width) : taken;
        }
        return taken + kHeaderMargin;
    }

    void paintName(const PlacedRow& row, QRect header, int taken) {
        const Trace& trace = scene_.session().trace();
        const int left = kHeaderMargin + indentOf(row.depth);
        if (row.key.kind == TrackKind::Thread) {
            const bool isIdle = trace.tasks.threads[row.key.thread()].tid == 0;
            painter_.fillRect(0, header.y(), kColorTabWidth, header.height() - 1,
                              isIdle ? colors_.neutral : colors_.ofThread(row.key.thread()));
        }
        if (row.canExpand || row.memberCount > 0) {
            paintChevron(
                painter_,
                QRectF(left - kHeaderMargin / 2.0, header.y(), kChevronRoom, kNameHeight).center(),
                row.isOpen || row.isExpanded);
        }
        QFont font = font_;
        font.setBold(row.isGroup());
        painter_.setFont(font);
        painter_.setPen(colors_.text);
        const QRect room(left + kChevronRoom, header.y(),
                         header.width() - left - kChevronRoom - taken - kHeaderMargin, kNameHeight);
        painter_.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                          painter_.fontMetrics().elidedText(toQString(trackLabel(trace, row.key)),
                                                            Qt::ElideMiddle, room.width()));
    }

    QImage& frame_;
    QPainter painter_;
    const QFont& font_;
    QFont smallFont_;
    TrackScene& scene_;
    const TrackGeometry& geometry_;
    const TimeScale& scale_;
    std::span<const Nanoseconds> gridTimes_;
    std::vector<Nanoseconds> edges_;
    const Theme& colors_ = theme();
    QColor gridColor_ = mixColors(colors_.background, colors_.grid, 0.5);
    mutable std::optional<std::size_t> selectedCount_;
};

} // namespace

void paintTracks(QImage& frame, const QFont& font, TrackScene& scene, const TrackGeometry& geometry,
                 const TimeScale& scale, std::span<const Nanoseconds> gridTimes) {
    frame.fill(theme().background);
    FramePainter(frame, font, scene, geometry, scale, gridTimes).paint();
}

void paintPin(QPainter& painter, QRect button, bool isPinned) {
    // A drawing pin, point down, around the origin.
    static const QPolygonF kOutline({{-3, -5.5},
                                     {3, -5.5},
                                     {2, -4},
                                     {2, -1},
                                     {4, 1.5},
                                     {0, 1.5},
                                     {0, 6},
                                     {0, 1.5},
                                     {-4, 1.5},
                                     {-2, -1},
                                     {-2, -4}});
    const QColor ink = isPinned ? theme().accent : theme().mutedText;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(QRectF(button).center());
    painter.setPen(QPen(ink, 1, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.setBrush(isPinned ? QBrush(ink) : QBrush());
    painter.drawPolygon(kOutline);
    painter.restore();
}

QFont smallFont(QFont font) {
    constexpr double kShrink = 0.88;
    if (font.pointSizeF() > 0) {
        font.setPointSizeF(font.pointSizeF() * kShrink);
    }
    return font;
}

} // namespace perfscope
