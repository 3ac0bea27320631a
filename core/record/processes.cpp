#include "core/record/processes.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace perfscope {
namespace {

/// Empty once the process has ended.
std::string startOfFile(const std::filesystem::path& path) {
    constexpr std::size_t kMostBytes = 1024;
    std::string text(kMostBytes, '\0');
    text.resize(std::ifstream(path).read(text.data(), kMostBytes).gcount());
    return text;
}

std::optional<RunningProcess> readProcess(const std::filesystem::path& folder) {
    // "pid (name) state ppid pgrp ...", where the name may hold any byte.
    const std::string status = startOfFile(folder / "stat");
    const std::size_t opening = status.find('(');
    const std::size_t closing = status.rfind(')');
    RunningProcess process{.commandLine = startOfFile(folder / "cmdline")};
    if (closing == std::string::npos || opening > closing || process.commandLine.empty()) {
        return std::nullopt;
    }
    process.name = status.substr(opening + 1, closing - opening - 1);
    process.commandLine.erase(process.commandLine.find_last_not_of('\0') + 1);
    std::ranges::replace(process.commandLine, '\0', ' ');

    constexpr int kFieldsBetweenGroupAndTimes = 8;
    constexpr Nanoseconds kPerSecond = 1'000'000'000;
    std::istringstream fields(status.substr(0, opening) + status.substr(closing + 1));
    std::string skipped;
    fields >> process.pid >> skipped >> skipped >> process.group;
    for (int field = 0; field < kFieldsBetweenGroupAndTimes; ++field) {
        fields >> skipped;
    }
    std::uint64_t userTicks = 0;
    std::uint64_t kernelTicks = 0;
    fields >> userTicks >> kernelTicks;
    process.cpuTime = (userTicks + kernelTicks) * (kPerSecond / sysconf(_SC_CLK_TCK));
    return fields ? std::optional(process) : std::nullopt;
}

} // namespace

std::vector<RunningProcess> runningProcesses(std::optional<uid_t> owner,
                                             const std::filesystem::path& proc) {
    std::vector<RunningProcess> processes;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(proc, absent)) {
        struct stat folder{};
        if (entry.path().filename().string().find_first_not_of("0123456789") != std::string::npos ||
            stat(entry.path().c_str(), &folder) != 0 || (owner && folder.st_uid != *owner)) {
            continue;
        }
        if (std::optional<RunningProcess> process = readProcess(entry.path())) {
            processes.push_back(std::move(*process));
        }
    }
    std::ranges::sort(processes, std::greater(),
                      [](const RunningProcess& each) { return std::pair(each.cpuTime, each.pid); });
    return processes;
}

} // namespace perfscope
