// What cost is measured in: a numeric field of the samples, or time that several tables give.
#pragma once

#include "core/query/selection.h"
#include "core/store/table.h"

namespace perfscope {

/// OffCpu is the waiting that is not known to have been for a CPU.
enum class CostKind : std::uint8_t { OnCpu, OffCpu, Runnable, Stolen };
inline constexpr std::size_t kCostKindCount = indexOf(CostKind::Stolen) + 1;

/// The rows of one table that have some of a weight, and how much each has.
struct CostPart {
    const Table* table = nullptr;
    Selection selection;
    /// Unsigned. Its name is that of the column in a report.
    Field amount;
    CostKind kind = CostKind::OnCpu;
    /// If not empty, `amount` divides into these kinds, each with its own amount.
    std::vector<std::pair<CostKind, Field>> kinds;
};

/// Every view, report and export adds up the same parts, and so has the same total.
struct Costing {
    std::vector<CostPart> parts;
    Unit unit = Unit::Count;
    /// A sentence for the view to show, such as how much the time range leaves out.
    std::string remark;
};

/// To add one that is more than a field, define a Registration<Weighting>.
struct Weighting {
    int rank = 0;
    /// As --weight takes it.
    std::string name;
    /// Empty where the event's name says it.
    std::string title;
    std::string description;
    /// The field of the samples that holds their cost. Empty counts them.
    std::string field;
    std::function<bool(const Trace&)> isAvailable;
    /// For a weight that no field of one event holds.
    std::function<Costing(const Profile&, const Selection&, const std::stop_token&)> ofTime;
    /// Its cost is the event's own: its periods, or its samples.
    bool countsTheEvent = false;

    /// The event whose samples have the cost: the one chosen, or else the first that has any.
    std::optional<EventId> eventFor(const Trace& trace, std::optional<EventId> chosen) const;
};

/// A registered one, or any numeric field. Throws UsageError.
Weighting findWeighting(const Trace& trace, std::string_view name);
/// Those worth offering with this event selected.
std::vector<Weighting> weightingsFor(const Trace& trace, std::optional<EventId> event);

/// Ids, addresses and points in time can be summed too, but not usefully.
bool measuresSomething(const Field& field);

/// A cost is a whole number and never negative, so this rounds, and leaves negative values out.
Field asCost(const Field& field);

/// Without an event in the selection, takes the weighting's own: events are never added.
Costing costingOf(const Profile& profile, const Selection& selection,
                  const std::stop_token& stop = {});

} // namespace perfscope
