// What queries need of any kind of rows: samples, spans, waits or counters.
#pragma once

#include "core/store/fields.h"
#include "core/store/row_set.h"

namespace perfscope {

/// A place on the timeline, such as a wait or a dispatch. An instant has an empty range.
struct Moment {
    TimeRange range;
    std::optional<ThreadId> thread;
    std::optional<CpuNumber> cpu;
    /// For a pair of events: its row in the table `spans`.
    std::optional<RowIndex> span;

    bool operator==(const Moment&) const = default;
};

struct ThreadTime {
    ThreadId thread{};
    TimeRange range;
};

/// Where a row can be seen.
struct RowPlace {
    std::optional<SampleIndex> sample;
    std::optional<Moment> moment;
};

inline constexpr std::string_view kSamplesTable = "samples";
inline constexpr std::string_view kSpansTable = "spans";
inline constexpr std::string_view kWaitsTable = "waits";
inline constexpr std::string_view kOffCpuTable = "offcpu";
inline constexpr std::string_view kCountersTable = "counters";

/// Immutable, so any thread may read it.
class Table {
public:
    virtual ~Table() = default;

    virtual std::string_view name() const = 0;
    virtual const FieldRegistry& fields() const = 0;
    /// Samples belong to events, and their rows are in time order. Neither holds for spans.
    bool holdsSamples() const { return name() == kSamplesTable; }

    /// Among these are all the rows that touch `range`, or all rows without one.
    virtual RowSet rowsAround(const std::optional<TimeRange>& range) const = 0;
    /// Whether every one of them counts for a selection of this event, with or without a range.
    virtual bool keepsAll(std::optional<EventId> event, bool hasRange) const = 0;
    /// Appends those that do.
    virtual void keep(const Reading& reading, std::optional<EventId> event, RowSet::Block rows,
                      std::vector<RowIndex>& kept) const = 0;

    virtual void readStacks(RowSet::Block rows, std::span<StackId> stacks) const = 0;
    virtual void readTasks(RowSet::Block rows, std::span<TaskId> tasks) const = 0;
    virtual RowPlace placeOf(RowIndex row) const = 0;
};

/// Makes `Trace::tables` of the samples and of the span sources, once all fields are there.
void addTables(Trace& trace);

} // namespace perfscope
