// Times and ranges as users type them.
#pragma once

#include "core/store/trace.h"

namespace perfscope {

/// "14880.3269" as nanoseconds, without rounding; absent for any other text.
std::optional<Nanoseconds> parseSeconds(std::string_view text);
/// "200ms", "1.5s"; also ns, us and µs.
std::optional<Nanoseconds> parseDuration(std::string_view text);

/// A range before it is known which trace it is of.
struct TimeBounds {
    enum class From { ClockZero, TraceStart, Percent };
    struct Bound {
        From from = From::ClockZero;
        /// Nanoseconds, or billionths of a percent.
        std::uint64_t amount = 0;

        bool operator==(const Bound&) const = default;
    };

    Bound begin;
    /// Not included.
    Bound end{.amount = kNoTime};

    static TimeBounds of(TimeRange range) {
        return {{.amount = range.begin}, {.amount = range.end}};
    }
    TimeRange in(const Trace& trace) const;
};

/// "FROM,TO", where TO is included and either may be empty: in seconds on the trace's clock, or
/// with a unit from its start. Or perf's "10%-20%" and "10%/2". Throws UsageError.
TimeBounds parseTimeBounds(std::string_view text);
/// The text that gives `range` again.
std::string formatTimeRange(TimeRange range);

/// Why the range selects nothing of the trace, and what to type. Empty if it does select.
std::string explainMissedRange(const Trace& trace, TimeRange range);

} // namespace perfscope
