#include "ui/models/timeline/time_viewport.h"

namespace perfscope {

namespace {

constexpr double kMiddleOfWindow = 0.5;

} // namespace

TimeViewport::TimeViewport(Session& session) : session_(session), bounds_(session.trace().span) {
    if (bounds_.end <= bounds_.begin) {
        bounds_ = {0, 1};
    }
    window_ = bounds_;
    session.onChange(Change::Range | Change::Moment | Change::CurrentSample, this,
                     [this] { Q_EMIT marksChanged(); });
}

void TimeViewport::setWindow(TimeRange window) {
    window = clampWindow(window, bounds_);
    if (window != window_) {
        // The pointer has not moved, so another time now lies under it.
        if (pointer_) {
            pointer_ = TimeScale{window, 1}.timeAt(TimeScale{window_, 1}.xOf(*pointer_));
        }
        window_ = window;
        Q_EMIT windowChanged();
    }
}

std::optional<Nanoseconds> TimeViewport::currentTime() const {
    const std::optional<SampleIndex> sample = session_.currentSample();
    const Nanoseconds time = sample ? session_.trace().samples.time[*sample] : kNoTime;
    return time == kNoTime ? std::nullopt : std::optional(time);
}

void TimeViewport::zoomAtFocus(double factor) {
    const std::optional<Nanoseconds> focus = pointer_ ? pointer_ : currentTime();
    zoom(factor,
         focus && window_.contains(*focus) ? TimeScale{window_, 1}.xOf(*focus) : kMiddleOfWindow);
}

void TimeViewport::endSelectionAtSample(bool atEnd) {
    const std::optional<Nanoseconds> time = currentTime();
    if (!time) {
        return;
    }
    const TimeRange old = selection().value_or(bounds_);
    session_.setRange(atEnd ? TimeRange{old.begin <= *time ? old.begin : bounds_.begin, *time + 1}
                            : TimeRange{*time, old.end > *time ? old.end : bounds_.end});
}

void TimeViewport::fitSelection() {
    if (const std::optional<TimeRange> range = selection()) {
        const Nanoseconds begin = std::clamp(range->begin, bounds_.begin, bounds_.end);
        setWindow(fitWindow({begin, std::clamp(range->end, begin, bounds_.end)}, bounds_));
    } else if (session_.moment()) {
        reveal(session_.moment()->range);
    } else {
        showAll();
    }
}

void TimeViewport::reveal(TimeRange range) {
    constexpr double kSurroundings = 3;
    if (range.begin == kNoTime) {
        return;
    }

    setWindow(range.duration() == 0 ? revealTime(window_, range.begin, bounds_)
                                    : zoomWindow(range, kSurroundings, kMiddleOfWindow, bounds_));
}

std::optional<TimeRange> TimeViewport::selection() const {
    return dragged_ ? dragged_ : session_.selection().range;
}

void TimeViewport::dragSelection(TimeRange range) {
    dragged_ = range;
    Q_EMIT marksChanged();
}

void TimeViewport::endDrag(bool keep) {
    const std::optional<TimeRange> range = std::exchange(dragged_, std::nullopt);
    if (keep && range && range->duration() > 0) {
        session_.setRange(range);
    }
    Q_EMIT marksChanged();
}

void TimeViewport::setPointer(std::optional<Nanoseconds> time) {
    if (time != pointer_) {
        pointer_ = time;
        Q_EMIT marksChanged();
    }
}

} // namespace perfscope
