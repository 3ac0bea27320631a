// The part of a trace that a view or a subcommand is about.
#pragma once

#include "core/store/table.h"
#include "core/store/trace.h"

#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace perfscope {

struct Selection {
    /// Absent means all events.
    std::optional<EventId> event;
    /// Absent means the whole trace, with the samples that have no time.
    std::optional<TimeRange> range;
    /// Empty means every row.
    std::string filter;
    /// The name of a Weighting, or of a numeric field.
    std::string weight = "period";
    /// A filter for spans. Unless it is empty, only what a thread did inside its own spans that
    /// match is selected.
    std::string within;

    /// Whether anything but the event and the range leaves rows out.
    bool isFiltered() const { return !filter.empty() || !within.empty(); }
    bool operator==(const Selection&) const = default;
};

/// The deepest naming that its filters need. Throws FilterError.
NameDepth needsOfSelection(const Trace& trace, const Selection& selection);

/// What its fields are to be read under. Throws as selectRows does.
Reading readingOf(const Profile& profile, const Selection& selection, const std::stop_token& stop);

/// The event counts only for samples. Throws FilterError, Cancelled, or Error when a field cannot
/// be read from the file any more.
RowSet selectRows(const Profile& profile, const Table& table, const Selection& selection,
                  const std::stop_token& stop = {});
/// The same among some of the rows around its range.
RowSet selectAmong(const Profile& profile, const Table& table, const RowSet& rows,
                   const Selection& selection, const std::stop_token& stop = {});
/// In time order.
RowSet selectSamples(const Profile& profile, const Selection& selection,
                     const std::stop_token& stop = {});

/// Throws UsageError.
const Table& requireTable(const Trace& trace, std::string_view name);

/// Without the parts of a whole.
std::vector<EventId> sampledEvents(const Trace& trace);
/// The event to show first: one that profiles the CPU if there is one, else the most sampled.
std::optional<EventId> defaultEvent(const Trace& trace);

/// What --event takes for a selection without an event.
inline constexpr std::string_view kAllEventsName = "all";

/// By its name, or by its name without modifiers where that fits only one. "NAME#2" is the second
/// of several with one name. Throws UsageError.
EventId findEvent(const Trace& trace, std::string_view name);
/// What findEvent takes for it.
std::string eventArgument(const Trace& trace, EventId event);
/// The same event in another trace. Sampled events with one name pair up in their order.
std::optional<EventId> counterpartOf(const Trace& trace, EventId event, const Trace& other);

} // namespace perfscope
