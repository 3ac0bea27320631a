// A loaded trace. It does not change once it is published, so readers take no locks.
#pragma once

#include "core/base/notices.h"
#include "core/perfdata/event_table.h"
#include "core/perfdata/file_facts.h"
#include "core/perfdata/host_facts.h"
#include "core/perfdata/record_store.h"
#include "core/store/address_spaces.h"
#include "core/store/decoded.h"
#include "core/store/details.h"
#include "core/store/event.h"
#include "core/store/fields.h"
#include "core/store/sample_table.h"
#include "core/store/spans.h"
#include "core/store/stacks.h"
#include "core/store/tasks.h"

#include <functional>
#include <map>
#include <memory>

namespace perfscope {

enum class GapKind { Lost, Throttled };

/// A stretch in which samples are missing.
struct Gap {
    GapKind kind = GapKind::Lost;
    TimeRange range;
    /// kNoCpu when the trace does not say.
    CpuNumber cpu = kNoCpu;
    /// The task that was running when the gap was reported.
    TaskId task = kNoTask;
    std::uint64_t lostRecords = 0;
};

/// Adds a decoder's own sections to what the inspector shows of a sample.
using SampleDescriber =
    std::function<void(const Profile&, SampleIndex, std::vector<DetailSection>&)>;

/// It never moves, so fields and decoders may keep references to its parts.
struct Trace {
    FileFacts file;
    HostFacts host;
    IdVector<EventId, Event> events;
    SampleTable samples;
    TaskTable tasks;
    AddressSpaces spaces;
    StackTable stacks;
    /// See Callchain::rest. It has no frames.
    StackTable callchainRests;
    /// The binaries that were asked about stacks, and which file stood for each then.
    std::map<BinaryId, std::string> codeBehindStacks;
    /// Ordered by their beginning.
    std::vector<Gap> gaps;
    std::map<std::uint64_t, std::string> cgroupPaths;
    /// For a file that names its frames itself: the function at each offset that a frame has.
    std::map<BinaryId, std::map<FileOffset, std::string>> givenNames;
    /// Those of the samples.
    FieldRegistry fields;
    Decoded decoded;
    std::vector<SpanSource> spanSources;
    /// The samples come first.
    std::vector<std::unique_ptr<const Table>> tables;
    std::vector<SampleDescriber> describers;
    Notices notices;
    std::shared_ptr<const RecordStore> records;
    /// The events as the file describes them, for reading a record again.
    EventTable recordedEvents;

    /// Without timestamps, every time in the trace is a sample's position in the file.
    bool hasTime = false;
    /// Covers every timed sample, and the intervals that decoders add.
    TimeRange span;
    /// The time of the last record. Unlike `span`, it is known before the samples are decoded.
    Nanoseconds lastRecordTime = 0;

    const Event& eventOf(SampleIndex sample) const { return events[samples.event[sample]]; }

    /// The whole for a part, and otherwise the event itself.
    EventId wholeOf(EventId event) const { return events[event].whole.value_or(event); }

    std::uint64_t period(SampleIndex sample) const {
        const Event& event = eventOf(sample);
        const Column<std::uint64_t>& extra = event.columns.extraPeriod;
        return event.attr.defaultPeriod() + (extra.empty() ? 0 : extra[samples.row[sample]]);
    }

    /// The sample's value in one of its event's own columns.
    template <typename T>
    std::optional<T> value(Column<T> EventColumns::* column, SampleIndex sample) const {
        const Column<T>& values = eventOf(sample).columns.*column;
        return values.empty() ? std::nullopt : std::optional(values[samples.row[sample]]);
    }

    std::optional<FrameId> leafFrame(SampleIndex sample) const {
        const std::span<const FrameId> frames = stacks[samples.stack[sample]];
        return frames.empty() ? std::nullopt : std::optional(frames.front());
    }

    /// The events for which `test`, a function of an Event, holds.
    template <typename Test>
    std::vector<EventId> eventsWhere(Test test) const {
        std::vector<EventId> found;
        for (const EventId event : events.ids()) {
            if (test(events[event])) {
                found.push_back(event);
            }
        }
        return found;
    }

    const Table& sampleRows() const { return *tables.front(); }
    /// Spans have those of samples too.
    const FieldRegistry& fieldsOfAnyTable() const { return findTable(kSpansTable)->fields(); }
    /// Null when it has none of that name.
    const Table* findTable(std::string_view name) const {
        const auto found = std::ranges::find(tables, name, &Table::name);
        return found == tables.end() ? nullptr : found->get();
    }
};

} // namespace perfscope
