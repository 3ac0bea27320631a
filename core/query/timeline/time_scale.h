// The arithmetic between time and pixels: positions, columns, zooming and panning.
#pragma once

#include "core/base/ids.h"

#include <vector>

namespace perfscope {

/// Maps a window of time onto `width` columns, each one pixel wide.
struct TimeScale {
    TimeRange window;
    int width = 1;

    double nanosecondsPerPixel() const { return static_cast<double>(window.duration()) / width; }
    /// Negative before the window, and above `width` after it.
    double xOf(Nanoseconds time) const;
    /// Like xOf, but at most a pixel outside the window, so that it is safe to paint at.
    double clampedXOf(Nanoseconds time) const;
    /// The first time at or right of `x`, which is clamped to the window.
    Nanoseconds timeAt(double x) const;
    /// The times within `radius` pixels of the column at `x`. Never empty in a window that is not.
    TimeRange around(int x, int radius) const;
    /// `width + 1` times: column n covers [edges[n], edges[n + 1]).
    std::vector<Nanoseconds> columnEdges() const;

    bool operator==(const TimeScale&) const = default;
};

/// The window cannot be zoomed to less than this, unless the bounds are shorter.
inline constexpr Nanoseconds kShortestWindow = 10;

/// The nearest window of the same length, as far as that fits, inside `bounds`.
TimeRange clampWindow(TimeRange window, TimeRange bounds);
/// Multiplies the length by `factor`. The time at `anchor` (0 is left, 1 right) stays in place.
TimeRange zoomWindow(TimeRange window, double factor, double anchor, TimeRange bounds);
/// Moves by a share of the window's length; a negative one goes back in time.
TimeRange panWindow(TimeRange window, double share, TimeRange bounds);
/// A window that shows `range` with a margin on both sides.
TimeRange fitWindow(TimeRange range, TimeRange bounds);
/// The window itself if it holds `time`, else one of the same length centred on it.
TimeRange revealTime(TimeRange window, Nanoseconds time, TimeRange bounds);

} // namespace perfscope
