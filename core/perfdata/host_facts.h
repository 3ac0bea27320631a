// What a trace says about the machine and the command that recorded it.
#pragma once

#include "core/base/ids.h"
#include "core/perfdata/records.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace perfscope {

/// Lower-case hex; empty when there is none.
using BuildId = std::string;

struct RecordedBuildId {
    std::string path;
    /// Old versions of perf pad a shorter id with zeros to 20 bytes.
    BuildId id;
    CpuMode mode = CpuMode::Unknown;
};

struct NumaNode {
    std::uint32_t number = 0;
    std::uint64_t totalBytes = 0;
    /// As the kernel lists them: "0-3,8-11".
    std::string cpus;
};

struct CpuPlace {
    std::int32_t core = 0;
    std::int32_t socket = 0;
};

struct CacheLevel {
    std::uint32_t level = 0;
    std::uint32_t lineBytes = 0;
    std::string type;
    std::string size;
    std::string cpus;
};

/// The physical memory of one NUMA node: block n starts at n * blockBytes.
struct MemoryNode {
    std::uint64_t number = 0;
    std::uint64_t blockBytes = 0;
    std::vector<bool> hasBlock;
};

struct EventGroup {
    std::string name;
    std::uint32_t leader = 0;
    std::uint32_t memberCount = 0;
};

/// One instant on both the trace's clock and the wall clock.
struct ClockReference {
    std::int32_t clockId = 0;
    Nanoseconds sinceEpoch = 0;
    Nanoseconds traceTime = 0;
};

/// An empty string or list is a fact that the trace lacks.
struct HostFacts {
    std::string hostName;
    std::string kernelRelease;
    std::string perfVersion;
    /// As uname prints it: "x86_64", "aarch64", "ppc64le".
    std::string architecture;
    std::string cpuDescription;
    std::string cpuid;
    std::optional<std::uint32_t> cpusAvailable;
    std::optional<std::uint32_t> cpusOnline;
    std::optional<std::uint64_t> memoryBytes;
    std::optional<std::uint32_t> cacheLineBytes;
    std::optional<std::uint32_t> elfMachine;
    std::vector<std::string> commandLine;
    /// By perf_event_attr.type.
    std::map<std::uint32_t, std::string> pmuNames;
    /// By PMU name, then capability name.
    std::map<std::string, std::map<std::string, std::string>> pmuCapabilities;
    std::map<std::string, std::string> hybridCpus;
    std::vector<std::string> socketSiblings;
    std::vector<std::string> threadSiblings;
    /// By CPU number.
    std::vector<CpuPlace> cpuPlaces;
    std::vector<NumaNode> numaNodes;
    std::vector<MemoryNode> memoryNodes;
    std::vector<CacheLevel> caches;
    std::vector<EventGroup> groups;
    std::optional<ClockReference> clock;
    std::optional<Nanoseconds> clockResolution;
    std::vector<RecordedBuildId> buildIds;

    /// These were taken from the machine that reads the trace.
    bool cpuidIsAssumed = false;
    bool pmuNamesAreAssumed = false;
};

} // namespace perfscope
