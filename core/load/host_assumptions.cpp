#include "core/load/host_assumptions.h"

#include "core/symbols/files/this_machine.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace perfscope {
namespace {

bool wasRecordedHere(const Trace& trace) {
    const auto kernel = std::ranges::find(trace.spaces.binaries, BinaryKind::Kernel, &Binary::kind);
    return !trace.host.hostName.empty() && mayBeThisHost(trace.host) && !kernel->buildId.empty() &&
           kernel->buildId == runningKernelBuildId();
}

/// In perf's spelling for x86 and Arm; empty elsewhere.
std::string cpuidOfThisMachine() {
    std::map<std::string, std::string> facts;
    std::ifstream cpuinfo("/proc/cpuinfo");
    for (std::string line; std::getline(cpuinfo, line) && !line.empty();) {
        std::pair<std::string, std::string> fact = absl::StrSplit(line, ':');
        absl::StripAsciiWhitespace(&fact.first);
        absl::StripAsciiWhitespace(&fact.second);
        facts.insert(fact);
    }
    if (facts.contains("vendor_id") && facts.contains("cpu family")) {
        return fmt::format("{},{},{},{}", facts["vendor_id"], facts["cpu family"], facts["model"],
                           facts["stepping"]);
    }
    std::string midr;
    std::ifstream("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1") >> midr;
    return midr;
}

std::map<std::uint32_t, std::string> pmuNamesOfThisMachine() {
    std::map<std::uint32_t, std::string> names;
    std::error_code ignored;
    for (const auto& pmu :
         std::filesystem::directory_iterator("/sys/bus/event_source/devices", ignored)) {
        if (std::uint32_t type = 0; std::ifstream(pmu.path() / "type") >> type) {
            names[type] = pmu.path().filename();
        }
    }
    return names;
}

/// A killed recording names no architecture, but a stack dump comes with all the registers that
/// perf knows, and no two architectures have the same set.
std::string architectureByRegisters(const Trace& trace) {
    constexpr std::uint64_t kX86Registers = 0xff'0fff;
    constexpr std::uint64_t kArmRegisters = (1ULL << 33) - 1;
    constexpr std::uint64_t kArmVectorLength = 1ULL << 46;
    constexpr std::uint64_t kPowerRegisters = (1ULL << 45) - 1;
    for (const Event& event : trace.events) {
        const std::uint64_t mask = event.attr.userRegisterMask;
        if (mask == kX86Registers) {
            return "x86_64";
        }
        if ((mask & ~kArmVectorLength) == kArmRegisters) {
            return "aarch64";
        }
        if (mask == kPowerRegisters) {
            return trace.file.byteOrder == ByteOrder::little ? "ppc64le" : "ppc64";
        }
    }
    return {};
}

} // namespace

void assumeHostFacts(Trace& trace, bool userSaysRecordedHere) {
    HostFacts& host = trace.host;
    if (host.architecture.empty()) {
        host.architecture = architectureByRegisters(trace);
    }
    const bool lacksFacts = host.cpuid.empty() || host.pmuNames.empty();
    if (!lacksFacts || (!userSaysRecordedHere && !wasRecordedHere(trace))) {
        return;
    }
    if (host.cpuid.empty()) {
        host.cpuid = cpuidOfThisMachine();
        host.cpuidIsAssumed = !host.cpuid.empty();
    }
    if (host.pmuNames.empty()) {
        host.pmuNames = pmuNamesOfThisMachine();
        host.pmuNamesAreAssumed = !host.pmuNames.empty();
    }
}

} // namespace perfscope
