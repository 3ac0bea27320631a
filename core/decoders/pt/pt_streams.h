// What a recording says about its PT streams: their bytes, their clock, and which thread and
// which events each one belonged to at any time.
#pragma once

#include "core/decoders/pt/pt_clock.h"
#include "core/perfdata/recording.h"

#include <map>

namespace perfscope {

/// From the AUXTRACE_INFO record and the PT event's configuration.
struct PtSetup {
    explicit PtSetup(const Recording& recording);

    PtClockRates rates;
    bool tracesBranches = true;
    bool isSnapshot = false;
    /// Threads are told by the sched_switch tracepoint, as on kernels before 4.3.
    bool switchesByTracepoint = false;

    /// Absent for a TSC of 0, and when the trace cannot convert it.
    std::optional<Nanoseconds> timeOf(std::uint64_t tsc) const;

private:
    bool convertsTime_ = false;
    unsigned shift_ = 0;
    std::uint64_t multiplier_ = 0;
    std::uint64_t zero_ = 0;
};

/// One AUX buffer, without the padding that perf added.
struct PtPiece {
    RecordLocation location;
    /// The sum of the sizes of the stream's earlier pieces.
    std::uint64_t position = 0;
    std::uint64_t size = 0;
    std::uint64_t reference = 0;
    bool continuesLast = false;
};

struct PtThread {
    std::int32_t pid = kNoTid;
    std::int32_t tid = kNoTid;
};

struct PtStream {
    std::uint32_t ring = 0;
    /// A stream follows either a CPU or a thread.
    CpuNumber cpu = kNoCpu;
    std::int32_t tid = kNoTid;
    std::vector<PtPiece> pieces;
    /// These hold from a time on, and are in time order.
    std::vector<std::pair<Nanoseconds, PtThread>> threads;
    std::map<std::uint64_t, std::vector<std::pair<Nanoseconds, EventId>>> eventsOfCounter;

    std::optional<PtThread> threadAt(Nanoseconds time) const;
    std::optional<EventId> eventAt(unsigned counter, Nanoseconds time) const;
};

std::vector<PtStream> findPtStreams(const Recording& recording, const PtSetup& setup);

/// Bytes at the positions that PtPiece counts. Throws Error.
std::vector<std::byte> readPtBytes(const RecordStore& records, std::span<const PtPiece> pieces,
                                   std::uint64_t position, std::uint64_t size);

} // namespace perfscope
