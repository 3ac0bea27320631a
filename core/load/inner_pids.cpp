#include "core/load/inner_pids.h"

namespace perfscope {

void InnerPids::beginNamespace(ProcessId first) {
    tasks_.processes[first].innerPid = 1;
    lastPidOf_[first] = std::make_shared<std::int32_t>(1);
}

void InnerPids::fork(TaskId parent, TaskId child) {
    const ProcessId process = tasks_.processOf(child);
    const bool isProcess = process != tasks_.processOf(parent);
    if (const auto last = lastPidOf_.find(tasks_.processOf(parent)); last != lastPidOf_.end()) {
        ++*last->second;
        if (isProcess) {
            tasks_.processes[process].innerPid = *last->second;
            lastPidOf_[process] = last->second;
        }
    }
    // `unshare --fork` exists for this, since only a child enters a new pid namespace.
    if (isProcess && tasks_.tasks[parent].comm == "unshare") {
        beginNamespace(process);
    }
}

void InnerPids::setNamespace(ProcessId process, std::uint64_t inode) {
    const Process& own = tasks_.processes[process];
    const bool isFirst = inodes_.insert(inode).second;
    if (isFirst && own.parent && inodeOf_.contains(*own.parent) &&
        tasks_.threads[own.threads.front()].started) {
        beginNamespace(process);
    }
    inodeOf_[process] = inode;
}

} // namespace perfscope
