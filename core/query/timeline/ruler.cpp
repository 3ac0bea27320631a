#include "core/query/timeline/ruler.h"

#include "core/base/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace perfscope {

namespace {

struct RulerUnit {
    Nanoseconds size;
    std::string_view name;
};
constexpr std::array<RulerUnit, 4> kRulerUnits{
    {{1'000'000'000, "s"}, {1'000'000, "ms"}, {1'000, "µs"}, {1, "ns"}}};
constexpr Nanoseconds kUnitRatio = 1'000;
constexpr Nanoseconds kLongestStep = 1'000'000'000'000'000'000;

/// In the largest unit that `magnitude` reaches, cut after the digit of `resolution`.
std::string formatOffset(Nanoseconds offset, Nanoseconds magnitude, Nanoseconds resolution) {
    const RulerUnit& unit = *std::ranges::find_if(kRulerUnits, [&](const RulerUnit& candidate) {
        return candidate.size <= std::max<Nanoseconds>(magnitude, 1);
    });
    std::string text = formatCount(offset / unit.size);
    int digits = 0;
    for (Nanoseconds place = unit.size; place > std::max<Nanoseconds>(resolution, 1); ++digits) {
        place /= 10;
        if (digits % 3 == 0) {
            text += digits == 0 ? '.' : ' ';
        }
        text += static_cast<char>('0' + offset / place % 10);
    }
    return fmt::format("{} {}", text, unit.name);
}

/// The least of 1, 2, 5, 10, 20 and so on that is at least `least`.
Nanoseconds roundStep(double least) {
    for (Nanoseconds power = 1; power < kLongestStep; power *= 10) {
        for (const Nanoseconds factor : {1, 2, 5}) {
            if (static_cast<double>(power * factor) >= least) {
                return power * factor;
            }
        }
    }
    return kLongestStep;
}

} // namespace

std::string TimeAxis::position(Nanoseconds time, Nanoseconds resolution) const {
    const Nanoseconds offset = time - std::min(time, origin);
    return hasTime ? formatOffset(offset, std::max(offset, resolution), resolution)
                   : "#" + formatCount(time);
}

std::string TimeAxis::length(Nanoseconds duration) const {
    return hasTime ? formatDuration(duration) : formatCount(duration, "sample");
}

Ruler TimeAxis::ruler(const TimeScale& scale, int spacing) const {
    const Nanoseconds zero = hasTime ? std::min(origin, scale.window.begin) : 0;
    const TimeRange window{scale.window.begin - zero, scale.window.end - zero};
    const Nanoseconds step = roundStep(scale.nanosecondsPerPixel() * spacing);
    const Nanoseconds minorStep = step % 5 == 0 ? step / 5 : 1;

    // The base is a whole number of the first unit that is far longer than a step.
    Nanoseconds baseUnit = 1;
    while (baseUnit / 100 < step && baseUnit < kLongestStep) {
        baseUnit *= kUnitRatio;
    }
    const bool hasBase = hasTime && baseUnit <= kRulerUnits.front().size;
    const Nanoseconds base = hasBase ? window.begin / baseUnit * baseUnit : 0;

    Ruler result;
    if (base != 0) {
        result.base = formatOffset(base, base, baseUnit);
    }
    for (Nanoseconds tick = window.begin / minorStep + (window.begin % minorStep == 0 ? 0 : 1);
         tick <= window.end / minorStep && std::ssize(result.ticks) <= scale.width; ++tick) {
        const Nanoseconds offset = tick * minorStep;
        std::string label;
        if (offset % step == 0) {
            label = !hasTime ? position(offset, step)
                             : (base != 0 ? "+" : "") +
                                   formatOffset(offset - base, window.end - base - 1, step);
        }
        result.ticks.push_back({zero + offset, std::move(label)});
    }
    return result;
}

} // namespace perfscope
