#include "core/record/machine.h"

#include <absl/strings/match.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <fstream>
#include <vector>

namespace perfscope {
namespace {

constexpr pid_t kThisProcess = 0;
constexpr int kAny = -1;

std::optional<int> numberIn(const std::filesystem::path& file) {
    int number = 0;
    return std::ifstream(file) >> number ? std::optional(number) : std::nullopt;
}

std::vector<std::string> namesIn(const std::filesystem::path& folder) {
    std::vector<std::string> names;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
        names.push_back(entry.path().filename());
    }
    return names;
}

bool canOpenEvent(perf_event_attr attr, pid_t pid, int cpu) {
    attr.size = sizeof attr;
    attr.disabled = 1;
    const long descriptor =
        syscall(SYS_perf_event_open, &attr, pid, cpu, kAny, PERF_FLAG_FD_CLOEXEC);
    return descriptor >= 0 && close(static_cast<int>(descriptor)) == 0;
}

RecordAccess ownAccess() {
    perf_event_attr clock{};
    clock.type = PERF_TYPE_SOFTWARE;
    clock.config = PERF_COUNT_SW_CPU_CLOCK;
    if (canOpenEvent(clock, kAny, sched_getcpu())) {
        return RecordAccess::WholeSystem;
    }
    if (canOpenEvent(clock, kThisProcess, kAny)) {
        return RecordAccess::KernelCode;
    }
    clock.exclude_kernel = 1;
    return canOpenEvent(clock, kThisProcess, kAny) ? RecordAccess::UserCode : RecordAccess::None;
}

bool canRecordTracepoint(int id) {
    perf_event_attr tracepoint{};
    tracepoint.type = PERF_TYPE_TRACEPOINT;
    tracepoint.config = id;
    tracepoint.sample_type = PERF_SAMPLE_RAW;
    return canOpenEvent(tracepoint, kThisProcess, kAny);
}

} // namespace

bool RecordingMachine::perfHasOffCpu() const {
    return absl::StrContains(perf.output, "bpf_skeletons: [ on");
}

void readEventSources(const std::filesystem::path& devices, RecordingMachine& machine) {
    for (const std::string& pmu : namesIn(devices)) {
        const std::string prefix = pmu + "/";
        machine.eventSources.insert(pmu);
        for (const std::string& event : namesIn(devices / pmu / "events")) {
            machine.eventSources.insert(prefix + event);
        }
        for (const std::string& term : namesIn(devices / pmu / "format")) {
            machine.eventTerms.insert(prefix + term);
        }
    }
}

RecordingMachine inspectMachine(PerfProgram perf) {
    // With capabilities of its own, perf may do what this process may not.
    const bool perfIsPrivileged =
        getxattr(perf.path.c_str(), "security.capability", nullptr, 0) > 0;
    const std::optional<int> switchId =
        numberIn("/sys/kernel/tracing/events/sched/sched_switch/id");
    RecordingMachine machine{
        .perf = std::move(perf),
        .access = perfIsPrivileged ? RecordAccess::WholeSystem : ownAccess(),
        .paranoid = numberIn("/proc/sys/kernel/perf_event_paranoid"),
        .canTraceScheduler = switchId && (perfIsPrivileged || canRecordTracepoint(*switchId)),
        .isRoot = geteuid() == 0};
    readEventSources("/sys/bus/event_source/devices", machine);
    return machine;
}

} // namespace perfscope
