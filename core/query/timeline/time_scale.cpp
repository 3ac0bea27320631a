#include "core/query/timeline/time_scale.h"

#include <algorithm>
#include <cmath>

namespace perfscope {

namespace {

/// Rounds a length that may be negative, or too large for the type.
Nanoseconds lengthUpTo(double length, Nanoseconds most) {
    if (!(length > 0)) {
        return 0;
    }
    return length >= static_cast<double>(most)
               ? most
               : std::min(static_cast<Nanoseconds>(std::round(length)), most);
}

/// The window of this length that begins `before` ahead of `time`, moved into the bounds.
TimeRange placeWindow(Nanoseconds time, Nanoseconds before, Nanoseconds length, TimeRange bounds) {
    length = std::min(std::max(length, kShortestWindow), bounds.duration());
    const Nanoseconds begin =
        std::clamp(time - std::min(time, before), bounds.begin, bounds.end - length);
    return {begin, begin + length};
}

} // namespace

double TimeScale::xOf(Nanoseconds time) const {
    const double offset = time >= window.begin ? static_cast<double>(time - window.begin)
                                               : -static_cast<double>(window.begin - time);
    return offset * width / static_cast<double>(std::max<Nanoseconds>(window.duration(), 1));
}

double TimeScale::clampedXOf(Nanoseconds time) const {
    return std::clamp(xOf(time), -1.0, width + 1.0);
}

Nanoseconds TimeScale::timeAt(double x) const {
    const double offset = std::ceil(x * static_cast<double>(window.duration()) / width);
    return x >= width ? window.end : window.begin + lengthUpTo(offset, window.duration());
}

TimeRange TimeScale::around(int x, int radius) const {
    const TimeRange range{timeAt(x - radius), timeAt(x + radius + 1)};
    if (range.begin < range.end || window.duration() == 0) {
        return range;
    }
    // Several columns share one nanosecond, which began left of them.
    const Nanoseconds end = std::max(range.end, window.begin + 1);
    return {end - 1, end};
}

std::vector<Nanoseconds> TimeScale::columnEdges() const {
    std::vector<Nanoseconds> edges(static_cast<std::size_t>(width) + 1);
    for (int x = 0; x <= width; ++x) {
        edges[x] = timeAt(x);
    }
    return edges;
}

TimeRange clampWindow(TimeRange window, TimeRange bounds) {
    return placeWindow(window.begin, 0, window.duration(), bounds);
}

TimeRange zoomWindow(TimeRange window, double factor, double anchor, TimeRange bounds) {
    const auto length = static_cast<double>(window.duration());
    // Rounding away from the old length lets the smallest step change a short window.
    const double wanted = factor > 1 ? std::ceil(length * factor) : std::floor(length * factor);
    const Nanoseconds zoomed = std::max(lengthUpTo(wanted, bounds.duration()), kShortestWindow);
    const Nanoseconds pivot = window.begin + lengthUpTo(length * anchor, window.duration());
    return placeWindow(pivot, lengthUpTo(static_cast<double>(zoomed) * anchor, zoomed), zoomed,
                       bounds);
}

TimeRange panWindow(TimeRange window, double share, TimeRange bounds) {
    const double distance = std::abs(share) * static_cast<double>(window.duration());
    if (share < 0) {
        return placeWindow(window.begin, lengthUpTo(distance, window.begin), window.duration(),
                           bounds);
    }
    return placeWindow(window.begin + lengthUpTo(distance, kNoTime - window.begin), 0,
                       window.duration(), bounds);
}

TimeRange fitWindow(TimeRange range, TimeRange bounds) {
    constexpr Nanoseconds kMarginsPerRange = 20;
    const Nanoseconds length = std::min(range.duration(), bounds.duration());
    const Nanoseconds margin = std::min(length / kMarginsPerRange, (kNoTime - length) / 2);
    return placeWindow(range.begin, margin, length + 2 * margin, bounds);
}

TimeRange revealTime(TimeRange window, Nanoseconds time, TimeRange bounds) {
    return window.contains(time)
               ? window
               : placeWindow(time, window.duration() / 2, window.duration(), bounds);
}

} // namespace perfscope
