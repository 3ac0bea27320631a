// The part of the trace that the timeline shows, and what the pointer is doing to it. The
// overview, the ruler and the tracks share one.
#pragma once

#include "core/query/timeline/ruler.h"
#include "ui/models/session.h"

#include <QObject>

#include <optional>

namespace perfscope {

class TimeViewport : public QObject {
    Q_OBJECT

public:
    explicit TimeViewport(Session& session);

    /// Never empty.
    TimeRange bounds() const { return bounds_; }
    TimeRange window() const { return window_; }
    TimeAxis axis() const { return {bounds_.begin, session_.trace().hasTime}; }

    void setWindow(TimeRange window);
    void zoom(double factor, double anchor) {
        setWindow(zoomWindow(window_, factor, anchor, bounds_));
    }
    /// Around the pointer, or else the current sample if it is in sight, or else the middle.
    void zoomAtFocus(double factor);
    void pan(double share) { setWindow(panWindow(window_, share, bounds_)); }
    void showAll() { setWindow(bounds_); }
    /// The selected range; without one, the marked moment, or else the whole trace.
    void fitSelection();
    /// Zooms so that a range is in sight with what surrounds it. An empty one only pans,
    /// and one at kNoTime does nothing.
    void reveal(TimeRange range);

    /// The range under a drag, or else the session's.
    std::optional<TimeRange> selection() const;
    void dragSelection(TimeRange range);
    /// With `keep`, the dragged range becomes the session's, as one step of its history.
    void endDrag(bool keep);
    /// Moves the selection's beginning or its end, so that the current sample is just inside.
    void endSelectionAtSample(bool atEnd);

    std::optional<Nanoseconds> pointer() const { return pointer_; }
    void setPointer(std::optional<Nanoseconds> time);

Q_SIGNALS:
    void windowChanged();
    /// The selection or the pointer's time.
    void marksChanged();

private:
    std::optional<Nanoseconds> currentTime() const;

    Session& session_;
    TimeRange bounds_;
    TimeRange window_;
    std::optional<TimeRange> dragged_;
    std::optional<Nanoseconds> pointer_;
};

} // namespace perfscope
