#include "core/record/obstacles.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <array>

namespace perfscope {
namespace {

const char* const kHowToInstallPerf =
    "Install it with “sudo apt install linux-perf” on Debian, “sudo apt install "
    "linux-tools-$(uname -r)” on Ubuntu, or “sudo dnf install perf” on Fedora.";

/// The highest perf_event_paranoid that gives an ordinary user this access.
int paranoidThatAllows(RecordAccess access) {
    return static_cast<int>(RecordAccess::WholeSystem) - static_cast<int>(access);
}

struct KnownFailure {
    std::string_view sign;
    std::string_view explanation;
};

constexpr std::array<KnownFailure, 7> kKnownFailures{{
    {"workload: ",
     "perf could not start the command. Check its name, its folder, and that it is "
     "executable."},
    {"No such process", "The process has ended."},
    {"perf_event_mlock_kb",
     "perf may not lock enough memory for its buffers. End other recordings, "
     "or have an administrator raise kernel.perf_event_mlock_kb."},
    {"Too many events are opened",
     "The target has more threads than perf may open files. Raise the "
     "limit with “ulimit -n” and start perfscope again."},
    {"No space left on device", "The disk is full."},
    {"can't access trace events", "perf may not read /sys/kernel/tracing."},
    {"event syntax error", "This version of perf does not know one of the events."},
}};

} // namespace

std::string explainPerf(const PerfProgram& perf) {
    if (perf.path.empty()) {
        return fmt::format("perf is not installed, or not on the PATH. {}", kHowToInstallPerf);
    }
    return perf.runs ? ""
                     : fmt::format(
                           "{} does not run; it may be a wrapper without a perf for this "
                           "kernel. {}",
                           perf.path.string(), kHowToInstallPerf);
}

std::string howToAllow(RecordAccess needed, const RecordingMachine& machine) {
    if (!machine.paranoid) {
        return "This kernel was built without perf events.";
    }
    const int enough = paranoidThatAllows(needed);
    if (*machine.paranoid <= enough || machine.isRoot) {
        return "A container or a security policy forbids it. A container needs “--cap-add "
               "PERFMON”.";
    }
    return fmt::format(
        "kernel.perf_event_paranoid is {}; an administrator can allow it, until the "
        "next boot, with “sudo sysctl kernel.perf_event_paranoid={}”.",
        *machine.paranoid, enough);
}

std::string explainAccess(RecordAccess needed, const RecordingMachine& machine) {
    if (machine.access >= needed) {
        return {};
    }
    return fmt::format("The kernel does not let you record {}. {}",
                       needed == RecordAccess::WholeSystem ? "the whole system" : "your programs",
                       howToAllow(needed, machine));
}

std::string explainFailure(std::string_view output, RecordAccess needed,
                           const RecordingMachine& machine) {
    const std::string text(output);
    for (const KnownFailure& failure : kKnownFailures) {
        if (absl::StrContains(text, std::string(failure.sign))) {
            return std::string(failure.explanation);
        }
    }
    if (absl::StrContains(text, "perf_event_paranoid")) {
        const bool settingSuffices = machine.paranoid <= paranoidThatAllows(needed);
        return "The kernel refused the recording. " +
               (settingSuffices ? "Only root may record another user's process, or one that "
                                  "forbids debuggers."
                                : howToAllow(needed, machine));
    }
    return "perf ended without a trace. Its own words are below.";
}

} // namespace perfscope
