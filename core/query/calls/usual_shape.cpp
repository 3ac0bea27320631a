#include "core/query/calls/usual_shape.h"

#include "core/store/cpu_event.h"

#include <set>

namespace perfscope {

StackShape usualShape(const Trace& trace) {
    constexpr std::size_t kMostLookedAt = 4096;
    const std::size_t count = std::min<std::size_t>(trace.samples.size(), kMostLookedAt);
    std::set<CommandId> programs;
    bool hasIdle = false;
    for (std::size_t index = 0; index < count; ++index) {
        const SampleIndex sample = index * trace.samples.size() / count;
        const TaskId task = trace.samples.task[sample];
        if (trace.tasks.isIdle(task)) {
            hasIdle = hasIdle || profilesTheCpu(trace.eventOf(sample));
        } else if (task != kNoTask) {
            programs.insert(trace.tasks.processes[trace.tasks.processOf(task)].command);
        }
    }
    return {.hidesIdle = hasIdle && !programs.empty(),
            .group = programs.size() > 1 ? RootGroup::Command : RootGroup::None};
}

} // namespace perfscope
