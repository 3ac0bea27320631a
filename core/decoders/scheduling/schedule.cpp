#include "core/decoders/scheduling/schedule.h"

#include <array>

namespace perfscope {

std::string_view stateName(ThreadState state) {
    static constexpr std::array<std::string_view, kThreadStateCount> kNames{
        "Running",         "Stolen",  "Preempted", "Queued", "Sleeping",
        "Uninterruptible", "Stopped", "Blocked",   "Unknown"};
    return kNames[indexOf(state)];
}

const CpuRuns* Schedule::runsOf(CpuNumber cpu) const {
    return cpu < cpus.size() && !cpus[cpu].empty() ? &cpus[cpu] : nullptr;
}

const ThreadStates* Schedule::statesOf(ThreadId thread) const {
    return indexOf(thread) < threads.size() && !threads[thread].empty() ? &threads[thread]
                                                                        : nullptr;
}

TaskId Schedule::taskAt(CpuNumber cpu, Nanoseconds time) const {
    const CpuRuns* runs = runsOf(cpu);
    const std::optional<std::size_t> index = runs != nullptr ? runs->indexAt(time) : std::nullopt;
    return index ? (*runs)[*index].task : kNoTask;
}

} // namespace perfscope
