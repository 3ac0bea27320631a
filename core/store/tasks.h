// Who ran. The kernel reuses pids and tids, so each life of one gets an id of its own.
#pragma once

#include "core/base/ids.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace perfscope {

struct Process {
    /// -1 when only the thread's id is known.
    std::int32_t pid = 0;
    /// The last name of its main thread, or else of its first one; may be empty.
    std::string name;
    std::vector<ThreadId> threads;
    /// That of its name.
    CommandId command{};
    /// Absent when the trace does not say who started it.
    std::optional<ProcessId> parent;
    /// Its pid in a pid namespace of its own, where the trace shows that.
    std::optional<std::int32_t> innerPid;
};

/// One for each distinct name of a task.
struct CommandName {
    /// Empty for the tasks without one.
    std::string text;
    /// How many processes ended up with it.
    std::size_t processCount = 0;
};

struct Thread {
    ProcessId process{};
    std::int32_t tid = 0;
    /// Its last name; empty when the trace has none.
    std::string name;
    /// Absent when it happened outside the recording.
    std::optional<Nanoseconds> started;
    std::optional<Nanoseconds> exited;
    /// One for each of its names, in time order. Never empty.
    std::vector<TaskId> tasks;
};

/// A thread under one of the names that it had.
struct Task {
    ThreadId thread{};
    std::int32_t pid = 0;
    std::int32_t tid = 0;
    std::optional<std::string> comm;
    /// When it took that name; 0 for its first.
    Nanoseconds since = 0;
    CommandId command{};
};

struct TaskTable {
    IdVector<ProcessId, Process> processes;
    IdVector<ThreadId, Thread> threads;
    IdVector<TaskId, Task> tasks;
    IdVector<CommandId, CommandName> commands;

    TaskId taskAt(ThreadId thread, Nanoseconds time) const {
        const std::vector<TaskId>& own = threads[thread].tasks;
        return std::ranges::upper_bound(own.begin() + 1, own.end(), time, {},
                                        [this](TaskId task) { return tasks[task].since; })[-1];
    }

    /// "clerk 1 (24135)", or "thread 24135" when it has no name.
    std::string label(ThreadId thread) const;
    std::string label(ProcessId process) const;
    std::string label(CommandId command) const;

    ProcessId processOf(TaskId task) const { return threads[tasks[task].thread].process; }
    bool isIdle(TaskId task) const { return task != kNoTask && tasks[task].tid == 0; }
};

} // namespace perfscope
