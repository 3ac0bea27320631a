#include "core/decoders/dtl/dispatch_log.h"

#include "core/store/trace.h"

#include <algorithm>
#include <limits>

namespace perfscope {

std::optional<Nanoseconds> TimebaseClock::timeOf(TimebaseTicks timebase) const {
    if (timebase < boot) {
        return std::nullopt;
    }
    // Whole seconds are split off, since ticks times 1e9 overflows after 36 s.
    constexpr std::uint64_t kMostSeconds =
        std::numeric_limits<std::int64_t>::max() / kNanosecondsPerSecond;
    const std::uint64_t seconds = (timebase - boot) / ticksPerSecond;
    if (seconds > kMostSeconds) {
        return std::nullopt;
    }
    return seconds * kNanosecondsPerSecond + duration((timebase - boot) % ticksPerSecond);
}

const DispatchEntry& DispatchLog::entryOf(const Trace& trace, SampleIndex sample) const {
    const VcpuLog& log = cpus[trace.samples.cpu[sample]];
    return log.entries[trace.samples.row[sample] - log.firstRow];
}

std::size_t VcpuLog::firstFrom(Nanoseconds time) const {
    return std::ranges::lower_bound(entries, time, {}, &DispatchEntry::time) - entries.begin();
}

std::optional<ThreadId> threadOfEntry(const TaskTable& tasks, const DispatchLog& log, CpuNumber cpu,
                                      std::size_t position) {
    const TaskId task = log.taskOf(cpu, position);
    return task == kNoTask ? std::nullopt : std::optional(tasks.tasks[task].thread);
}

const DispatchLog* timedDispatchLog(const Trace& trace) {
    const auto* log = trace.decoded.dispatches.get();
    return log != nullptr && trace.events[log->event].carries(SampleBit::Time) ? log : nullptr;
}

} // namespace perfscope
