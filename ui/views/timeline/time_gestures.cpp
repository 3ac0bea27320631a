#include "ui/views/timeline/time_gestures.h"

#include "ui/views/common/theme.h"
#include "ui/views/timeline/track_geometry.h"

#include <QPainter>

#include <cmath>

namespace perfscope {

namespace {

constexpr int kShortestDrag = 4;
constexpr int kEdgeReach = 3;
constexpr double kWheelNotch = 120;

} // namespace

double wheelZoom(const QWheelEvent& event) {
    constexpr double kZoomPerNotch = 0.7;
    return std::pow(kZoomPerNotch, event.angleDelta().y() / kWheelNotch);
}

int TimeGestures::left() const {
    return trackHeaderWidth(widget_.font());
}

TimeScale TimeGestures::scale() const {
    return {viewport_.window(), std::max(widget_.width() - left(), 1)};
}

std::optional<Nanoseconds> TimeGestures::oppositeEnd(int x) const {
    if (const std::optional<TimeRange> range = viewport_.selection()) {
        if (std::abs(scale().xOf(range->end) - x) <= kEdgeReach) {
            return range->begin;
        }
        if (std::abs(scale().xOf(range->begin) - x) <= kEdgeReach) {
            return range->end;
        }
    }
    return std::nullopt;
}

void TimeGestures::press(const QMouseEvent& event) {
    pressed_ = last_ = event.pos();
    const int x = pressed_.x() - left();
    const bool isLeft = event.button() == Qt::LeftButton;
    if (event.button() == Qt::MiddleButton ||
        (isLeft && event.modifiers().testFlag(Qt::ShiftModifier))) {
        mode_ = Mode::Panning;
        widget_.setCursor(Qt::ClosedHandCursor);
    } else if (isLeft && x >= 0) {
        mode_ = Mode::Pressed;
        anchor_ = oppositeEnd(x).value_or(scale().timeAt(x));
    }
}

int TimeGestures::move(const QMouseEvent& event) {
    const QPoint step = event.pos() - std::exchange(last_, event.pos());
    const int x = last_.x() - left();
    if (mode_ == Mode::Pressed && std::abs(last_.x() - pressed_.x()) >= kShortestDrag) {
        mode_ = Mode::Selecting;
    }
    if (mode_ == Mode::Panning) {
        viewport_.pan(-static_cast<double>(step.x()) / scale().width);
    } else if (mode_ == Mode::Selecting) {
        const Nanoseconds time = scale().timeAt(x);
        viewport_.dragSelection({std::min(anchor_, time), std::max(anchor_, time)});
    } else {
        widget_.setCursor(x >= 0 && oppositeEnd(x) ? Qt::SizeHorCursor : Qt::ArrowCursor);
    }
    viewport_.setPointer(x >= 0 ? std::optional(scale().timeAt(x)) : std::nullopt);
    return mode_ == Mode::Panning ? step.y() : 0;
}

bool TimeGestures::release() {
    const Mode mode = std::exchange(mode_, Mode::Idle);
    if (mode == Mode::Selecting) {
        viewport_.endDrag(true);
    }
    widget_.unsetCursor();
    return mode == Mode::Pressed;
}

bool TimeGestures::cancel() {
    viewport_.endDrag(false);
    return std::exchange(mode_, Mode::Idle) != Mode::Idle;
}

bool TimeGestures::wheel(const QWheelEvent& event, bool zoomsWithoutCtrl) {
    constexpr double kPanPerNotch = 0.1;
    const QPoint turn = event.angleDelta();
    const double x = std::max(event.position().x() - left(), 0.0);
    if (std::abs(turn.x()) > std::abs(turn.y())) {
        viewport_.pan(-turn.x() / kWheelNotch * kPanPerNotch);
    } else if (event.modifiers().testFlag(Qt::ShiftModifier)) {
        viewport_.pan(-turn.y() / kWheelNotch * kPanPerNotch);
    } else if (zoomsWithoutCtrl || event.modifiers().testFlag(Qt::ControlModifier)) {
        viewport_.zoom(wheelZoom(event), x / scale().width);
    } else {
        return false;
    }
    viewport_.setPointer(scale().timeAt(x));
    return true;
}

void TimeGestures::paintMarks(QPainter& painter, const Session& session) const {
    const TimeScale times = scale();
    const int offset = left();
    const auto columnOf = [&](Nanoseconds time) {
        return offset + static_cast<int>(std::floor(times.clampedXOf(time)));
    };
    const auto line = [&](Nanoseconds time, const QColor& color) {
        painter.fillRect(columnOf(time), 0, 1, widget_.height(), color);
    };
    painter.save();
    painter.setClipRect(offset, 0, times.width, widget_.height());
    if (const std::optional<TimeRange> range = viewport_.selection()) {
        const int begin = columnOf(range->begin);
        painter.fillRect(begin, 0, columnOf(range->end) - begin, widget_.height(),
                         theme().selection);
        line(range->begin, theme().accent);
        line(range->end, theme().accent);
    }
    if (const std::optional<SampleIndex> sample = session.currentSample()) {
        line(session.trace().samples.time[*sample], theme().text);
    }
    if (viewport_.pointer() && !isDragging()) {
        constexpr int kPointerAlpha = 70;
        QColor faint = theme().text;
        faint.setAlpha(kPointerAlpha);
        line(*viewport_.pointer(), faint);
    }
    painter.restore();
}

} // namespace perfscope
