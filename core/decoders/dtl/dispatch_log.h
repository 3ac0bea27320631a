// The dispatch trace log of a shared-processor POWER partition: each absence of each virtual CPU.
#pragma once

#include "core/base/column.h"
#include "core/base/ids.h"
#include "core/decoders/dtl/dispatch_reasons.h"

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <vector>

namespace perfscope {

struct TaskTable;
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

/// One of the three parts of an absence.
struct DispatchInterval {
    std::string_view title;
    /// The fields that hold it, in ticks under perf's name, and in nanoseconds.
    std::string_view ticksField;
    std::string_view durationField;
    std::string_view meaning;
    std::uint32_t DispatchEntry::* ticks;
};

/// In the order in which they happen.
inline constexpr std::array<DispatchInterval, 3> kDispatchIntervals{{
    {"Waiting", "dtl.waiting_to_ready_time", "dtl.waiting_ns",
     "with nothing to run, or waiting for a page", &DispatchEntry::waitingTicks},
    {"Ready", "dtl.ready_to_enqueue_time", "dtl.ready_ns",
     "runnable, but not yet on the hypervisor's queue", &DispatchEntry::readyTicks},
    {"Queued", "dtl.enqueue_to_dispatch_time", "dtl.queued_ns",
     "on the hypervisor's dispatch queue", &DispatchEntry::queuedTicks},
}};

struct VcpuLog {
    /// The event's row of the first entry; the others follow.
    EventRow firstRow = 0;
    /// In time order.
    Column<DispatchEntry> entries;

    /// The position of the first entry at or after `time`.
    std::size_t firstFrom(Nanoseconds time) const;
    /// Whether this entry resumed on another processor than the one before it. Absent for the
    /// first, and after a loss.
    std::optional<bool> changedProcessor(std::size_t position) const {
        if (position == 0 || entries[position].followsLoss) {
            return std::nullopt;
        }
        return entries[position].processor != entries[position - 1].processor;
    }
};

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
    /// By row: the task that was running. Empty when the trace does not say.
    Column<TaskId> tasks;
    /// By row.
    Column<SampleIndex> samples;
    /// By ReasonKind.
    std::array<std::bitset<kReasonCodeCount>, 2> usedReasons;
    /// The entries that follow a loss.
    std::uint64_t lossCount = 0;

    /// For a sample of `event`.
    const DispatchEntry& entryOf(const Trace& trace, SampleIndex sample) const;
    TaskId taskOf(CpuNumber cpu, std::size_t position) const {
        return tasks.empty() ? kNoTask : tasks[cpus[cpu].firstRow + position];
    }
    /// Absent for an entry without a time.
    std::optional<SampleIndex> sampleOf(CpuNumber cpu, std::size_t position) const {
        const VcpuLog& vcpu = cpus[cpu];
        return vcpu.entries[position].time == kNoTime
                   ? std::nullopt
                   : std::optional(samples[vcpu.firstRow + position]);
    }

    /// These two need the clock.
    TimeRange absenceOf(const DispatchEntry& entry) const {
        return {entry.time, entry.time + clock->duration(entry.absentTicks())};
    }
    TimeRange stealOf(const DispatchEntry& entry) const {
        const Nanoseconds end = absenceOf(entry).end;
        return {end - clock->duration(entry.stolenTicks()), end};
    }
};

std::optional<ThreadId> threadOfEntry(const TaskTable& tasks, const DispatchLog& log, CpuNumber cpu,
                                      std::size_t position);

/// The trace's log, if it has one whose entries lie on its timeline.
const DispatchLog* timedDispatchLog(const Trace& trace);

} // namespace perfscope
