#include "core/perfdata/features.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

constexpr std::uint64_t kKibibyte = 1024;

/// A 32-bit count, then that many items, none shorter than 4 bytes.
template <typename ReadItem>
auto readList(ByteCursor& cursor, ReadItem readItem) {
    std::vector<decltype(readItem())> items;
    for (std::size_t left = cursor.checkedCount(cursor.u32(), sizeof(std::uint32_t)); left > 0;
         --left) {
        items.push_back(readItem());
    }
    return items;
}

std::string nextText(ByteCursor& cursor) {
    return std::string(cursor.sizedText());
}

std::vector<std::string> readTexts(ByteCursor& cursor) {
    return readList(cursor, [&] { return nextText(cursor); });
}

std::map<std::string, std::string> readTextPairs(ByteCursor& cursor) {
    using Pair = std::pair<std::string, std::string>;
    const auto pairs = readList(cursor, [&] { return Pair{nextText(cursor), nextText(cursor)}; });
    return {pairs.begin(), pairs.end()};
}

template <std::string HostFacts::* member>
void readTextFact(ByteCursor& cursor, Recording& recording) {
    recording.host.*member = nextText(cursor);
}

void readBuildIds(ByteCursor& cursor, Recording& recording) {
    while (cursor.remaining() > 0) {
        const auto header =
            RecordHeader::at(cursor.take(RecordHeader::kSize).data(), cursor.order());
        const ByteCursor body(cursor.take(header.size - RecordHeader::kSize), cursor.order());
        recording.host.buildIds.push_back(parseBuildIdRecord(header.misc, body));
    }
}

void readCpuCount(ByteCursor& cursor, Recording& recording) {
    // Old versions of perf wrote the two the other way round.
    const std::uint32_t first = cursor.u32();
    const std::uint32_t second = cursor.u32();
    if (std::max(first, second) > kMostCpus) {
        throw Truncated();
    }
    recording.host.cpusAvailable = std::max(first, second);
    recording.host.cpusOnline = std::min(first, second);
}

void readEventDescriptions(ByteCursor& cursor, Recording& recording) {
    const std::uint32_t count = cursor.u32();
    const std::uint32_t attrSize = cursor.u32();
    for (std::size_t index = 0; index < count; ++index) {
        cursor.skip(attrSize);
        const std::uint32_t idCount = cursor.u32();
        const std::string_view name = cursor.sizedText();
        const Words ids = cursor.words(idCount);
        const auto owner = ids.empty() ? std::nullopt : recording.events.owner(ids[0]);
        if (!name.empty() && (owner || count == recording.events.all().size())) {
            recording.events.setName(owner ? owner->event : static_cast<EventId>(index), name);
        }
    }
}

void readCpuTopology(ByteCursor& cursor, Recording& recording) {
    HostFacts& host = recording.host;
    host.socketSiblings = readTexts(cursor);
    host.threadSiblings = readTexts(cursor);
    // Places came with perf 4.4.
    const std::size_t cpuCount = host.cpusAvailable.value_or(0);
    if (cursor.remaining() >= cpuCount * 2 * sizeof(std::uint32_t)) {
        while (host.cpuPlaces.size() < cpuCount) {
            host.cpuPlaces.push_back({.core = cursor.i32(), .socket = cursor.i32()});
        }
    }
}

void readNumaTopology(ByteCursor& cursor, Recording& recording) {
    recording.host.numaNodes = readList(cursor, [&] {
        NumaNode node{.number = cursor.u32(), .totalBytes = cursor.u64() * kKibibyte};
        cursor.skip(sizeof(std::uint64_t)); // free memory
        node.cpus = nextText(cursor);
        return node;
    });
}

void readPmuMappings(ByteCursor& cursor, Recording& recording) {
    using Pair = std::pair<std::uint32_t, std::string>;
    const auto pairs = readList(cursor, [&] { return Pair{cursor.u32(), nextText(cursor)}; });
    recording.host.pmuNames = {pairs.begin(), pairs.end()};
}

void readGroups(ByteCursor& cursor, Recording& recording) {
    recording.host.groups =
        readList(cursor, [&] { return EventGroup{nextText(cursor), cursor.u32(), cursor.u32()}; });
}

void readCaches(ByteCursor& cursor, Recording& recording) {
    cursor.skip(sizeof(std::uint32_t)); // version
    recording.host.caches = readList(cursor, [&] {
        const std::uint32_t level = cursor.u32();
        const std::uint32_t lineBytes = cursor.u32();
        cursor.skip(2 * sizeof(std::uint32_t)); // sets, ways
        return CacheLevel{level, lineBytes, nextText(cursor), nextText(cursor), nextText(cursor)};
    });
}

void readMemoryTopology(ByteCursor& cursor, Recording& recording) {
    cursor.skip(sizeof(std::uint64_t)); // version
    const std::uint64_t blockBytes = cursor.u64();
    std::vector<MemoryNode> nodes;
    for (std::uint64_t left = cursor.u64(); left > 0; --left) {
        MemoryNode& node = nodes.emplace_back(MemoryNode{cursor.u64(), blockBytes});
        cursor.skip(sizeof(std::uint64_t)); // the count of blocks, which the bitmap repeats
        const std::uint64_t blockCount = cursor.u64();
        const Words bitmap = cursor.words(blockCount / 64 + (blockCount % 64 == 0 ? 0 : 1));
        for (std::size_t block = 0; block < blockCount; ++block) {
            node.hasBlock.push_back(bitField(bitmap[block / 64], block % 64, 1) != 0);
        }
    }
    recording.host.memoryNodes = std::move(nodes);
}

void readClockData(ByteCursor& cursor, Recording& recording) {
    cursor.skip(sizeof(std::uint32_t)); // version
    recording.host.clock = ClockReference{cursor.i32(), cursor.u64(), cursor.u64()};
}

void readPmuCapabilities(ByteCursor& cursor, Recording& recording) {
    for (std::uint32_t left = cursor.u32(); left > 0; --left) {
        std::map<std::string, std::string> capabilities = readTextPairs(cursor);
        recording.host.pmuCapabilities[nextText(cursor)] = std::move(capabilities);
    }
}

struct FeatureReader {
    Feature feature;
    std::string_view title;
    void (*read)(ByteCursor&, Recording&);
};

constexpr auto kFeatureReaders = std::to_array<FeatureReader>({
    {Feature::TracingData, "tracepoint formats",
     [](ByteCursor& cursor, Recording& recording) {
         recording.tracingData.assign(cursor.rest().begin(), cursor.rest().end());
     }},
    {Feature::BuildIds, "build ids", readBuildIds},
    {Feature::HostName, "host name", readTextFact<&HostFacts::hostName>},
    {Feature::KernelRelease, "kernel release", readTextFact<&HostFacts::kernelRelease>},
    {Feature::PerfVersion, "perf version", readTextFact<&HostFacts::perfVersion>},
    {Feature::Architecture, "architecture", readTextFact<&HostFacts::architecture>},
    {Feature::CpuCount, "CPU count", readCpuCount},
    {Feature::CpuDescription, "CPU description", readTextFact<&HostFacts::cpuDescription>},
    {Feature::Cpuid, "cpuid", readTextFact<&HostFacts::cpuid>},
    {Feature::TotalMemory, "memory size",
     [](ByteCursor& cursor, Recording& recording) {
         recording.host.memoryBytes = cursor.u64() * kKibibyte;
     }},
    {Feature::CommandLine, "command line",
     [](ByteCursor& cursor, Recording& recording) {
         recording.host.commandLine = readTexts(cursor);
     }},
    {Feature::EventDescriptions, "event names", readEventDescriptions},
    {Feature::CpuTopology, "CPU topology", readCpuTopology},
    {Feature::NumaTopology, "NUMA topology", readNumaTopology},
    {Feature::PmuMappings, "PMU names", readPmuMappings},
    {Feature::Groups, "event groups", readGroups},
    {Feature::Caches, "caches", readCaches},
    {Feature::MemoryTopology, "memory topology", readMemoryTopology},
    {Feature::ClockResolution, "clock resolution",
     [](ByteCursor& cursor, Recording& recording) {
         recording.host.clockResolution = cursor.u64();
     }},
    {Feature::CpuPmuCapabilities, "CPU PMU capabilities",
     [](ByteCursor& cursor, Recording& recording) {
         recording.host.pmuCapabilities["cpu"] = readTextPairs(cursor);
     }},
    {Feature::ClockData, "wall clock", readClockData},
    {Feature::HybridTopology, "hybrid topology",
     [](ByteCursor& cursor, Recording& recording) {
         recording.host.hybridCpus = readTextPairs(cursor);
     }},
    {Feature::PmuCapabilities, "PMU capabilities", readPmuCapabilities},
    {Feature::ElfMachine, "ELF machine",
     [](ByteCursor& cursor, Recording& recording) { recording.host.elfMachine = cursor.u32(); }},
    {Feature::CacheLineSize, "cache line size",
     [](ByteCursor& cursor, Recording& recording) {
         recording.host.cacheLineBytes = cursor.u32();
     }},
});

} // namespace

BuildId buildIdOf(Bytes bytes) {
    const bool isZero = std::ranges::count(bytes, std::byte{0}) == std::ssize(bytes);
    return isZero ? "" : absl::BytesToHexString({asText(bytes).data(), bytes.size()});
}

RecordedBuildId parseBuildIdRecord(std::uint16_t misc, ByteCursor body) {
    constexpr std::uint16_t kHasSizeFlag = 1U << 15;
    constexpr std::size_t kLongestId = 20;
    body.skip(sizeof(std::int32_t)); // pid
    const Bytes id = body.take(kLongestId);
    const std::size_t size = std::min<std::size_t>(body.u8(), kLongestId);
    body.skip(3);
    return {.path = std::string(textBeforeNul(body.rest())),
            .id = buildIdOf((misc & kHasSizeFlag) != 0 ? id.first(size) : id),
            .mode = cpuModeOf(misc)};
}

void applyFeatures(const FeatureSections& sections, Recording& recording, Notices& notices) {
    for (const auto& [feature, bytes] : sections) {
        if (feature > Feature::BootId) {
            notices.add(Severity::Note, "Skipped a header section of an unknown kind.");
        }
        const auto* reader = std::ranges::find(kFeatureReaders, feature, &FeatureReader::feature);
        // perf leaves a section empty when it could not find the facts for it.
        if (reader == kFeatureReaders.end() || bytes.empty()) {
            continue;
        }
        try {
            ByteCursor cursor(bytes, recording.file.byteOrder);
            reader->read(cursor, recording);
        } catch (const Truncated&) {
            notices.add(Severity::Warning,
                        fmt::format("The header section with the {} is damaged.", reader->title));
        }
    }
}

} // namespace perfscope
