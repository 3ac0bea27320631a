// Works out the pids that processes have inside a pid namespace that began during the recording.
// No record holds them, but the kernel hands them out in order, from 1.
#pragma once

#include "core/store/tasks.h"

#include <map>
#include <memory>
#include <set>

namespace perfscope {

class InnerPids {
public:
    explicit InnerPids(TaskTable& tasks) : tasks_(tasks) {}

    /// For each new thread and process, in time order.
    void fork(TaskId parent, TaskId child);
    /// From a record of `perf record --namespaces`.
    void setNamespace(ProcessId process, std::uint64_t inode);
    /// Forks may have been lost, so counting must stop.
    void forget() { lastPidOf_.clear(); }

private:
    void beginNamespace(ProcessId first);

    TaskTable& tasks_;
    /// The members of a namespace share the number.
    std::map<ProcessId, std::shared_ptr<std::int32_t>> lastPidOf_;
    std::map<ProcessId, std::uint64_t> inodeOf_;
    std::set<std::uint64_t> inodes_;
};

} // namespace perfscope
