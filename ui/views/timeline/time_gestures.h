// What the mouse does to time, on the ruler and the tracks alike: select, pan and zoom.
#pragma once

#include "ui/models/timeline/time_viewport.h"

#include <QMouseEvent>
#include <QWidget>

namespace perfscope {

/// Its widget has the track headers' width at the left, and time in all the rest.
class TimeGestures {
public:
    TimeGestures(QWidget& widget, TimeViewport& viewport) : widget_(widget), viewport_(viewport) {}

    int left() const;
    TimeScale scale() const;
    bool isDragging() const { return mode_ == Mode::Selecting || mode_ == Mode::Panning; }

    void press(const QMouseEvent& event);
    /// Returns how far a pan has moved down since the last call.
    int move(const QMouseEvent& event);
    /// Returns whether it ended a click, and not a drag.
    bool release();
    /// Returns whether there was a drag to give up.
    bool cancel();
    /// Returns false for a plain turn, which is for scrolling.
    bool wheel(const QWheelEvent& event, bool zoomsWithoutCtrl);

    /// The selection, and the lines at the pointer and at the current sample.
    void paintMarks(QPainter& painter, const Session& session) const;

private:
    enum class Mode { Idle, Pressed, Selecting, Panning };

    /// The other end of the selection, if one of its ends is at `x`.
    std::optional<Nanoseconds> oppositeEnd(int x) const;

    QWidget& widget_;
    TimeViewport& viewport_;
    Mode mode_ = Mode::Idle;
    QPoint pressed_;
    QPoint last_;
    Nanoseconds anchor_ = 0;
};

/// The factor by which a turn of the wheel changes the window's length.
double wheelZoom(const QWheelEvent& event);

} // namespace perfscope
