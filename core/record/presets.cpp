#include "core/record/presets.h"

#include "core/base/text.h"
#include "core/record/obstacles.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

/// What a preset asks of perf and of the machine.
struct Recipe {
    std::vector<std::string> options;
    RecordAccess needs = RecordAccess::UserCode;
    std::string obstacle;
    std::vector<std::string> remarks;
    std::vector<std::string> before;
    std::vector<std::string> after;

    void add(std::initializer_list<std::string> more) { options.insert(options.end(), more); }
};

/// Odd rates keep out of step with periodic work. A DWARF sample is a hundred times larger.
std::string rateFor(Unwinding unwinding) {
    return unwinding == Unwinding::Dwarf ? "499" : "1999";
}

Recipe cpuRecipe(const RecordRequest& request, const RecordingMachine& machine) {
    Recipe recipe{{"-F", rateFor(request.unwinding)}};
    if (machine.access == RecordAccess::UserCode) {
        recipe.remarks.push_back("Time in the kernel will be left out. " +
                                 howToAllow(RecordAccess::KernelCode, machine));
    }
    return recipe;
}

/// -F would thin out the events of the scheduler too, so the clock has a rate of its own.
Recipe clockAndSwitches(const RecordRequest& request) {
    return {{"-e", fmt::format("cpu-clock/freq={},name=cpu-clock/", rateFor(request.unwinding)),
             "--switch-events"}};
}

const char* const kSchedulerTracepoints = "sched:sched_switch,sched:sched_waking";

Recipe waitsRecipe(const RecordRequest& request, const RecordingMachine& machine) {
    Recipe recipe = clockAndSwitches(request);
    if (machine.canTraceScheduler) {
        recipe.add({"-e", kSchedulerTracepoints});
    } else if (machine.isRoot && machine.perfHasOffCpu() &&
               request.unwinding == Unwinding::FramePointers) {
        recipe.add({"--off-cpu"});
    } else if (machine.access >= RecordAccess::KernelCode) {
        recipe.add({"-e", "context-switches/period=1,name=context-switches/"});
        recipe.remarks.emplace_back(
            "The trace will not say who woke a thread. That takes the scheduler's tracepoints, "
            "which need a readable /sys/kernel/tracing and perf_event_paranoid -1, or root.");
    } else {
        recipe.remarks.push_back(
            "Waits will have no stacks, and time in the kernel will be left out. " +
            howToAllow(RecordAccess::KernelCode, machine));
    }
    return recipe;
}

/// Intel and POWER. A hybrid processor has a PMU for each kind of core.
void addLoadsAndStores(const std::string& pmu, const RecordingMachine& machine, Recipe& recipe) {
    const auto has = [&](const char* event) { return machine.eventSources.contains(pmu + event); };
    const bool isIntel = machine.eventTerms.contains(pmu + "/ldlat");
    if (has("/mem-loads-aux")) {
        recipe.add({"-e", fmt::format("{{{0}/mem-loads-aux/,{0}/mem-loads,ldlat=30/}}:P", pmu)});
    } else if (has("/mem-loads")) {
        recipe.add({"-e", pmu + (isIntel ? "/mem-loads,ldlat=30/P" : "/mem-loads/")});
    }
    if (has("/mem-stores")) {
        recipe.add({"-e", pmu + (isIntel ? "/mem-stores/P" : "/mem-stores/")});
    }
}

Recipe memoryRecipe(const RecordRequest& request, const RecordingMachine& machine) {
    Recipe recipe;
    for (const char* pmu : {"cpu", "cpu_core", "cpu_atom"}) {
        addLoadsAndStores(pmu, machine, recipe);
    }
    if (recipe.options.empty() && machine.eventSources.contains("ibs_op")) {
        // IBS cannot leave out the kernel, and older kernels cannot make it follow one task.
        recipe = {{"-e", "ibs_op//"}, RecordAccess::WholeSystem};
    } else if (recipe.options.empty()) {
        recipe.add({"-e", "cpu/mem-loads,ldlat=30/P", "-e", "cpu/mem-stores/P"});
        recipe.obstacle =
            "This machine cannot sample loads and stores. That takes Intel PEBS, AMD IBS or POWER, "
            "which most virtual machines hide. Page faults can be recorded anywhere.";
    }
    recipe.add({"-F", rateFor(request.unwinding), "--data", "--weight"});
    return recipe;
}

Recipe dispatchRecipe(const RecordRequest& request, const RecordingMachine& machine) {
    Recipe recipe = clockAndSwitches(request);
    // The period is how often the kernel empties the log, in nanoseconds.
    recipe.add({"-e", "vpa_dtl/dtl_all,period=100000000,call-graph=no/"});
    if (machine.canTraceScheduler) {
        recipe.add({"-e", kSchedulerTracepoints});
    }
    recipe.needs = RecordAccess::WholeSystem;
    if (!machine.eventSources.contains("vpa_dtl")) {
        recipe.obstacle =
            "This machine has no vpa_dtl PMU. The dispatch log exists only in a "
            "shared-processor partition of an IBM POWER system, from Linux 6.18 on.";
    }
    return recipe;
}

/// What explains a span, to which each of the next presets adds its own pairs of events.
Recipe spansRecipe(const RecordRequest& request, const RecordingMachine& machine) {
    Recipe recipe = clockAndSwitches(request);
    recipe.add({"-e", kSchedulerTracepoints});
    if (machine.isRoot) {
        // Lost records leave spans open. Other users may not lock this much.
        recipe.add({"-m", "16M"});
    }
    if (!machine.canTraceScheduler) {
        recipe.obstacle =
            "This preset records tracepoints, which need a readable /sys/kernel/tracing and "
            "perf_event_paranoid -1, or root.";
    }
    return recipe;
}

std::string withoutStacks(std::string_view tracepoint) {
    return fmt::format("{}/call-graph=no/", tracepoint);
}

Recipe systemCallsRecipe(const RecordRequest& request, const RecordingMachine& machine) {
    Recipe recipe = spansRecipe(request, machine);
    for (const std::string& event :
         {std::string("raw_syscalls:sys_enter"), withoutStacks("raw_syscalls:sys_exit")}) {
        recipe.add({"-e", event});
        if (request.target == RecordTarget::WholeSystem) {
            // Each write of the trace would otherwise add to it.
            recipe.add({"--exclude-perf"});
        }
    }
    return recipe;
}

/// A request completes in an interrupt, under whichever task happens to run.
Recipe diskRecipe(const RecordRequest& request, const RecordingMachine& machine) {
    Recipe recipe = spansRecipe(request, machine);
    recipe.add({"-e", "block:block_rq_issue"});
    for (const char* event :
         {"block:block_rq_complete", "block:block_rq_requeue", "irq:irq_handler_entry",
          "irq:irq_handler_exit", "irq:softirq_entry", "irq:softirq_exit"}) {
        recipe.add({"-e", withoutStacks(event)});
    }
    recipe.needs = RecordAccess::WholeSystem;
    return recipe;
}

Recipe functionRecipe(const RecordRequest& request, const RecordingMachine& machine) {
    constexpr std::size_t kLongestProbeName = 48;
    Recipe recipe = spansRecipe(request, machine);
    std::string name;
    std::string place;
    for (const char letter : request.function.empty() ? "FUNCTION" : request.function) {
        name += absl::ascii_isalnum(letter) ? letter : '_';
        place += absl::ascii_isalnum(letter) || letter == '_' ? std::string{letter}
                                                              : std::string{'\\', letter};
    }
    const std::string probe =
        fmt::format("{}:{}={}", request.probeGroup, name.substr(0, kLongestProbeName), place);
    // An inlined copy has no return to probe.
    recipe.before = {"perf",
                     "probe",
                     "--no-inlines",
                     "-x",
                     request.binary.empty() ? "PROGRAM" : request.binary.string(),
                     "-a",
                     probe,
                     "-a",
                     probe + "%return"};
    if (request.function.starts_with("_Z")) {
        recipe.before.emplace_back("--no-demangle");
    }
    recipe.after = {"perf", "probe", "-q", "-d", request.probeGroup + ":*"};
    recipe.add({"-e", request.probeGroup + ":*"});
    if (!machine.isRoot) {
        recipe.obstacle =
            "Only root may add probes. Run the line below with sudo, and open its trace.";
    }
    return recipe;
}

Recipe recipeFor(const RecordRequest& request, const RecordingMachine& machine) {
    switch (request.preset) {
    case RecordPreset::Cpu:
        break;
    case RecordPreset::CpuAndWaits:
        return waitsRecipe(request, machine);
    case RecordPreset::Memory:
        return memoryRecipe(request, machine);
    case RecordPreset::PageFaults:
        return {{"-e", "page-faults", "-c", "1", "--data"}};
    case RecordPreset::DispatchLog:
        return dispatchRecipe(request, machine);
    case RecordPreset::SystemCalls:
        return systemCallsRecipe(request, machine);
    case RecordPreset::DiskIo:
        return diskRecipe(request, machine);
    case RecordPreset::Function:
        return functionRecipe(request, machine);
    }
    return cpuRecipe(request, machine);
}

} // namespace

std::span<const PresetText> recordPresets() {
    static constexpr std::array<PresetText, 8> kPresets{{
        {RecordPreset::Cpu, "CPU", "Where does the CPU time go?"},
        {RecordPreset::CpuAndWaits, "CPU and waits", "Why is it slow while the CPUs are idle?"},
        {RecordPreset::Memory, "Memory", "Which loads and stores stall, and on what data?"},
        {RecordPreset::PageFaults, "Page faults", "Which code touches fresh memory?"},
        {RecordPreset::DispatchLog, "Dispatch log", "When did the hypervisor take the CPU away?"},
        {RecordPreset::SystemCalls, "System calls", "Which calls are slow or fail, and why?"},
        {RecordPreset::DiskIo, "Disk I/O", "How long do the disks take, and who waits for them?"},
        {RecordPreset::Function, "One function", "Why are some of its calls slow?"},
    }};
    return kPresets;
}

std::string RecordPlan::line() const {
    const auto quoted = [](std::vector<std::string> words) {
        std::ranges::transform(words, words.begin(), shellQuoted);
        return fmt::to_string(fmt::join(words, " "));
    };
    return before.empty()
               ? quoted(arguments)
               : fmt::format("{} && {}; {}", quoted(before), quoted(arguments), quoted(after));
}

RecordPlan planRecording(const RecordRequest& request, const RecordingMachine& machine) {
    Recipe recipe = recipeFor(request, machine);
    if (request.target == RecordTarget::WholeSystem) {
        recipe.needs = RecordAccess::WholeSystem;
    } else if (recipe.needs == RecordAccess::WholeSystem) {
        recipe.remarks.emplace_back("This preset records every process on the machine.");
    }
    if (request.unwinding == Unwinding::Dwarf) {
        recipe.remarks.emplace_back(
            "The trace will hold copies of the stack, and any secrets on it.");
    }
    recipe.add({"--call-graph", request.unwinding == Unwinding::Dwarf ? "dwarf,16384" : "fp",
                "--sample-cpu", "-o", request.output.string()});
    if (recipe.needs == RecordAccess::WholeSystem) {
        recipe.add({"-a"});
    } else if (request.target == RecordTarget::Process) {
        recipe.add({"-p", request.pid > 0 ? std::to_string(request.pid) : "PID"});
    }

    RecordPlan plan{{"perf", "record"},
                    explainPerf(machine.perf),
                    std::move(recipe.remarks),
                    recipe.needs,
                    recipe.before,
                    recipe.after};
    std::ranges::move(recipe.options, std::back_inserter(plan.arguments));
    if (request.target == RecordTarget::Command) {
        plan.arguments.emplace_back("--");
        std::ranges::copy(request.command, std::back_inserter(plan.arguments));
    }
    if (plan.obstacle.empty()) {
        plan.obstacle =
            recipe.obstacle.empty() ? explainAccess(recipe.needs, machine) : recipe.obstacle;
    }
    return plan;
}

} // namespace perfscope
