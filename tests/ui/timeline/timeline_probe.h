// Finds places on the timeline of a window, and reads what is painted there.
#pragma once

#include "tests/ui/support/window_fixture.h"
#include "ui/views/timeline/timeline_view.h"
#include "ui/views/timeline/track_area.h"

#include <QImage>

namespace perfscope::test {

struct TimelineProbe {
    explicit TimelineProbe(WindowFixture& window)
        : view(window.find<TimelineView>()), area(view.tracks()) {}

    TimelineView& view;
    TrackArea& area;

    TimeRange window() const { return view.viewport().window(); }

    QRect lane(TrackKey track, std::string_view title = "samples") const {
        const std::size_t row = view.scene().rowOf(track).value();
        for (const PlacedLane& placed : view.scene().lanesOf(view.scene().rows()[row])) {
            if (placed.title == title) {
                return area.geometryOfTracks().laneRect(row, placed);
            }
        }
        throw std::logic_error("the track has no such lane");
    }

    /// In the lane's lowest row of pixels, which every bar covers.
    QPoint at(TrackKey track, Nanoseconds time, std::string_view title = "samples") const {
        const QRect rect = lane(track, title);
        return {rect.x() + static_cast<int>(area.scale().xOf(time)), rect.bottom()};
    }

    QRgb colorAt(QPoint point) const { return area.grab().toImage().pixel(point); }
    std::string toolTipAt(QPoint point) const { return area.toolTipAt(point).toStdString(); }
};

} // namespace perfscope::test
