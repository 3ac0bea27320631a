// The times that `--within` keeps: those of some spans, each on its own thread.
#pragma once

#include "core/base/time_set.h"
#include "core/store/row_set.h"
#include "core/store/tasks.h"

namespace perfscope {

struct SpanWindows {
    /// The spans, as rows of the table `spans`.
    RowSet rows;
    IdVector<ThreadId, TimeSet> threads;
    /// By CPU number: the spans that belong to no thread, such as interrupts.
    std::vector<TimeSet> cpus;

    /// Both are null where there is no span.
    const TimeSet* ofTask(const TaskTable& tasks, TaskId task) const {
        const TimeSet* times = task == kNoTask ? nullptr : &threads[tasks.tasks[task].thread];
        return times != nullptr && !times->empty() ? times : nullptr;
    }
    const TimeSet* ofCpu(CpuNumber cpu) const {
        return cpu < cpus.size() && !cpus[cpu].empty() ? &cpus[cpu] : nullptr;
    }

    bool holds(const TaskTable& tasks, TaskId task, CpuNumber cpu, Nanoseconds time) const {
        const auto has = [time](const TimeSet* times) {
            return times != nullptr && times->contains(time);
        };
        return has(ofTask(tasks, task)) || has(ofCpu(cpu));
    }
};

} // namespace perfscope
