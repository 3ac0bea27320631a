#include "core/query/memory/contention_tables.h"

#include "core/base/registry.h"
#include "core/decoders/memory/memory_fields.h"
#include "core/query/filter.h"
#include "core/query/memory/memory_selection.h"
#include "core/query/named_tables.h"
#include "core/query/statistics/summary.h"
#include "core/query/timeline/track_list.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

namespace perfscope {
namespace {

/// "0-3,8"
std::string cpuListText(const std::set<CpuNumber>& cpus) {
    std::string text;
    for (const CpuNumber cpu : cpus) {
        if (cpu == 0 || !cpus.contains(cpu - 1)) {
            text += fmt::format("{}{}", text.empty() ? "" : ",", cpu);
        } else if (!cpus.contains(cpu + 1)) {
            text += fmt::format("-{}", cpu);
        }
    }
    return text;
}

/// The counts that a line and its accesses share. Kinds that the trace lacks are left out.
template <typename Item>
void addCountColumns(TableOf<Item>& table, const MemoryFacts& facts) {
    using Counts = ContentionCounts;
    const auto add = [&](std::uint8_t trait, std::uint64_t Counts::* member, const char* title,
                         const char* description) {
        if (facts.has(trait)) {
            table.add({title, Unit::Count, description},
                      [member](const Item& item) { return item.counts.*member; });
        }
    };
    add(AccessTrait::kLocalHitm, &Counts::localHitm,
        facts.has(AccessTrait::kRemoteHitm) ? "Local HITM" : "HITM",
        "Loads that found the line modified in another core's cache, in the same node");
    add(AccessTrait::kRemoteHitm, &Counts::remoteHitm, "Remote HITM",
        "Loads that found the line modified in a cache of another node");
    add(AccessTrait::kPeer, &Counts::peer, "Peer", "Loads that a peer's cache served");
    add(AccessTrait::kLoad, &Counts::loads, "Loads", "All sampled loads");
    add(AccessTrait::kStore, &Counts::stores, "Stores", "All sampled stores");
    add(AccessTrait::kLocked, &Counts::locked, "Locked", "Atomic operations");
    table.add({"Mean", Unit::Cycles, "The latency of the contended loads"}, [](const Item& item) {
        const Summary latency{.count = item.counts.contended,
                              .total = item.counts.contendedLatency};
        return valueIf(latency.total > 0, latency.mean());
    });
}

bool hasContention(const Trace& trace) {
    return trace.decoded.memory && trace.decoded.memory->facts.hasSnoop &&
           trace.decoded.memory->facts.hasAddress;
}

const Registration<NamedTable> kContendedLines(
    {.name = "contended-lines",
     .description = "The cache lines that cores fight over",
     .needs = NameDepth::Symbols,
     .isAvailable = hasContention,
     .make = [](const Scope& scope, const TableOptions&, const std::stop_token& stop) {
         return contendedLines(scope.profile, findContention(scope.profile, scope.selection, stop));
     }});

const Registration<NamedTable> kLineAccesses(
    {.name = "line-accesses",
     .description = "Who touches the Nth of contended-lines, with --of N",
     .isAvailable = hasContention,
     .make = [](const Scope& scope, const TableOptions& options, const std::stop_token& stop) {
         const Contention contention = findContention(scope.profile, scope.selection, stop);
         std::size_t number = 1;
         if ((!options.subject.empty() && !absl::SimpleAtoi(options.subject, &number)) ||
             number == 0 || number > contention.listed.size()) {
             throw UsageError(
                 fmt::format("--of takes the number of a line here, and the selection has {}.",
                             formatCount(contention.listed.size(), "contended line")));
         }
         return accessesToLine(scope.profile, contention.listed[number - 1]);
     }});

} // namespace

ResultTable contendedLines(const Profile& profile, const Contention& contention) {
    const MemoryTable& memory = memoryTableOf(*profile.trace);
    TableOf<ContendedLine> table(contention.listed);
    table.add({"Data"}, [profile](const ContendedLine& line) { return line.dataLabel(profile); });
    table.add({"Sharing",
               {},
               "False when threads write other bytes of the line than those that are read; true "
               "when they write the same"},
              [](const ContendedLine& line) { return sharingName(line.sharing); });
    table.share = table.add({"Share", Unit::Share, "Of all contended loads", true},
                            [all = contention.contended](const ContendedLine& line) {
                                return shareValue(line.counts.contended, all);
                            });
    addCountColumns(table, memory.facts);
    table.add({"Threads"}, [](const ContendedLine& line) { return line.threads().size(); });
    table.add({"CPUs"}, [](const ContendedLine& line) { return cpuListText(line.cpus()); });
    table.add({.title = "Line", .type = FieldType::Hex}, [&memory](const ContendedLine& line) {
        return memory.lineOf(*memory.address(line.hottest().firstSample));
    });
    table.linkOf = table.onRows([profile](const ContendedLine& line) {
        return RowLink{{line.hottest().firstSample}, line.filter(*profile.trace)};
    });
    table.remark = describeCut(contention.listed.size(), contention.lineCount);
    return table;
}

ResultTable accessesToLine(const Profile& profile, const ContendedLine& line) {
    const Trace& trace = *profile.trace;
    const MemoryTable& memory = memoryTableOf(trace);
    const Field& ip = *trace.fields.find("ip");
    TableOf<LineAccess> table(line.accesses);
    table.add({.title = "Offset", .type = FieldType::Hex},
              [&memory](const LineAccess& access) { return access.offset % memory.lineBytes; });
    table.add({"Thread"}, [&trace](const LineAccess& access) {
        return access.thread ? trace.tasks.label(*access.thread) : "";
    });
    table.add({"CPUs"}, [](const LineAccess& access) { return cpuListText(access.cpus); });
    table.add({"Function"}, [profile](const LineAccess& access) {
        return leafLabel(profile, access.firstSample);
    });
    addCountColumns(table, memory.facts);
    table.add({"Data"}, [profile, &memory](const LineAccess& access) {
        return dataPlaceLabel(profile, memory.pages[access.page], access.offset);
    });
    table.add({"Code"}, [profile, &ip,
                         &sourceLine = *trace.fields.find("srcline")](const LineAccess& access) {
        const FieldValue address = ip.valueOf(profile, access.firstSample);
        const FieldValue place = sourceLine.valueOf(profile, access.firstSample);
        return (address ? ip.plain(profile, *address) : "") +
               (place ? " " + sourceLine.plain(profile, *place) : "");
    });
    table.linkOf = table.onRows([profile, &ip, &memory](const LineAccess& access) {
        std::string filter =
            fmt::format("mem.addr == {:#x}", memory.pages[access.page].address + access.offset);
        filter = bothFilters(
            filter,
            access.thread ? trackFilter(*profile.trace, TrackKey::ofThread(*access.thread)) : "");
        return RowLink{
            {access.firstSample},
            bothFilters(filter,
                        equalityFilter(profile, ip, ip.valueOf(profile, access.firstSample)))};
    });
    return table;
}

} // namespace perfscope
