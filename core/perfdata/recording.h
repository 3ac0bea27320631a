// The result of the one sequential pass over a trace: everything but the samples themselves,
// which are only counted and divided into chunks that can be decoded in any order.
#pragma once

#include "core/base/notices.h"
#include "core/base/progress.h"
#include "core/perfdata/event_table.h"
#include "core/perfdata/file_facts.h"
#include "core/perfdata/host_facts.h"
#include "core/perfdata/record_store.h"
#include "core/perfdata/trace_input.h"

#include <deque>
#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

namespace perfscope {

inline constexpr std::string_view kShortRecordNotice =
    "Skipped a record that is shorter than its contents need.";

/// Whole records that follow each other in one file, from a sample to a sample.
struct SampleChunk {
    RecordLocation begin;
    std::uint32_t size = 0;
    /// The time of the last record before the chunk that had one; see SideBandRecord::time.
    Nanoseconds timeBefore = 0;
    /// A group read counts once for each member.
    std::vector<std::pair<EventId, std::uint32_t>> rowCounts;
};

/// What the scan found of one event's samples.
struct EventTally {
    std::uint64_t rows = 0;
    /// The fields that all its rows have. A group member's come from its leader's records.
    BitSet<SampleBit> carried;
    /// Its rows are counter values, whose differences are the periods.
    bool isCounted = false;
};

struct Recording {
    FileFacts file;
    HostFacts host;
    EventTable events;
    IdVector<EventId, EventTally> tallies;
    /// Whether any event has timestamps. Without, a record's time is the samples before it.
    bool hasTime = false;
    /// The latest that any record has, but for the fake ones of off-CPU totals.
    Nanoseconds lastTime = 0;
    std::shared_ptr<RecordStore> records;
    std::vector<SampleChunk> chunks;
    /// In time order, and in file order within one time.
    std::vector<SideBandRecord> sideBand;
    /// Those of `perf stat record`, in file order.
    std::vector<SideBandRecord> statRecords;
    /// Owns the bytes of the side-band records.
    std::deque<std::vector<std::byte>> sideBandBytes;
    AuxTrace aux;
    /// The tracing-data feature, which holds the tracepoints' formats.
    std::vector<std::byte> tracingData;

    ByteCursor cursor(const SideBandRecord& record) const { return {record.body, file.byteOrder}; }
};

/// Throws Error when it is not a trace; damage further on becomes a notice.
Recording readRecording(const TraceInput& input, Notices& notices, Progress& progress);

} // namespace perfscope
