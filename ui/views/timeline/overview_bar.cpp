#include "ui/views/timeline/overview_bar.h"

#include "ui/models/qt_text.h"
#include "ui/views/common/theme.h"
#include "ui/views/timeline/lane_canvas.h"
#include "ui/views/timeline/time_gestures.h"

#include <algorithm>
#include <cmath>

namespace perfscope {

namespace {

constexpr int kGripReach = 4;
constexpr int kOverviewStripe = 3;

} // namespace

OverviewBar::OverviewBar(const TrackScene& scene, TimeViewport& viewport, QWidget* parent)
    : QWidget(parent), scene_(scene), viewport_(viewport) {
    setAccessibleName("Overview of the whole trace");
    setToolTip(
        plainToolTip("All samples of the whole trace. Drag to choose the part that the "
                     "tracks show; double-click to show all."));
    setMouseTracking(true);
    connect(&viewport, &TimeViewport::windowChanged, this, qOverload<>(&QWidget::update));
    connect(&viewport, &TimeViewport::marksChanged, this, qOverload<>(&QWidget::update));
    const auto renew = [this] {
        picture_ = {};
        update();
    };
    connect(&scene.model(), &SessionModel::updated, this, renew);
    connect(&scene.highlight(), &SessionModel::updated, this, renew);
}

void OverviewBar::changeEvent(QEvent* event) {
    picture_ = {};
    QWidget::changeEvent(event);
}

void OverviewBar::paintSamples() {
    const Theme& colors = theme();
    picture_ = QImage(size() * devicePixelRatioF(), QImage::Format_RGB32);
    picture_.setDevicePixelRatio(devicePixelRatioF());
    picture_.fill(colors.background);
    const TimelineModel::Indexes* indexes = scene_.model().indexes();
    if (indexes == nullptr) {
        return;
    }
    const TimeScale times = scale();
    const std::vector<Nanoseconds> edges = times.columnEdges();
    QPainter painter(&picture_);
    LaneCanvas canvas(picture_, painter, rect(), rect(), times, edges);

    const std::size_t radius =
        smoothingRadius(static_cast<double>(indexes->ofEvent->size()) / width());
    float fullRate = 0;
    const auto paintIndex = [&](const TrackIndex& index, const QColor& color) {
        const std::vector<float> rates =
            index.overview(scene_.session().trace().samples, edges).rates(radius);
        fullRate = std::max(fullRate, std::ranges::max(rates));
        for (int x = 0; x < times.width && fullRate > 0; ++x) {
            const auto bar =
                static_cast<int>(std::ceil(rates[x] / fullRate * (height() - kOverviewStripe)));
            canvas.fill(x, height() - bar, 1, bar, color.rgb());
        }
    };
    paintIndex(*indexes->ofEvent, filteredOutColor());
    paintIndex(*indexes->matches, summaryColor());
    if (const TrackIndex* highlight = scene_.highlight().index()) {
        paintIndex(*highlight, colors.match);
    }
    for (const GapKind kind : kGapKinds) {
        for (const auto& [first, last] : gapColumns(indexes->gaps->ofAllTracks(kind), edges)) {
            canvas.fill(first, 0, last - first, kOverviewStripe, gapColor(kind).rgb());
        }
    }
}

void OverviewBar::paintEvent(QPaintEvent* /*event*/) {
    if (picture_.size() != size() * devicePixelRatioF()) {
        paintSamples();
    }
    const Theme& colors = theme();
    QPainter painter(this);
    painter.drawImage(0, 0, picture_);
    const auto boxOf = [this](TimeRange range) {
        const int begin = std::min(static_cast<int>(scale().clampedXOf(range.begin)), width() - 2);
        const auto end = static_cast<int>(scale().clampedXOf(range.end));
        return QRect(begin, 0, std::max(end - begin, 2), height());
    };
    if (const std::optional<TimeRange> range = viewport_.selection()) {
        const QRect box = boxOf(*range);
        painter.fillRect(box, colors.selection);
        painter.fillRect(box.x(), height() - kOverviewStripe, box.width(), kOverviewStripe,
                         colors.accent);
    }
    if (viewport_.window() == viewport_.bounds()) {
        return;
    }
    constexpr int kVeilAlpha = 165;
    QColor veil = colors.alternateBackground;
    veil.setAlpha(kVeilAlpha);
    const QRect shown = boxOf(viewport_.window());
    painter.fillRect(0, 0, shown.x(), height(), veil);
    painter.fillRect(shown.right() + 1, 0, width(), height(), veil);
    painter.setPen(colors.mutedText);
    painter.drawRect(shown.adjusted(0, 0, -1, -1));
    for (const int x : {shown.left() - kOverviewStripe + 1, shown.right()}) {
        painter.fillRect(x, height() / 4, kOverviewStripe, height() / 2, colors.mutedText);
    }
}

OverviewBar::Grip OverviewBar::gripAt(int x) const {
    const double begin = scale().xOf(viewport_.window().begin);
    const double end = scale().xOf(viewport_.window().end);
    if (viewport_.window() == viewport_.bounds() || x < begin - kGripReach ||
        x > end + kGripReach) {
        return Grip::Outside;
    }
    // A narrow window is all handle, or it could not be moved.
    if (end - begin < 4 * kGripReach || (x > begin + kGripReach && x < end - kGripReach)) {
        return Grip::Inside;
    }
    return x <= begin + kGripReach ? Grip::Begin : Grip::End;
}

void OverviewBar::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) {
        pressedX_ = event->pos().x();
        pressedWindow_ = viewport_.window();
        hasMoved_ = false;
        held_ = gripAt(pressedX_);
    }
}

void OverviewBar::mouseMoveEvent(QMouseEvent* event) {
    const int x = event->pos().x();
    if (!held_) {
        const Grip grip = gripAt(x);
        setCursor(grip == Grip::Inside    ? Qt::OpenHandCursor
                  : grip == Grip::Outside ? Qt::ArrowCursor
                                          : Qt::SizeHorCursor);
        return;
    }
    hasMoved_ = hasMoved_ || std::abs(x - pressedX_) >= kGripReach;
    if (held_ == Grip::Inside) {
        const double distance = (x - pressedX_) * scale().nanosecondsPerPixel();
        viewport_.setWindow(panWindow(pressedWindow_,
                                      distance / static_cast<double>(pressedWindow_.duration()),
                                      viewport_.bounds()));
    } else if (hasMoved_) {
        const Nanoseconds fixed = held_ == Grip::Begin ? pressedWindow_.end
                                  : held_ == Grip::End ? pressedWindow_.begin
                                                       : scale().timeAt(pressedX_);
        const Nanoseconds time = scale().timeAt(x);
        viewport_.setWindow({std::min(fixed, time), std::max(fixed, time)});
    }
}

void OverviewBar::mouseReleaseEvent(QMouseEvent* /*event*/) {
    if (std::exchange(held_, std::nullopt) == Grip::Outside && !hasMoved_) {
        const Nanoseconds time = scale().timeAt(pressedX_);
        viewport_.reveal({time, time});
    }
}

void OverviewBar::wheelEvent(QWheelEvent* event) {
    const TimeScale shown{viewport_.window(), 1};
    const double anchor = shown.xOf(scale().timeAt(event->position().x()));
    viewport_.zoom(wheelZoom(*event), std::clamp(anchor, 0.0, 1.0));
}

} // namespace perfscope
