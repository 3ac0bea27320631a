#include "core/query/selection.h"

#include "core/base/text.h"
#include "core/load/hybrid_events.h"
#include "core/query/filter.h"
#include "core/query/within.h"
#include "core/store/cpu_event.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace perfscope {
namespace {

/// "cycles" for "cycles:ppp", "cpu_core/cycles/P" and "cycles/period=5/"; a tracepoint's whole
/// name.
bool isPlainNameOf(const Event& event, std::string_view name) {
    const std::string_view full = event.name;
    const auto endsAt = [&](std::size_t start, std::string_view separators) {
        const std::size_t end = start + name.size();
        return full.substr(start).starts_with(name) && end < full.size() &&
               separators.contains(full[end]);
    };
    const std::size_t slash = full.find('/');
    return (name.ends_with('/') && full.starts_with(name)) ||
           endsAt(0, event.attr.type == kTracepointEvent ? "/" : ":/") ||
           (slash != std::string_view::npos && endsAt(slash + 1, ":/,"));
}

std::vector<EventId> eventsNamed(const Trace& trace, std::string_view name) {
    return trace.eventsWhere([&](const Event& event) { return event.name == name; });
}

std::vector<EventId> eventsMeantBy(const Trace& trace, std::string_view name) {
    if (const std::vector<EventId> exact = eventsNamed(trace, name); !exact.empty()) {
        return {std::ranges::max(exact, {},
                                 [&](EventId event) { return trace.events[event].sampleCount; })};
    }
    const std::size_t mark = std::min(name.rfind('#'), name.size());
    const std::vector<EventId> namesakes = eventsNamed(trace, name.substr(0, mark));
    for (std::size_t index = 0; index < namesakes.size(); ++index) {
        if (name.substr(mark + 1) == std::to_string(index + 1)) {
            return {namesakes[index]};
        }
    }
    const std::vector<EventId> wholes = trace.eventsWhere([&](const Event& event) {
        return !event.parts.empty() &&
               (event.name == withoutPrecision(name) || isPlainNameOf(event, name));
    });
    return !wholes.empty()
               ? wholes
               : trace.eventsWhere([&](const Event& event) { return isPlainNameOf(event, name); });
}

} // namespace

NameDepth needsOfSelection(const Trace& trace, const Selection& selection) {
    return std::max(Filter(selection.filter, trace.fieldsOfAnyTable()).needs(),
                    Filter(selection.within, trace.fieldsOfAnyTable()).needs());
}

Reading readingOf(const Profile& profile, const Selection& selection, const std::stop_token& stop) {
    return {profile, selection.range, stop, false, windowsOf(profile, selection, stop)};
}

RowSet selectRows(const Profile& profile, const Table& table, const Selection& selection,
                  const std::stop_token& stop) {
    return selectAmong(profile, table, table.rowsAround(selection.range), selection, stop);
}

RowSet selectAmong(const Profile& profile, const Table& table, const RowSet& rows,
                   const Selection& selection, const std::stop_token& stop) {
    const Filter filter(selection.filter, table.fields());
    const bool keepsAll =
        table.keepsAll(selection.event, selection.range.has_value()) && selection.within.empty();
    if (keepsAll && selection.filter.empty()) {
        return rows;
    }
    const Reading reading = readingOf(profile, selection, stop);
    return rows.where(stop, [&](RowSet::Block block, std::vector<RowIndex>& matches) {
        std::vector<RowIndex> kept;
        if (!keepsAll) {
            table.keep(reading, selection.event, block, kept);
            block = kept;
        }
        filter.keepMatches(reading, block, matches);
    });
}

RowSet selectSamples(const Profile& profile, const Selection& selection,
                     const std::stop_token& stop) {
    return selectRows(profile, profile.trace->sampleRows(), selection, stop);
}

const Table& requireTable(const Trace& trace, std::string_view name) {
    if (const Table* table = trace.findTable(name)) {
        return *table;
    }
    std::vector<std::string_view> names(trace.tables.size());
    std::ranges::transform(trace.tables, names.begin(), &Table::name);
    throw UsageError(
        fmt::format("The trace has no table \"{}\". It has {}.", name, fmt::join(names, ", ")));
}

std::vector<EventId> sampledEvents(const Trace& trace) {
    return trace.eventsWhere(
        [](const Event& event) { return event.sampleCount > 0 && !event.whole; });
}

std::optional<EventId> defaultEvent(const Trace& trace) {
    const std::vector<EventId> sampled = sampledEvents(trace);
    const auto best = std::ranges::max_element(sampled, {}, [&](EventId event) {
        return std::pair(profilesTheCpu(trace.events[event]), trace.events[event].sampleCount);
    });
    return best == sampled.end() ? std::nullopt : std::optional(*best);
}

EventId findEvent(const Trace& trace, std::string_view name) {
    const std::vector<EventId> plain = eventsMeantBy(trace, name);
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

std::string eventArgument(const Trace& trace, EventId event) {
    const std::string& name = trace.events[event].name;
    const std::vector<EventId> namesakes = eventsNamed(trace, name);
    return namesakes.size() == 1
               ? name
               : fmt::format("{}#{}", name,
                             std::ranges::find(namesakes, event) - namesakes.begin() + 1);
}

std::optional<EventId> counterpartOf(const Trace& trace, EventId event, const Trace& other) {
    if (&trace == &other) {
        return event;
    }
    const std::string& name = trace.events[event].name;
    const auto isLikeIt = [&](const Event& each) {
        return each.name == name && each.sampleCount > 0;
    };
    const std::vector<EventId> ours = trace.eventsWhere(isLikeIt);
    const std::size_t place = std::ranges::lower_bound(ours, event) - ours.begin();
    std::vector<EventId> theirs = other.eventsWhere(isLikeIt);
    if (theirs.empty()) {
        theirs = eventsMeantBy(other, name);
        theirs.resize(theirs.size() == 1 ? 1 : 0);
    }
    return place < theirs.size() ? std::optional(theirs[place]) : std::nullopt;
}

} // namespace perfscope
