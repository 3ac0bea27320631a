// The running processes that a user could record.
#pragma once

#include "core/base/ids.h"

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace perfscope {

struct RunningProcess {
    pid_t pid = 0;
    pid_t group = 0;
    std::string name;
    /// The arguments, with spaces between.
    std::string commandLine;
    Nanoseconds cpuTime = 0;
};

/// Those of `owner`, or of everyone without one, but no kernel threads. The busiest comes first.
std::vector<RunningProcess> runningProcesses(std::optional<uid_t> owner,
                                             const std::filesystem::path& proc = "/proc");

} // namespace perfscope
