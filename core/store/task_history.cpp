#include "core/store/task_history.h"

#include "core/store/timed_list.h"

#include <absl/container/flat_hash_map.h>

#include <mutex>

namespace perfscope {
namespace {

struct TaskTenure {
    Nanoseconds since = 0;
    TaskId task{};
};

struct ProcessTenure {
    Nanoseconds since = 0;
    ProcessId process{};
};

} // namespace

struct TaskHistory::State {
    TaskTable& table;
    std::mutex mutex;
    absl::flat_hash_map<std::int32_t, std::vector<TaskTenure>> byTid;
    absl::flat_hash_map<std::int32_t, std::vector<ProcessTenure>> byPid;
    /// Threads that samples name although the tid is another's then, or is not yet born.
    absl::flat_hash_map<std::pair<std::int32_t, std::int32_t>, TaskId> strays;

    ProcessId processAt(Nanoseconds time, std::int32_t pid) {
        // Threads whose process is unknown need not share one.
        if (pid < 0) {
            return table.processes.add({.pid = pid});
        }
        std::vector<ProcessTenure>& tenures = byPid[pid];
        if (countBegun(tenures, time) == 0) {
            tenures.insert(tenures.begin(), {0, table.processes.add({.pid = pid})});
        }
        return tenures[countBegun(tenures, time) - 1].process;
    }

    TaskId addThread(ProcessId process, std::int32_t tid, std::optional<std::string> comm) {
        const ThreadId thread = table.threads.add({.process = process, .tid = tid});
        table.processes[process].threads.push_back(thread);
        return addTask({thread, table.processes[process].pid, tid,
                        tid == 0 ? std::optional<std::string>("swapper") : std::move(comm)});
    }

    TaskId addTask(const Task& task) {
        return table.threads[task.thread].tasks.emplace_back(table.tasks.add(task));
    }

    Found describe(TaskId task, TimeRange during) const {
        const ThreadId thread = table.tasks[task].thread;
        return {task, thread, table.threads[thread].process, during};
    }

    Found find(Nanoseconds time, std::int32_t pid, std::int32_t tid) {
        pid = tid == 0 && pid < 0 ? 0 : pid;
        std::vector<TaskTenure>& tenures = byTid[tid];
        if (tenures.empty() && tid >= 0) {
            tenures.push_back({0, addThread(processAt(time, pid), tid, std::nullopt)});
        }
        TimeRange during{0, kNoTime};
        if (const std::size_t begun = countBegun(tenures, time, &during); begun > 0) {
            const TaskId task = tenures[begun - 1].task;
            if (pid < 0 || table.tasks[task].pid == pid) {
                return describe(task, during);
            }
        }
        const auto [stray, isNew] = strays.try_emplace({pid, tid});
        if (isNew) {
            stray->second = addThread(processAt(time, pid), tid, std::nullopt);
        }
        return describe(stray->second, during);
    }

    std::optional<TaskId> knownTask(Nanoseconds time, std::int32_t tid) const {
        const auto found = byTid.find(tid);
        const std::size_t begun = found == byTid.end() ? 0 : countBegun(found->second, time);
        return begun == 0 ? std::nullopt : std::optional(found->second[begun - 1].task);
    }

    Found begin(Nanoseconds time, TaskId task) {
        if (table.tasks[task].tid >= 0) {
            byTid[table.tasks[task].tid].push_back({time, task});
        }
        return describe(task, {time, kNoTime});
    }
};

TaskHistory::TaskHistory(TaskTable& table) : state_(new State{table}) {}

TaskHistory::~TaskHistory() = default;

TaskHistory::Found TaskHistory::fork(Nanoseconds time, std::int32_t pid, std::int32_t tid,
                                     std::int32_t parentPid, std::int32_t parentTid) {
    State& state = *state_;
    if (time == 0) {
        return state.find(time, pid, tid);
    }
    if (pid != parentPid && pid == tid) {
        state.byPid[pid].push_back({time, state.table.processes.add({.pid = pid})});
    }
    const std::optional<TaskId> parent = state.knownTask(time, parentTid);
    const TaskId task = state.addThread(state.processAt(time, pid), tid,
                                        parent ? state.table.tasks[*parent].comm : std::nullopt);
    state.table.threads.back().started = time;
    return state.begin(time, task);
}

TaskHistory::Found TaskHistory::rename(Nanoseconds time, std::int32_t pid, std::int32_t tid,
                                       std::string_view name) {
    State& state = *state_;
    const Found before = state.find(time, pid, tid);
    // A thread that calls exec takes over the tid of its process's exited leader.
    state.table.threads[before.thread].exited.reset();
    Task renamed = state.table.tasks[before.task];
    if (renamed.comm == name || tid == 0) {
        return before;
    }
    renamed.comm = name;
    renamed.since = time;
    return state.begin(time, state.addTask(renamed));
}

void TaskHistory::exit(Nanoseconds time, std::int32_t pid, std::int32_t tid) {
    const ThreadId thread = state_->find(time, pid, tid).thread;
    state_->table.threads[thread].exited = time;
}

TaskHistory::Found TaskHistory::find(Nanoseconds time, std::int32_t pid, std::int32_t tid) {
    const std::scoped_lock lock(state_->mutex);
    return state_->find(time, pid, tid);
}

std::optional<std::int32_t> TaskHistory::pidOf(Nanoseconds time, std::int32_t tid) const {
    const std::scoped_lock lock(state_->mutex);
    const std::optional<TaskId> task = state_->knownTask(time, tid);
    return task ? std::optional(state_->table.tasks[*task].pid) : std::nullopt;
}

void TaskHistory::suggestName(TaskId task, std::string_view name) {
    const std::scoped_lock lock(state_->mutex);
    if (std::optional<std::string>& comm = state_->table.tasks[task].comm; !comm) {
        comm = name;
    }
}

void TaskHistory::finish() {
    TaskTable& table = state_->table;
    absl::flat_hash_map<std::string, CommandId> commands;
    const auto commandOf = [&](const std::string& name) {
        const auto [entry, isNew] = commands.try_emplace(name);
        return isNew ? entry->second = table.commands.add({name}) : entry->second;
    };
    for (Task& task : table.tasks) {
        task.command = commandOf(task.comm.value_or(""));
        if (task.comm) {
            table.threads[task.thread].name = *task.comm;
        }
    }
    for (Process& process : table.processes) {
        std::ranges::stable_sort(process.threads, {},
                                 [&](ThreadId thread) { return table.threads[thread].tid; });
        for (const ThreadId id : process.threads) {
            const Thread& thread = table.threads[id];
            if (!thread.name.empty() && (process.name.empty() || thread.tid == process.pid)) {
                process.name = thread.name;
            }
        }
        process.command = commandOf(process.name);
        ++table.commands[process.command].processCount;
    }
}

} // namespace perfscope
