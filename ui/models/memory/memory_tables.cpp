#include "ui/models/memory/memory_tables.h"

#include "core/decoders/memory/memory_fields.h"
#include "core/query/filter.h"
#include "core/query/memory/memory_selection.h"

#include <QObject>

#include <fmt/format.h>

namespace perfscope {
namespace {

using ResultRow = std::vector<ResultCell>;

ResultCell cellIf(bool isKnown, std::uint64_t value) {
    return isKnown ? ResultCell{value} : ResultCell{};
}

ResultCell hexCell(std::uint64_t value) {
    return {value, fmt::format("{:#x}", value)};
}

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

QString cutRemark(std::size_t listed, std::size_t all) {
    return listed == all ? QString()
                         : QObject::tr("The first %1 of %2")
                               .arg(QString::fromStdString(formatCount(listed)),
                                    QString::fromStdString(formatCount(all)));
}

/// The columns of counts that a line and its accesses share. Kinds that the trace lacks are left
/// out.
class CountColumns {
public:
    explicit CountColumns(const MemoryFacts& facts) {
        using Counts = ContentionCounts;
        const auto add = [&](std::uint8_t trait, std::uint64_t Counts::* member, const char* title,
                             const char* description) {
            if (facts.has(trait)) {
                members_.push_back(member);
                columns_.push_back(
                    {QObject::tr(title), Unit::Count, false, QObject::tr(description)});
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
        columns_.push_back({QObject::tr("Mean"), Unit::Cycles, false,
                            QObject::tr("The latency of the contended loads")});
    }

    void insertInto(std::vector<ResultColumn>& columns, std::size_t place) const {
        columns.insert(columns.begin() + place, columns_.begin(), columns_.end());
    }
    void insertInto(ResultRow& row, std::size_t place, const ContentionCounts& counts) const {
        auto next = row.begin() + place;
        for (const auto member : members_) {
            next = row.insert(next, {counts.*member}) + 1;
        }
        const Summary latency{.count = counts.contended, .total = counts.contendedLatency};
        row.insert(next, cellIf(latency.total > 0, latency.mean()));
    }

private:
    std::vector<std::uint64_t ContentionCounts::*> members_;
    std::vector<ResultColumn> columns_;
};

LinkedTable accessTable(const Profile& profile, const ContendedLine& line,
                        const CountColumns& counts) {
    constexpr std::size_t kCountsPlace = 4;
    const Trace& trace = *profile.trace;
    const MemoryTable& memory = memoryTableOf(trace);
    const Field& ip = *trace.fields.find("ip");
    const Field& sourceLine = *trace.fields.find("srcline");
    LinkedTable made;
    made.table.columns = {{QObject::tr("Offset")}, {QObject::tr("Thread")},
                          {QObject::tr("CPUs")},   {QObject::tr("Function")},
                          {QObject::tr("Data")},   {QObject::tr("Code")}};
    counts.insertInto(made.table.columns, kCountsPlace);
    for (const LineAccess& access : line.accesses) {
        const MemoryPage& page = memory.pages[access.page];
        const FieldValue address = ip.valueOf(profile, access.firstSample);
        const FieldValue place = sourceLine.valueOf(profile, access.firstSample);
        std::string code = address ? ip.plain(profile, *address) : "";
        code += place ? " " + sourceLine.plain(profile, *place) : "";
        ResultRow row{hexCell(access.offset % memory.lineBytes),
                      access.thread ? ResultCell{trace.tasks.label(*access.thread)} : ResultCell{},
                      {cpuListText(access.cpus)},
                      {leafLabel(profile, access.firstSample)},
                      {dataPlaceLabel(profile, page, access.offset)},
                      {code}};
        counts.insertInto(row, kCountsPlace, access.counts);
        made.table.rows.push_back(std::move(row));

        std::string filter = fmt::format("mem.addr == {:#x}", page.address + access.offset);
        if (access.thread) {
            filter += fmt::format(" && tid == {}", trace.tasks.threads[*access.thread].tid);
        }
        made.links.push_back(
            {bothFilters(filter, equalityFilter(profile, ip, address)), access.firstSample});
    }
    return made;
}

} // namespace

LinkedTable breakdownTable(const AccessGroups& groups, const QString& title) {
    const bool hasLatency = groups.totalLatency > 0;
    LinkedTable made{.remark = cutRemark(groups.listed.size(), groups.groupCount)};
    made.table.columns = {
        {title},
        {QObject::tr("Samples")},
        {QObject::tr("Share"), Unit::Count, true,
         hasLatency ? QObject::tr("Of the total latency") : QObject::tr("Of the samples")}};
    if (hasLatency) {
        const QString note = QObject::tr("Of the samples that have a latency");
        made.table.columns.push_back({QObject::tr("Total cycles"), Unit::Count, false, note});
        made.table.columns.push_back({QObject::tr("Mean"), Unit::Cycles, false, note});
        made.table.columns.push_back({QObject::tr("p99"), Unit::Cycles, false, note});
    }
    for (const AccessGroup& group : groups.listed) {
        const Summary& latency = group.latency;
        const std::uint64_t whole = latency.count > 0 ? groups.totalLatency : 0;
        ResultRow row{
            {group.label},
            {group.samples},
            hasLatency ? shareCell(latency.total, whole) : shareCell(group.samples, groups.samples),
            cellIf(latency.count > 0, latency.total),
            cellIf(latency.count > 0, latency.mean()),
            cellIf(latency.count > 0, latency.p99)};
        row.resize(made.table.columns.size());
        made.table.rows.push_back(std::move(row));
        made.links.push_back({group.filter, group.slowest});
    }
    return made;
}

LinkedTable abortTable(std::span<const AbortGroup> groups) {
    std::uint64_t total = 0;
    for (const AbortGroup& group : groups) {
        total += group.samples;
    }
    LinkedTable made;
    made.table.columns = {
        {QObject::tr("Cause")},
        {QObject::tr("Code"), Unit::None, false, QObject::tr("The program's argument to XABORT")},
        {QObject::tr("Samples")},
        {QObject::tr("Share"), Unit::Count, true},
        {QObject::tr("Retryable"), Unit::Count, false,
         QObject::tr("The hardware said that a retry may succeed")},
        {QObject::tr("Mean length"), Unit::Cycles, false,
         QObject::tr("How long the aborted transaction had run")},
        {QObject::tr("Mostly in")}};
    for (const AbortGroup& group : groups) {
        made.table.rows.push_back(
            {{group.cause},
             group.code ? hexCell(*group.code) : ResultCell{},
             {group.samples},
             shareCell(group.samples, total),
             {group.retryable},
             cellIf(group.meanCycles.has_value(), group.meanCycles.value_or(0)),
             {group.mainFunction}});
        made.links.push_back({group.filter, group.example});
    }
    return made;
}

ContentionTables contentionTables(const Profile& profile, const Contention& contention) {
    constexpr std::size_t kCountsPlace = 3;
    const Trace& trace = *profile.trace;
    const MemoryTable& memory = memoryTableOf(trace);
    const CountColumns counts(memory.facts);
    ContentionTables made{.finding = contentionFinding(profile, contention)};
    made.lines.remark = cutRemark(contention.listed.size(), contention.lineCount);
    made.lines.table.columns = {
        {QObject::tr("Data")},
        {QObject::tr("Sharing"), Unit::Count, false,
         QObject::tr("False when threads write other bytes of the line than those that are read; "
                     "true when they write the same")},
        {QObject::tr("Share"), Unit::Count, true, QObject::tr("Of all contended loads")},
        {QObject::tr("Threads")},
        {QObject::tr("CPUs")},
        {QObject::tr("Line")}};
    counts.insertInto(made.lines.table.columns, kCountsPlace);
    for (const ContendedLine& line : contention.listed) {
        const SampleIndex example = line.hottest().firstSample;
        ResultRow row{{line.dataLabel(profile)},
                      {std::string(sharingName(line.sharing))},
                      shareCell(line.counts.contended, contention.contended),
                      {std::uint64_t{line.threads().size()}},
                      {cpuListText(line.cpus())},
                      hexCell(memory.lineOf(*memory.address(example)))};
        counts.insertInto(row, kCountsPlace, line.counts);
        made.lines.table.rows.push_back(std::move(row));
        made.lines.links.push_back({line.filter(trace), example});
        made.accesses.push_back(accessTable(profile, line, counts));
    }
    return made;
}

} // namespace perfscope
