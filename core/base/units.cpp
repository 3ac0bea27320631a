#include "core/base/units.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <span>

namespace perfscope {
namespace {

std::string formatScaled(std::uint64_t amount, double step,
                         std::span<const std::string_view> units) {
    auto value = static_cast<double>(amount);
    std::size_t unit = 0;
    while (unit + 1 < units.size() && value >= step - 0.5) {
        value /= step;
        ++unit;
    }
    if (unit == 0 || value >= 99.95) {
        const auto whole = static_cast<std::uint64_t>(std::llround(value));
        return fmt::format("{} {}", formatCount(whole), units[unit]);
    }
    return fmt::format("{:.{}f} {}", value, value >= 9.995 ? 1 : 2, units[unit]);
}

} // namespace

std::string formatCount(std::uint64_t count) {
    return fmt::format("{}", fmt::group_digits(count));
}

std::string formatCount(std::uint64_t count, std::string_view noun, std::string_view plural) {
    if (count != 1 && plural.empty()) {
        return fmt::format("{} {}s", formatCount(count), noun);
    }
    return fmt::format("{} {}", formatCount(count), count == 1 ? noun : plural);
}

std::string formatDuration(Nanoseconds duration) {
    static constexpr std::array<std::string_view, 4> kUnits{"ns", "µs", "ms", "s"};
    return formatScaled(duration, 1000, kUnits);
}

std::string formatTimestamp(Nanoseconds time) {
    return fmt::format("{}.{:09}", time / kNanosecondsPerSecond, time % kNanosecondsPerSecond);
}

std::string formatBytes(std::uint64_t bytes) {
    static constexpr std::array<std::string_view, 5> kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
    return formatScaled(bytes, 1024, kUnits);
}

std::string formatPercent(double share) {
    const double percent = share * 100;
    if (percent > 0 && percent < 0.01) {
        return "<0.01%";
    }
    return fmt::format("{:.{}f}%", percent, percent != 0 && std::abs(percent) < 1 ? 2 : 1);
}

std::string formatQuantity(std::uint64_t amount, Unit unit) {
    switch (unit) {
    case Unit::None:
    case Unit::Share:
    case Unit::Percent:
        return std::to_string(amount);
    case Unit::Count:
        return formatCount(amount);
    case Unit::Samples:
        return formatCount(amount, "sample");
    case Unit::Events:
        return formatCount(amount, "event");
    case Unit::Timestamp:
        return formatTimestamp(amount) + " s";
    case Unit::Nanoseconds:
        return formatDuration(amount);
    case Unit::Cycles:
        return formatCount(amount, "cycle");
    case Unit::Ticks:
        return formatCount(amount, "tick");
    case Unit::Bytes:
        return formatBytes(amount);
    }
    return {};
}

std::string_view unitName(Unit unit) {
    static constexpr std::array<std::string_view, 11> kNames{
        "", "", "samples", "events", "ns", "ns", "cycles", "ticks", "bytes", "", "%"};
    return kNames.at(indexOf(unit));
}

} // namespace perfscope
