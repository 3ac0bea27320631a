// The header's feature sections, which describe the host and name the events.
#pragma once

#include "core/perfdata/recording.h"

#include <map>
#include <vector>

namespace perfscope {

enum class Feature : unsigned {
    TracingData = 1,
    BuildIds,
    HostName,
    KernelRelease,
    PerfVersion,
    Architecture,
    CpuCount,
    CpuDescription,
    Cpuid,
    TotalMemory,
    CommandLine,
    EventDescriptions,
    CpuTopology,
    NumaTopology,
    BranchStack,
    PmuMappings,
    Groups,
    Auxtrace,
    Stat,
    Caches,
    SampleTime,
    MemoryTopology,
    ClockResolution,
    DirectoryFormat,
    BpfPrograms,
    BpfTypes,
    Compression,
    CpuPmuCapabilities,
    ClockData,
    HybridTopology,
    PmuCapabilities,
    CpuDomains,
    ElfMachine,
    CacheLineSize,
    MemoryRanges,
    BootId,
};

using FeatureSections = std::map<Feature, std::vector<std::byte>>;

/// A damaged section costs only its own facts, and a notice.
void applyFeatures(const FeatureSections& sections, Recording& recording, Notices& notices);

/// One entry of the build-id feature, which is also a record of its own in a pipe.
RecordedBuildId parseBuildIdRecord(std::uint16_t misc, ByteCursor body);

BuildId buildIdOf(Bytes bytes);

} // namespace perfscope
