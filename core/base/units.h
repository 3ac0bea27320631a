// Numbers as people read them: with digit groups and units.
#pragma once

#include "core/base/ids.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace perfscope {

enum class Unit {
    /// A name in the form of a number, such as a thread id. It takes no digit groups.
    None,
    Count,
    Samples,
    Events,
    /// A point on the trace's clock, in nanoseconds.
    Timestamp,
    Nanoseconds,
    Cycles,
    Ticks,
    Bytes,
    /// A part of a whole, from 0 to 1. Scripts get the first as it is, and the second in percent.
    Share,
    Percent,
};

/// "2,123,662"
std::string formatCount(std::uint64_t count);
/// "1 sample", "2,048 samples". `plural` defaults to the noun and an s.
std::string formatCount(std::uint64_t count, std::string_view noun, std::string_view plural = {});
/// "12.4 ms": three significant digits in ns, µs, ms or s.
std::string formatDuration(Nanoseconds duration);
/// "14880.326983530": seconds, as perf prints them and --time takes them.
std::string formatTimestamp(Nanoseconds time);
/// "486 MiB"
std::string formatBytes(std::uint64_t bytes);
/// 0 when there is no whole.
constexpr double fractionOf(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}
/// "12.3%" for a share of 0.123. A share that is not zero never shows as zero.
std::string formatPercent(double share);
std::string formatQuantity(std::uint64_t amount, Unit unit);
/// "ns", "cycles"; empty for a plain number.
std::string_view unitName(Unit unit);

} // namespace perfscope
