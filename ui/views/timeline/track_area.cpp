// The track area's life, and its painting.
#include "ui/views/timeline/track_area.h"

#include "core/query/spans/operation.h"
#include "ui/views/common/theme.h"
#include "ui/views/common/widgets.h"
#include "ui/views/timeline/time_ruler.h"
#include "ui/views/timeline/track_painter.h"

#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace perfscope {

namespace {

constexpr int kScrollStep = 24;
constexpr int kNarrowestOutline = 5;

/// The columns of `range`, widened where an outline around them would hide them.
QRect outlineOf(TimeRange range, const TimeScale& scale, QRect lane) {
    const auto begin = static_cast<int>(std::floor(scale.clampedXOf(range.begin)));
    const int length = std::max(static_cast<int>(scale.clampedXOf(range.end)) - begin, 1);
    const int margin = std::max(kNarrowestOutline - length, 0) / 2;
    return {lane.x() + begin - margin, lane.y(), length + 2 * margin - 1, lane.height() - 1};
}

} // namespace

std::vector<TrackKey> tracksOfMoment(const Profile& profile, const Moment& moment) {
    if (moment.span) {
        return {Operation(profile, *moment.span).track()};
    }
    std::vector<TrackKey> tracks;
    if (moment.thread) {
        tracks.push_back(TrackKey::ofThread(*moment.thread));
    }
    if (moment.cpu) {
        tracks.push_back(TrackKey::ofCpu(*moment.cpu));
    }
    return tracks;
}

TrackArea::TrackArea(TrackScene& scene, TimeViewport& viewport, QScrollBar& scrollBar,
                     QWidget* parent)
    : QWidget(parent),
      scene_(scene),
      session_(scene.session()),
      viewport_(viewport),
      scrollBar_(scrollBar),
      gestures_(*this, viewport),
      navigator_(viewport),
      empty_(new EmptyState(this)) {
    setAccessibleName("Timeline tracks");
    setFocusPolicy(Qt::WheelFocus);
    setMouseTracking(true);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumHeight(kScrollStep);
    scrollBar.setSingleStep(kScrollStep);
    connect(&scrollBar, &QScrollBar::valueChanged, this, &TrackArea::renewFrame);
    connect(&scene, &TrackScene::layoutChanged, this, [this] {
        fitScrollBar();
        showAnyOf(std::exchange(awaited_, {}));
    });
    connect(&scene, &TrackScene::contentChanged, this, &TrackArea::renewFrame);
    connect(&viewport, &TimeViewport::windowChanged, this, &TrackArea::renewFrame);
    connect(&viewport, &TimeViewport::marksChanged, this, qOverload<>(&QWidget::update));
    fitScrollBar();
}

TrackGeometry TrackArea::geometryOfTracks() const {
    return {scene_, size(), gestures_.left(), scrollBar_.value()};
}

void TrackArea::renewFrame() {
    isFrameStale_ = true;
    update();
}

void TrackArea::fitScrollBar() {
    scrollBar_.setRange(0, std::max(scene_.height() - height(), 0));
    scrollBar_.setPageStep(height());
    empty_->setMessage(scene_.emptyReason());
}

void TrackArea::showAnyOf(std::span<const TrackKey> tracks) {
    if (scene_.isPending()) {
        awaited_.assign(tracks.begin(), tracks.end());
        return;
    }
    const auto isInSight = [this](TrackKey track) {
        const std::optional<std::size_t> row = scene_.rowOf(track);
        return row && geometryOfTracks().isFullyVisible(*row);
    };
    if (std::ranges::any_of(tracks, isInSight)) {
        return;
    }
    // A track that needs no group opened disturbs the layout least.
    for (const bool mayOpen : {false, true}) {
        for (const TrackKey track : tracks) {
            if (const auto row = mayOpen ? scene_.uncover(track) : scene_.rowOf(track)) {
                const PlacedRow& placed = scene_.rows()[*row];
                scrollBar_.setValue(placed.top - (height() - placed.height) / 2);
                scrollBar_.setValue(geometryOfTracks().scrollShowing(*row));
                return;
            }
        }
    }
}

bool TrackArea::event(QEvent* event) {
    switch (event->type()) {
    case QEvent::Resize:
        fitScrollBar();
        break;
    case QEvent::PaletteChange:
    case QEvent::FontChange:
        renewFrame();
        break;
    case QEvent::FocusOut:
        navigator_.releaseAll();
        break;
    case QEvent::Leave:
        pointer_.reset();
        viewport_.setPointer(std::nullopt);
        update();
        break;
    case QEvent::ToolTip: {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), toolTipAt(help->pos()), this);
        return true;
    }
    default:
        break;
    }
    return QWidget::event(event);
}

std::optional<TrackArea::Pointed> TrackArea::pointedAt(QPoint point) const {
    const TrackGeometry geometry = geometryOfTracks();
    const std::optional<std::size_t> row = geometry.rowAt(point.y());
    if (!row) {
        return std::nullopt;
    }
    const PlacedRow& placed = scene_.rows()[*row];
    const TimeScale times = scale();
    for (const PlacedLane& lane : scene_.lanesOf(placed)) {
        if (const QRect rect = geometry.laneRect(*row, lane); rect.contains(point)) {
            return Pointed{*row, lane.provider, rect,
                           lane.provider->hit(scene_.contextOf(placed.key, times, lane.height),
                                              point - rect.topLeft())};
        }
    }
    return Pointed{*row};
}

void TrackArea::paintEvent(QPaintEvent* /*event*/) {
    const TrackGeometry geometry = geometryOfTracks();
    if (const QSize pixels = size() * devicePixelRatioF(); frame_.size() != pixels) {
        frame_ = QImage(pixels, QImage::Format_RGB32);
        frame_.setDevicePixelRatio(devicePixelRatioF());
        isFrameStale_ = true;
    }
    if (std::exchange(isFrameStale_, false)) {
        std::vector<Nanoseconds> gridTimes;
        for (const RulerTick& tick : rulerOf(viewport_, scale(), font()).ticks) {
            if (!tick.label.empty()) {
                gridTimes.push_back(tick.time);
            }
        }
        paintTracks(frame_, font(), scene_, geometry, scale(), gridTimes);
    }
    QPainter painter(this);
    painter.drawImage(0, 0, frame_);
    gestures_.paintMarks(painter, session_);
    const std::optional<Pointed> pointed =
        pointer_ && !gestures_.isDragging() ? pointedAt(*pointer_) : std::nullopt;
    paintCurrent(painter, geometry);
    if (pointed) {
        paintPointed(painter, geometry, *pointed);
    }
    paintOverlays(painter, geometry, pointed);
}

void TrackArea::paintOverlays(QPainter& painter, const TrackGeometry& geometry,
                              const std::optional<Pointed>& pointed) const {
    const TimeScale times = scale();
    for (const LaneProvider* provider : scene_.providers()) {
        const auto laneRect = [&](TrackKey track) -> std::optional<QRect> {
            if (const std::optional<std::size_t> row = scene_.rowOf(track)) {
                for (const PlacedLane& lane : scene_.lanesOf(scene_.rows()[*row])) {
                    if (lane.provider == provider) {
                        return geometry.laneRect(*row, lane).translated(-geometry.headerWidth(), 0);
                    }
                }
            }
            return std::nullopt;
        };
        OverlayContext overlay{session_, session_.profile(), times, painter, laneRect};
        if (pointed && pointed->provider == provider) {
            overlay.hoveredTrack = scene_.rows()[pointed->row].key;
            overlay.hoveredTime = times.around(pointer_->x() - geometry.headerWidth(), 0).begin;
        }
        painter.save();
        painter.setClipRect(geometry.laneArea());
        painter.translate(geometry.headerWidth(), 0);
        provider->paintOverlay(overlay);
        painter.restore();
    }
}

void TrackArea::paintCurrent(QPainter& painter, const TrackGeometry& geometry) const {
    const std::optional<SampleIndex> sample = session_.currentSample();
    const std::optional<Moment>& moment = session_.moment();
    const auto sampleTracks =
        sample ? tracksOfSample(session_.trace(), *sample) : std::vector<TrackKey>();
    const auto momentTracks =
        moment ? tracksOfMoment(session_.profile(), *moment) : std::vector<TrackKey>();
    const std::optional<std::size_t> focused = hasFocus() ? currentRow() : std::nullopt;
    painter.save();
    for (const std::size_t index : geometry.visibleRows()) {
        const PlacedRow& row = scene_.rows()[index];
        const QRect rect = geometry.rowRect(index);
        const QRect lanes(geometry.headerWidth(), rect.y(), scale().width, rect.height() - 1);
        painter.setClipRect(geometry.clipOf(index));
        if (index == focused) {
            painter.fillRect(0, rect.y(), lanes.x(), lanes.height(), theme().selection);
        }
        painter.setClipRect(geometry.clipOf(index) & geometry.laneArea());
        if (!row.isSection && std::ranges::contains(momentTracks, row.key) &&
            moment->range.end >= scale().window.begin && moment->range.begin < scale().window.end) {
            painter.setPen(QPen(theme().accent, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
            painter.setBrush(Qt::NoBrush);
            painter.drawRect(outlineOf(moment->range, scale(), lanes.adjusted(0, 1, 0, 0)));
        }
        if (!row.isSection && std::ranges::contains(sampleTracks, row.key) &&
            scale().window.contains(session_.trace().samples.time[*sample])) {
            const double x = std::floor(scale().xOf(session_.trace().samples.time[*sample]));
            const QPointF tip(lanes.x() + x + 0.5, lanes.bottom() - kNarrowestOutline);
            painter.setRenderHint(QPainter::Antialiasing);
            painter.setPen(theme().background);
            painter.setBrush(theme().text);
            painter.drawEllipse(tip, kNarrowestOutline - 1, kNarrowestOutline - 1);
            painter.setRenderHint(QPainter::Antialiasing, false);
        }
    }
    painter.restore();
}

void TrackArea::paintPointed(QPainter& painter, const TrackGeometry& geometry,
                             const Pointed& pointed) const {
    const PlacedRow& row = scene_.rows()[pointed.row];
    painter.save();
    painter.setClipRect(geometry.clipOf(pointed.row));
    if (!row.isSection && pointer_->x() < geometry.headerWidth()) {
        // The button takes the place of the share, or of the first lane's title.
        const QRect button = geometry.pinRect(pointed.row);
        const int covered = row.key.kind == TrackKind::Cpu ? geometry.headerWidth() / 3
                                                           : button.width() + kNarrowestOutline;
        painter.fillRect(button.adjusted(-covered, 0, 0, 0), theme().alternateBackground);
        paintPin(painter, button, scene_.isPinned(row.key));
    }
    if (pointed.hit && pointed.hit->range) {
        QRect lane = pointed.lane;
        if (pointed.hit->height > 0) {
            lane = {lane.x(), lane.y() + pointed.hit->top, lane.width(), pointed.hit->height};
        }
        painter.setClipRect(geometry.laneArea(), Qt::IntersectClip);
        painter.setPen(theme().text);
        painter.drawRect(outlineOf(*pointed.hit->range, scale(), lane));
    }
    painter.restore();
}

} // namespace perfscope
