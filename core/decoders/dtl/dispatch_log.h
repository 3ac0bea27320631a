// The dispatch trace log of a shared-processor POWER partition: each absence of each virtual CPU.
#pragma once

#include "core/base/column.h"
#include "core/base/ids.h"
#include "core/decoders/dtl/dispatch_reasons.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace perfscope {

struct Trace;

using TimebaseTicks = std::uint64_t;

/// Turns timebase values into the trace's clock. Both conversions are exact, and round down.
struct TimebaseClock {
    TimebaseTicks boot = 0;
    std::uint64_t ticksPerSecond = 1;

    /// Absent for a timebase before the boot, or centuries after it.
    std::optional<Nanoseconds> timeOf(TimebaseTicks timebase) const;
    /// For at most the three intervals of one entry, whose product with 1e9 fits in 64 bits.
    Nanoseconds duration(TimebaseTicks ticks) const {
        return ticks * kNanosecondsPerSecond / ticksPerSecond;
    }

    static constexpr std::uint64_t kNanosecondsPerSecond = 1'000'000'000;
};

/// One absence. The vCPU stops at `timebase`, waits, is ready, is queued, and then runs again.
struct DispatchEntry {
    /// kNoTime without a clock.
    Nanoseconds time;
    TimebaseTicks timebase : 63;
    /// Entries between the one before and this one were probably lost.
    bool followsLoss : 1;
    Address faultAddress;
    Address srr0;
    std::uint64_t srr1;
    std::uint32_t waitingTicks;
    std::uint32_t readyTicks;
    std::uint32_t queuedTicks;
    /// The physical processor thread that ran the vCPU afterwards.
    std::uint16_t processor;
    ReasonCode dispatchReason;
    ReasonCode preemptReason;

    TimebaseTicks stolenTicks() const { return TimebaseTicks{readyTicks} + queuedTicks; }
    TimebaseTicks absentTicks() const { return stolenTicks() + waitingTicks; }
    ReasonCode reason(ReasonKind kind) const {
        return kind == ReasonKind::Preempt ? preemptReason : dispatchReason;
    }
};

struct VcpuLog {
    /// The event's row of the first entry; the others follow.
    EventRow firstRow = 0;
    /// In time order.
    Column<DispatchEntry> entries;
};

/// An extension of the trace.
struct DispatchLog {
    /// The `vpa-dtl` event, which has a sample for each entry.
    EventId event{};
    /// Absent without a boot record; the entries then have no times.
    std::optional<TimebaseClock> clock;
    /// False when only some kinds of absence were logged, so that the time between two entries
    /// need not be running time.
    bool logsEveryAbsence = true;
    /// By CPU number.
    std::vector<VcpuLog> cpus;

    /// For a sample of `event`.
    const DispatchEntry& entryOf(const Trace& trace, SampleIndex sample) const;
    /// Whether that entry resumed on another processor than the one before it. Absent for a
    /// vCPU's first entry, and after a loss.
    std::optional<bool> changedProcessor(const Trace& trace, SampleIndex sample) const;
    /// Absent for an entry without a time.
    std::optional<SampleIndex> sampleOf(const Trace& trace, CpuNumber cpu, std::size_t entry) const;

    /// These two need the clock.
    TimeRange absenceOf(const DispatchEntry& entry) const {
        return {entry.time, entry.time + clock->duration(entry.absentTicks())};
    }
    TimeRange stealOf(const DispatchEntry& entry) const {
        const Nanoseconds end = absenceOf(entry).end;
        return {end - clock->duration(entry.stolenTicks()), end};
    }
};

/// The trace's log, if it has one whose entries lie on its timeline.
const DispatchLog* timedDispatchLog(const Trace& trace);

} // namespace perfscope
