// What this machine lets `perf record` do.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

namespace perfscope {

/// Each includes those before it.
enum class RecordAccess { None, UserCode, KernelCode, WholeSystem };

/// The result of `perf version --build-options`.
struct PerfProgram {
    /// Empty when it is not on the PATH.
    std::filesystem::path path;
    bool runs = false;
    std::string output;
};

struct RecordingMachine {
    PerfProgram perf;
    RecordAccess access = RecordAccess::None;
    /// Absent on a kernel without perf events.
    std::optional<int> paranoid;
    /// Whether the scheduler's tracepoints can be found and recorded with their fields.
    bool canTraceScheduler = false;
    bool isRoot = false;
    /// The PMUs, and their named events as "pmu/event".
    std::set<std::string> eventSources;
    /// The terms of their events, as "pmu/term".
    std::set<std::string> eventTerms;

    bool perfHasOffCpu() const;
};

/// Asks the kernel by opening disabled events, so capabilities and seccomp count too. It can take
/// a tenth of a second.
RecordingMachine inspectMachine(PerfProgram perf);

/// Fills eventSources and eventTerms from a folder like /sys/bus/event_source/devices.
void readEventSources(const std::filesystem::path& devices, RecordingMachine& machine);

} // namespace perfscope
