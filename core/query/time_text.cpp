#include "core/query/time_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

namespace perfscope {
namespace {

constexpr std::size_t kDigitsOfSecond = 9;
constexpr std::uint64_t kWholeInBillionths = 100'000'000'000;

/// The number times 10 to the `digits`, if that is whole.
std::optional<std::uint64_t> parseScaled(std::string_view text, std::size_t digits) {
    const std::size_t point = std::min(text.find('.'), text.size());
    const std::string fraction(text.substr(std::min(point + 1, text.size())));
    const std::string all = std::string(text.substr(0, point)) + fraction;
    std::uint64_t number = 0;
    if (all.empty() || fraction.size() > digits || !std::ranges::all_of(all, absl::ascii_isdigit) ||
        !absl::SimpleAtoi(all + std::string(digits - fraction.size(), '0'), &number)) {
        return std::nullopt;
    }
    return number;
}

std::optional<std::uint64_t> parsePercent(std::string_view text) {
    return text.ends_with('%') ? parseScaled(text.substr(0, text.size() - 1), kDigitsOfSecond)
                               : std::nullopt;
}

std::pair<std::string, std::string> splitAt(std::string_view text, char separator) {
    const std::size_t place = std::min(text.find(separator), text.size());
    std::pair<std::string, std::string> parts(text.substr(0, place),
                                              text.substr(std::min(place + 1, text.size())));
    std::erase_if(parts.first, absl::ascii_isspace);
    std::erase_if(parts.second, absl::ascii_isspace);
    return parts;
}

/// "10%-20%", "10%/2", or "10%" for the first tenth.
std::optional<TimeBounds> parseOneSlice(std::string_view text) {
    std::optional<std::uint64_t> begin;
    std::optional<std::uint64_t> end;
    if (const auto [from, to] = splitAt(text, '-'); !to.empty()) {
        begin = parsePercent(from);
        end = parsePercent(to);
    } else {
        const auto [size, number] = splitAt(text, '/');
        const std::uint64_t width = parsePercent(size).value_or(0);
        const std::uint64_t count = number.empty() ? 1 : parseScaled(number, 0).value_or(0);
        if (width > 0 && count > 0 && count <= kWholeInBillionths / width) {
            begin = width * (count - 1);
            end = width * count;
        }
    }
    if (!begin || !end || *end > kWholeInBillionths) {
        return std::nullopt;
    }
    return TimeBounds{{TimeBounds::From::Percent, *begin}, {TimeBounds::From::Percent, *end}};
}

std::optional<TimeBounds> parseSlices(std::string_view text) {
    const auto [first, rest] = splitAt(text, ',');
    std::optional<TimeBounds> bounds = parseOneSlice(first);
    if (bounds && !rest.empty()) {
        const std::optional<TimeBounds> later = parseSlices(rest);
        if (later && later->begin != bounds->end) {
            throw UsageError(
                fmt::format("The slices \"{}\" leave a gap, and a time range cannot.", text));
        }
        return later ? std::optional(TimeBounds{bounds->begin, later->end}) : std::nullopt;
    }
    return bounds;
}

std::optional<TimeBounds::Bound> parseBound(const std::string& text, Nanoseconds unbounded) {
    const std::optional<Nanoseconds> sinceStart = parseDuration(text);
    const std::optional<Nanoseconds> time =
        sinceStart ? sinceStart : (text.empty() ? unbounded : parseSeconds(text));
    if (!time) {
        return std::nullopt;
    }
    return TimeBounds::Bound{
        sinceStart ? TimeBounds::From::TraceStart : TimeBounds::From::ClockZero,
        std::min(*time, kNoTime - 1)};
}

Nanoseconds timeOfBound(TimeBounds::Bound bound, const Trace& trace) {
    const Nanoseconds start = trace.span.begin;
    if (bound.from != TimeBounds::From::Percent) {
        return bound.from == TimeBounds::From::ClockZero
                   ? bound.amount
                   : start + std::min(bound.amount, kNoTime - start);
    }
    if (bound.amount == 0 || bound.amount >= kWholeInBillionths) {
        return bound.amount == 0 ? start : trace.span.end;
    }
    // As in perf, the percentages run from the first sample to the last.
    const SampleIndex timed = trace.samples.lowerBound(kNoTime);
    const TimeRange sampled =
        timed > 1 ? TimeRange{trace.samples.time.front(), trace.samples.time[timed - 1]}
                  : trace.span;
    return sampled.begin +
           static_cast<Nanoseconds>(
               (__uint128_t{sampled.duration()} * bound.amount + kWholeInBillionths / 2) /
               kWholeInBillionths);
}

std::string withUnit(Nanoseconds time) {
    std::string text = formatTimestamp(time);
    text.erase(text.find_last_not_of('0') + 1);
    text.erase(text.find_last_not_of('.') + 1);
    return text + "s";
}

} // namespace

std::optional<Nanoseconds> parseSeconds(std::string_view text) {
    return parseScaled(text, kDigitsOfSecond);
}

std::optional<Nanoseconds> parseDuration(std::string_view text) {
    constexpr auto kDigitsOfUnit = std::to_array<std::pair<std::string_view, std::size_t>>(
        {{"ns", 0}, {"us", 3}, {"µs", 3}, {"ms", 6}, {"s", kDigitsOfSecond}});
    for (const auto& [unit, digits] : kDigitsOfUnit) {
        if (text.ends_with(unit)) {
            return parseScaled(text.substr(0, text.size() - unit.size()), digits);
        }
    }
    return std::nullopt;
}

TimeRange TimeBounds::in(const Trace& trace) const {
    const Nanoseconds from = timeOfBound(begin, trace);
    return {from, std::max(from, timeOfBound(end, trace))};
}

TimeBounds parseTimeBounds(std::string_view text) {
    std::optional<TimeBounds> bounds;
    if (text.contains('%')) {
        bounds = parseSlices(text);
    } else {
        const auto [from, to] = splitAt(text, ',');
        const auto begin = parseBound(from, 0);
        if (const auto last = parseBound(to, kNoTime); begin && last) {
            bounds = {*begin, {last->from, last->amount + 1}};
        }
    }
    if (!bounds) {
        throw UsageError(
            fmt::format("\"{}\" is not a time range. Give FROM,TO in seconds as perf prints them "
                        "(14880.25,14880.5), with units from the trace's start (200ms,1.5s), or as "
                        "percentages (10%-20%).",
                        text));
    }
    if (bounds->begin.from == bounds->end.from && bounds->end.amount <= bounds->begin.amount) {
        throw UsageError(fmt::format("The time range \"{}\" ends before it begins.", text));
    }
    return *bounds;
}

std::string formatTimeRange(TimeRange range) {
    return formatTimestamp(range.begin) + "," +
           (range.end == kNoTime ? "" : formatTimestamp(range.end - 1));
}

std::string explainMissedRange(const Trace& trace, TimeRange range) {
    if (range.overlap(trace.span) > 0 || trace.span.duration() == 0) {
        return {};
    }
    std::string text = fmt::format(
        "The time range selects nothing: the trace lasts {}, from {} to {} on its own clock.",
        formatDuration(trace.span.duration()), formatTimestamp(trace.span.begin),
        formatTimestamp(trace.span.end - 1));
    if (range.duration() == 0 || range.end > trace.span.begin) {
        return text;
    }
    const bool fitsTheRuler = range.begin < trace.span.duration();
    return text + fmt::format(" For times since its start, as on the ruler, add a unit: {},{}.",
                              withUnit(fitsTheRuler ? range.begin : 0),
                              withUnit(fitsTheRuler ? range.end - 1 : trace.span.duration()));
}

} // namespace perfscope
