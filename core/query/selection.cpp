#include "core/query/selection.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/query/cpu_event.h"
#include "core/query/filter.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace perfscope {
namespace {

/// "cycles" for "cycles:ppp", "cpu_core/cycles/P" and "cycles/period=5/"; a tracepoint's whole
/// name.
bool isPlainNameOf(const Event& event, std::string_view name) {
    const std::string_view full = event.name;
    const auto endsAt = [&](std::size_t start, std::string_view separators) {
        const std::size_t end = start + name.size();
        return full.substr(start).starts_with(name) && end < full.size() &&
               separators.find(full[end]) != std::string_view::npos;
    };
    const std::size_t slash = full.find('/');
    return endsAt(0, event.attr.type == kTracepointEvent ? "/" : ":/") ||
           (slash != std::string_view::npos && endsAt(slash + 1, ":/,"));
}

} // namespace

std::optional<std::size_t> SampleSet::positionOf(SampleIndex sample) const {
    const std::size_t position =
        listed_.empty()
            ? std::size_t{sample} - first_
            : static_cast<std::size_t>(std::ranges::lower_bound(listed_, sample) - listed_.begin());
    return position < size_ && (*this)[position] == sample ? std::optional(position) : std::nullopt;
}

std::span<const SampleIndex> SampleSet::slice(std::size_t begin, std::size_t end,
                                              std::vector<SampleIndex>& scratch) const {
    if (!listed_.empty()) {
        return std::span(listed_).subspan(begin, end - begin);
    }
    scratch.resize(end - begin);
    std::iota(scratch.begin(), scratch.end(), static_cast<SampleIndex>(first_ + begin));
    return scratch;
}

void SampleSet::forEachBlock(
    const std::stop_token& stop,
    const std::function<void(std::size_t position, std::span<const SampleIndex>)>& visit) const {
    parallelBlocks(size_, kBlockSize, [&](std::size_t begin, std::size_t end) {
        throwIfStopped(stop);
        std::vector<SampleIndex> scratch;
        visit(begin, slice(begin, end, scratch));
    });
}

SampleSet selectSamples(const Profile& profile, const Selection& selection,
                        const std::stop_token& stop) {
    const Trace& trace = *profile.trace;
    const SampleTable& samples = trace.samples;
    const Filter filter(selection.filter, trace.fields);
    const SampleIndex first = selection.range ? samples.lowerBound(selection.range->begin) : 0;
    SampleSet inRange(first, selection.range
                                 ? std::max(first, samples.lowerBound(selection.range->end))
                                 : samples.size());
    const bool hasOtherEvents =
        selection.event && trace.events[*selection.event].sampleCount != samples.size();
    if (!hasOtherEvents && selection.filter.empty()) {
        return inRange;
    }

    // Each block's matches are written at its own position, and then moved together.
    Column<SampleIndex> listed(inRange.size());
    std::vector<std::size_t> counts(blockCount(inRange.size(), SampleSet::kBlockSize));
    inRange.forEachBlock(stop, [&](std::size_t position, std::span<const SampleIndex> block) {
        if (hasOtherEvents) {
            std::size_t count = 0;
            for (const SampleIndex sample : block) {
                listed[position + count] = sample;
                count += samples.event[sample] == *selection.event ? 1 : 0;
            }
            block = std::span(listed).subspan(position, count);
        }
        std::vector<SampleIndex> matches;
        filter.keepMatches(profile, block, matches);
        std::ranges::copy(matches, listed.data() + position);
        counts[position / SampleSet::kBlockSize] = matches.size();
    });
    std::size_t total = 0;
    for (std::size_t block = 0; block < counts.size(); ++block) {
        std::memmove(listed.data() + total, listed.data() + block * SampleSet::kBlockSize,
                     counts[block] * sizeof(SampleIndex));
        total += counts[block];
    }
    listed.resize(total);
    if (total < listed.capacity() / 2) {
        listed.shrink_to_fit();
    }
    return SampleSet(std::move(listed));
}

std::optional<EventId> defaultEvent(const Trace& trace) {
    const std::vector<EventId> sampled =
        trace.eventsWhere([](const Event& event) { return event.sampleCount > 0; });
    const auto best = std::ranges::max_element(sampled, {}, [&](EventId event) {
        return std::pair(profilesTheCpu(trace.events[event]), trace.events[event].sampleCount);
    });
    return best == sampled.end() ? std::nullopt : std::optional(*best);
}

EventId findEvent(const Trace& trace, std::string_view name) {
    const auto exact = trace.eventsWhere([&](const Event& event) { return event.name == name; });
    if (!exact.empty()) {
        return *std::ranges::max_element(
            exact, {}, [&](EventId event) { return trace.events[event].sampleCount; });
    }
    const auto plain =
        trace.eventsWhere([&](const Event& event) { return isPlainNameOf(event, name); });
    if (plain.size() == 1) {
        return plain.front();
    }
    constexpr std::size_t kMostListed = 12;
    std::vector<std::string> names(trace.events.size());
    std::ranges::transform(trace.events, names.begin(), &Event::name);
    throw UsageError(fmt::format(
        "{} event of the trace is called \"{}\". {}", plain.empty() ? "No" : "More than one", name,
        names.size() <= kMostListed
            ? fmt::format("It has {}.", fmt::join(names, ", "))
            : fmt::format("Did you mean \"{}\"?", *nearestWord(name, names))));
}

std::optional<Nanoseconds> parseSeconds(std::string_view text) {
    constexpr std::size_t kFractionDigits = 9;
    const std::size_t point = std::min(text.find('.'), text.size());
    std::string fraction(text.substr(std::min(point + 1, text.size())));
    const std::string digits = std::string(text.substr(0, point)) + fraction;
    Nanoseconds time = 0;
    if (digits.empty() || fraction.size() > kFractionDigits ||
        !std::ranges::all_of(digits, absl::ascii_isdigit) ||
        !absl::SimpleAtoi(digits + std::string(kFractionDigits - fraction.size(), '0'), &time)) {
        return std::nullopt;
    }
    return time;
}

TimeRange parseTimeRange(std::string_view text) {
    const auto bound = [&](std::string_view part, Nanoseconds unbounded) {
        std::string trimmed(part);
        absl::StripAsciiWhitespace(&trimmed);
        const std::optional<Nanoseconds> time = trimmed.empty() ? unbounded : parseSeconds(trimmed);
        if (!time) {
            throw UsageError(fmt::format(
                "\"{}\" is not a time range. Give FROM,TO in seconds, such as 14880.25,14880.5.",
                text));
        }
        return std::min(*time, kNoTime - 1);
    };
    const std::size_t comma = std::min(text.find(','), text.size());
    const TimeRange range{bound(text.substr(0, comma), 0),
                          bound(text.substr(std::min(comma + 1, text.size())), kNoTime) + 1};
    if (range.end <= range.begin) {
        throw UsageError(fmt::format("The time range \"{}\" ends before it begins.", text));
    }
    return range;
}

std::string formatTimeRange(TimeRange range) {
    return formatTimestamp(range.begin) + "," +
           (range.end == kNoTime ? "" : formatTimestamp(range.end - 1));
}

} // namespace perfscope
