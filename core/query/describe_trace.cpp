#include "core/query/describe.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

/// In the order of SampleBit.
constexpr auto kSampleBitNames = std::to_array<std::string_view>({"IP",
                                                                  "TID",
                                                                  "TIME",
                                                                  "ADDR",
                                                                  "READ",
                                                                  "CALLCHAIN",
                                                                  "ID",
                                                                  "CPU",
                                                                  "PERIOD",
                                                                  "STREAM_ID",
                                                                  "RAW",
                                                                  "BRANCH_STACK",
                                                                  "REGS_USER",
                                                                  "STACK_USER",
                                                                  "WEIGHT",
                                                                  "DATA_SRC",
                                                                  "IDENTIFIER",
                                                                  "TRANSACTION",
                                                                  "REGS_INTR",
                                                                  "PHYS_ADDR",
                                                                  "AUX",
                                                                  "CGROUP",
                                                                  "DATA_PAGE_SIZE",
                                                                  "CODE_PAGE_SIZE",
                                                                  "WEIGHT_STRUCT"});
constexpr std::string_view kAssumedFact = "Assumed: taken from this machine, not from the trace";

std::string orUnknown(const std::string& fact) {
    return fact.empty() ? "unknown" : fact;
}

DetailSection describeFile(const Trace& trace) {
    constexpr std::array<std::string_view, 3> kContainerNames{"file", "pipe", "directory"};
    const FileFacts& file = trace.file;
    std::string form = fmt::format("{}, {}-endian", kContainerNames[indexOf(file.container)],
                                   file.byteOrder == ByteOrder::little ? "little" : "big");
    form += file.hasCompressedRecords ? ", records compressed with zstd" : "";
    form += file.outerCompression.empty() ? "" : ", compressed whole with " + file.outerCompression;
    DetailSection section{"File",
                          {{"Path", file.path == "-" ? "standard input" : file.path.string()},
                           {"Form", form},
                           {"Size", formatBytes(file.size)},
                           {"Records", formatCount(file.recordCount)},
                           {"Samples", formatCount(trace.samples.size())},
                           {"Processes", formatCount(trace.tasks.processes.size())},
                           {"Threads", formatCount(trace.tasks.threads.size())}}};
    if (trace.hasTime && trace.span.duration() > 0) {
        section.rows.push_back({"Duration", formatDuration(trace.span.duration()),
                                fmt::format("From {} s to {} s", formatTimestamp(trace.span.begin),
                                            formatTimestamp(trace.span.end - 1))});
    }
    return section;
}

std::string clockName(const Trace& trace) {
    constexpr auto kClockNames = std::to_array<std::pair<std::int32_t, std::string_view>>(
        {{0, "REALTIME"}, {1, "MONOTONIC"}, {4, "MONOTONIC_RAW"}, {7, "BOOTTIME"}, {11, "TAI"}});
    const EventAttr& attr = trace.events.front().attr;
    if (!trace.hasTime || !attr.flags.has(AttrFlag::UseClockId)) {
        return trace.hasTime ? "perf's own" : "none: samples are in file order";
    }
    const auto* known =
        std::ranges::find(kClockNames, attr.clockId, [](const auto& entry) { return entry.first; });
    return known == kClockNames.end() ? fmt::format("clock {}", attr.clockId)
                                      : fmt::format("CLOCK_{}", known->second);
}

DetailSection describeHost(const Trace& trace) {
    const HostFacts& host = trace.host;
    DetailSection section{
        "Host",
        {{"Command", orUnknown(fmt::format("{}", fmt::join(host.commandLine, " ")))},
         {"Host name", orUnknown(host.hostName)},
         {"Kernel", orUnknown(host.kernelRelease)},
         {"perf", orUnknown(host.perfVersion)},
         {"Architecture", orUnknown(host.architecture)},
         {"Processor", orUnknown(host.cpuDescription)},
         {"cpuid", orUnknown(host.cpuid), std::string(host.cpuidIsAssumed ? kAssumedFact : "")},
         {"CPUs", host.cpusOnline ? fmt::format("{} online of {}", formatCount(*host.cpusOnline),
                                                formatCount(host.cpusAvailable.value_or(0)))
                                  : "unknown"},
         {"Memory", host.memoryBytes ? formatBytes(*host.memoryBytes) : "unknown"},
         {"Clock", clockName(trace)}}};
    if (host.clock) {
        const auto seconds = static_cast<std::time_t>(host.clock->sinceEpoch / 1'000'000'000);
        section.rows.push_back(
            {"Wall clock", fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(seconds)),
             fmt::format("At {} s on the trace's clock", formatTimestamp(host.clock->traceTime))});
    }
    return section;
}

DetailSection describeTopology(const HostFacts& host) {
    DetailSection section{"Topology"};
    const auto addSiblings = [&](const char* name, const std::vector<std::string>& lists) {
        if (!lists.empty()) {
            section.rows.push_back(
                {name, formatCount(lists.size()), fmt::format("CPUs {}", fmt::join(lists, " | "))});
        }
    };
    addSiblings("Sockets", host.socketSiblings);
    addSiblings("Cores", host.threadSiblings);
    for (const auto& [pmu, cpus] : host.hybridCpus) {
        section.rows.push_back({pmu, "CPUs " + cpus});
    }
    for (const NumaNode& node : host.numaNodes) {
        section.rows.push_back({fmt::format("NUMA node {}", node.number),
                                formatBytes(node.totalBytes), "CPUs " + node.cpus});
    }
    std::map<std::pair<std::string, std::string>, std::size_t> cacheCounts;
    for (const CacheLevel& cache : host.caches) {
        ++cacheCounts[{fmt::format("L{} {} cache", cache.level, cache.type), cache.size}];
    }
    for (const auto& [cache, count] : cacheCounts) {
        section.rows.push_back({cache.first, fmt::format("{} × {}", count, cache.second)});
    }
    return section;
}

DetailSection describePmus(const HostFacts& host) {
    DetailSection section{"PMUs"};
    for (const auto& [type, name] : host.pmuNames) {
        section.rows.push_back({name, fmt::format("type {}", type),
                                std::string(host.pmuNamesAreAssumed ? kAssumedFact : "")});
    }
    if (section.rows.empty()) {
        section.rows.push_back({"Names", "unknown"});
    }
    for (const auto& [pmu, capabilities] : host.pmuCapabilities) {
        for (const auto& [name, value] : capabilities) {
            section.rows.push_back({fmt::format("{} {}", pmu, name), value, "A capability"});
        }
    }
    return section;
}

std::string describeSampling(const Event& event) {
    std::vector<std::string_view> fields;
    for (unsigned bit = 0; bit < kSampleBitNames.size(); ++bit) {
        if (event.attr.samples(static_cast<SampleBit>(bit))) {
            fields.push_back(kSampleBitNames[bit]);
        }
    }
    return fmt::format("Type {}, config {:#x}, {}; {}", event.attr.type, event.attr.config,
                       event.attr.flags.has(AttrFlag::Frequency)
                           ? formatCount(event.attr.samplePeriod) + " Hz"
                           : "period " + formatCount(event.attr.samplePeriod),
                       fmt::join(fields, " "));
}

std::string describeOpening(const SampleId& id) {
    if (!id.cpu || !id.tid) {
        return "CPU and thread not recorded";
    }
    return fmt::format("{}, {}", *id.cpu < 0 ? "any CPU" : fmt::format("CPU {}", *id.cpu),
                       *id.tid < 0 ? "any thread" : fmt::format("thread {}", *id.tid));
}

DetailSection describeAvailableFields(const Trace& trace, bool isOfSpans) {
    DetailSection section{isOfSpans ? "Fields of spans" : "Fields"};
    if (isOfSpans && trace.spanSources.empty()) {
        return section;
    }
    for (const Field& field :
         trace.findTable(isOfSpans ? kSpansTable : kSamplesTable)->fields().all()) {
        if (field.exists() && !(isOfSpans && trace.fields.find(field.name) != nullptr)) {
            const std::string_view unit = unitName(field.unit);
            const std::string_view type = field.isText()                 ? "text"
                                          : field.type == FieldType::Hex ? "hex"
                                                                         : "number";
            section.rows.push_back(
                {field.name, std::string(unit.empty() ? type : unit), field.description});
        }
    }
    return section;
}

} // namespace

std::vector<DetailSection> describeTrace(const Profile& profile) {
    const Trace& trace = *profile.trace;
    DetailSection events{"Events"};
    DetailSection ids{"Sample ids"};
    for (const Event& event : trace.events) {
        std::vector<std::string_view> parts(event.parts.size());
        std::ranges::transform(event.parts, parts.begin(), [&](EventId part) -> std::string_view {
            return trace.events[part].name;
        });
        events.rows.push_back({event.name, formatCount(event.sampleCount, "sample"),
                               parts.empty()
                                   ? describeSampling(event)
                                   : fmt::format("{} together", fmt::join(parts, " and "))});
        for (const SampleId& id : event.ids) {
            ids.rows.push_back({event.name, std::to_string(id.id), describeOpening(id)});
        }
    }
    std::vector<DetailSection> sections{describeFile(trace),
                                        describeHost(trace),
                                        std::move(events),
                                        describeTopology(trace.host),
                                        describePmus(trace.host),
                                        std::move(ids),
                                        describeAvailableFields(trace, false),
                                        describeAvailableFields(trace, true)};
    std::erase_if(sections, [](const DetailSection& section) { return section.rows.empty(); });
    return sections;
}

std::vector<Notice> allNotices(const Profile& profile) {
    std::vector<Notice> notices = profile.trace->notices.list();
    notices.insert(notices.end(), profile.names->notices.begin(), profile.names->notices.end());
    std::ranges::stable_sort(notices, std::greater{}, &Notice::severity);
    return notices;
}

} // namespace perfscope
