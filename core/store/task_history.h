// Follows threads through fork, rename and exit, and answers which task a tid was at a time.
#pragma once

#include "core/store/tasks.h"

#include <memory>
#include <optional>
#include <string_view>

namespace perfscope {

/// Fills a TaskTable. Changes come in time order; lookups then come from any thread.
class TaskHistory {
public:
    struct Found {
        TaskId task = kNoTask;
        ThreadId thread{};
        ProcessId process{};
        /// The same tid gives the same answer throughout this range.
        TimeRange during;
    };

    explicit TaskHistory(TaskTable& table);
    ~TaskHistory();

    /// `time` is 0 for a thread that was there before the recording.
    Found fork(Nanoseconds time, std::int32_t pid, std::int32_t tid, std::int32_t parentPid,
               std::int32_t parentTid);
    Found rename(Nanoseconds time, std::int32_t pid, std::int32_t tid, std::string_view name);
    void exit(Nanoseconds time, std::int32_t pid, std::int32_t tid);

    /// Adds the thread if it is new, which may move the table's entries. `pid` may be -1.
    Found find(Nanoseconds time, std::int32_t pid, std::int32_t tid);
    /// The pid that the trace gives this tid at that time, if it knows the thread.
    std::optional<std::int32_t> pidOf(Nanoseconds time, std::int32_t tid) const;
    /// Names a task that has no name, from a lesser source such as a scheduler event.
    void suggestName(TaskId task, std::string_view name);

    /// Numbers the commands, gives threads and processes their last names, and orders each
    /// process's threads by tid.
    void finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace perfscope
