// Round times for the ruler, and their labels.
#pragma once

#include "core/query/timeline/time_scale.h"

#include <string>
#include <vector>

namespace perfscope {

struct RulerTick {
    Nanoseconds time = 0;
    /// Empty for a minor tick.
    std::string label;
};

struct Ruler {
    /// What must be added to the labels, which would otherwise grow long: "12.345 s". May be empty.
    std::string base;
    std::vector<RulerTick> ticks;
};

/// How a timeline's positions read. Without timestamps they count the samples of the file.
struct TimeAxis {
    Nanoseconds origin = 0;
    bool hasTime = true;

    /// "1.204 s" since the origin, with the digits that tell times `resolution` apart.
    std::string position(Nanoseconds time, Nanoseconds resolution) const;
    /// "12.4 ms", or "300 samples".
    std::string length(Nanoseconds duration) const;
    /// Labelled ticks are at least `spacing` pixels apart.
    Ruler ruler(const TimeScale& scale, int spacing) const;
};

} // namespace perfscope
