#include "core/query/memory/access_tables.h"

#include "core/base/registry.h"
#include "core/base/text.h"
#include "core/decoders/memory/memory_fields.h"
#include "core/decoders/memory/transaction.h"
#include "core/query/filter.h"
#include "core/query/memory/memory_selection.h"
#include "core/query/named_tables.h"
#include "core/query/results/ordering.h"

#include <fmt/format.h>

#include <iterator>

namespace perfscope {
namespace {

constexpr auto kAccessGroupings = std::to_array<AccessGrouping>(
    {{"level", "Level", "mem.level"},
     {"function", "Function", "sym", "dso"},
     {"variable", "Data symbol", "mem.sym", "mem.region"},
     {"page", "Page", "mem.page"},
     {"memory-node", "NUMA node of the memory", "mem.node", "", "node "},
     {"cpu-node", "NUMA node of the CPU", "mem.cpu_node", "", "node "}});

RowSource withTrait(const RowSource& source, std::uint8_t trait, const std::stop_token& stop) {
    const MemoryTable& memory = memoryTableOf(*source.profile.trace);
    return source.where([&](SampleIndex sample) { return (memory.traits[sample] & trait) != 0; },
                        stop);
}

/// An address alone does not say whose page it is.
Field pageNumbers(const MemoryTable& memory) {
    return {.read = eachRow([&memory](const Profile&, SampleIndex sample) {
                return valueIf(memory.page[sample] != kNoPage, indexOf(memory.page[sample]));
            })};
}

void nameByPage(ResultTable& table, const Profile& profile, ResultColumn& label) {
    const auto pageOf = [pages = table.columns.front(), profile](RowIndex row) {
        const FieldValue page = pages.valueAt(row);
        return page ? &memoryTableOf(*profile.trace).pages[static_cast<PageId>(*page)] : nullptr;
    };
    const Trace& trace = *profile.trace;
    label = label.ofText([pageOf, &trace](RowIndex row) {
        return pageOf(row) != nullptr
                   ? fmt::format("{:#x} {}", pageOf(row)->address, placeLabel(trace, *pageOf(row)))
                   : "";
    });
    table.linkOf = [pageOf, profile, linkOf = table.linkOf](RowIndex row) {
        RowLink link = linkOf(row);
        const MemoryPage* page = pageOf(row);
        link.filter = page != nullptr
                          ? addressFilter(*profile.trace, *page,
                                          {page->address, page->address + kPageBytes - 1})
                          : equalityFilter(profile, *profile.trace->fields.find("mem.page"), {});
        return link;
    };
}

const Registration<NamedTable> kAccesses(
    {.name = "accesses",
     .description = "Memory latency, --of level, function, variable, page, memory-node or cpu-node",
     .needs = NameDepth::Symbols,
     .isAvailable = [](const Trace& trace) { return !accessGroupings(trace).empty(); },
     .make =
         [](const Scope& scope, const TableOptions& options, const std::stop_token& stop) {
             const std::vector<AccessGrouping> groupings = accessGroupings(scope.trace());
             std::vector<std::string_view> names(groupings.size());
             std::ranges::transform(groupings, names.begin(), &AccessGrouping::name);
             return groupAccesses(scope, groupings[choiceOf(options, names)], stop);
         }});

const Registration<NamedTable> kAborts(
    {.name = "aborts",
     .description = "Aborted transactions by cause",
     .needs = NameDepth::Symbols,
     .isAvailable = [](const Trace& trace) { return trace.fields.find("mem.abort") != nullptr; },
     .make = [](const Scope& scope, const TableOptions&,
                const std::stop_token& stop) { return groupAborts(scope, stop); }});

} // namespace

std::vector<AccessGrouping> accessGroupings(const Trace& trace) {
    std::vector<AccessGrouping> found;
    std::ranges::copy_if(kAccessGroupings, std::back_inserter(found),
                         [&](const AccessGrouping& grouping) {
                             const Field* field = trace.fields.find(grouping.field);
                             return field != nullptr && field->exists() && trace.decoded.memory &&
                                    trace.decoded.memory->facts.has(AccessTrait::kAccess);
                         });
    return found;
}

ResultTable groupAccesses(const Scope& scope, const AccessGrouping& grouping,
                          const std::stop_token& stop) {
    const Trace& trace = scope.trace();
    const bool isByPage = grouping.name == "page";
    std::vector<Field> by{isByPage ? pageNumbers(memoryTableOf(trace))
                                   : *trace.fields.find(grouping.field)};
    if (const Field* fallback = trace.fields.find(grouping.fallback)) {
        by.push_back(*fallback);
    }
    const Field latency = trace.fields.require("mem.latency");
    const std::string note = "Of the samples that have a latency";
    ResultTable table =
        runQuery({{withTrait(accessesBy(scope, by, stop), AccessTrait::kAccess, stop)},
                  {{{"Samples"}},
                   {{"Total cycles", Unit::Count, note}, Statistic::Sum, latency},
                   {{"Mean", Unit::Count, note}, Statistic::Mean, latency},
                   {{"p99", Unit::Count, note}, Statistic::P99, latency}}},
                 stop);

    std::vector<ResultColumn>& columns = table.columns;
    ResultColumn label{.title = grouping.title, .whenAbsent = "[unknown]"};
    if (isByPage) {
        nameByPage(table, scope.profile, label);
    } else {
        label = label.ofText([main = columns.front(), other = columns[by.size() - 1],
                              prefix = grouping.prefix](RowIndex row) {
            if (main.valueAt(row)) {
                return prefix + main.displayAt(row);
            }
            return other.valueAt(row) ? bracketed(baseName(other.displayAt(row))) : "";
        });
    }
    if (grouping.name == "level") {
        label.swatch = [linkOf = table.linkOf](RowIndex row) {
            return tintOfLevel(static_cast<MemoryLevel>(
                linkOf(row).keys.front().value_or(indexOf(MemoryLevel::Unknown))));
        };
    }
    columns.erase(columns.begin(), columns.begin() + std::ssize(by) - 1);
    columns.front() = label;
    columns[2].unit = Unit::Count;
    const bool hasLatency = totalOf(table, columns[2]) > 0;
    orderBy(table, columns[1], SortOrder::Descending, stop);
    orderBy(table, columns[2], SortOrder::Descending, stop);
    table.share =
        shareOf(table, columns[hasLatency ? 2 : 1],
                {"Share", {}, hasLatency ? "Of the total latency" : "Of the samples", true});
    columns.resize(hasLatency ? columns.size() : 2);
    columns.insert(columns.begin() + 2, *table.share);
    return table;
}

ResultTable groupAborts(const Scope& scope, const std::stop_token& stop) {
    const Trace& trace = scope.trace();
    const Field retryable{
        .name = "retryable",
        .unit = Unit::Count,
        .read = eachRow([&trace](const Profile&, SampleIndex sample) {
            return Transaction{*trace.value(&EventColumns::transaction, sample)}.has(
                       Transaction::kRetry)
                       ? 1
                       : 0;
        })};
    // Where the sample has a latency, its weight is that, and not the transaction's length.
    const Field length{.name = "length",
                       .unit = Unit::Cycles,
                       .read = eachRow([&trace](const Profile&, SampleIndex sample) {
                           const std::uint64_t cycles = weightOf(trace, sample).value_or(0);
                           return valueIf(cycles != 0 && memoryTableOf(trace).latency[sample] == 0,
                                          cycles);
                       })};
    const std::vector<Field> by{*trace.fields.find("mem.abort"),
                                *trace.fields.find("mem.abort_code")};
    ResultTable table =
        runQuery({{withTrait(accessesBy(scope, by, stop), AccessTrait::kAbort, stop)},
                  {{{"Samples"}, Statistic::Count, constantField(1)},
                   {{"Retryable", Unit::Count, "The hardware said that a retry may succeed"},
                    Statistic::Sum,
                    retryable},
                   {{"Mean length", Unit::Count, "How long the aborted transaction had run"},
                    Statistic::Mean,
                    length},
                   {{"Mostly in"}, Statistic::Mostly, *trace.fields.find("sym")}}},
                 stop);
    table.columns[0].retitle("Cause");
    table.columns[1].retitle("Code", "The program's argument to XABORT").whenAbsent.clear();
    table.linkOf = [linkOf = table.linkOf, by, profile = scope.profile](RowIndex row) {
        RowLink link = linkOf(row);
        const std::size_t key = link.keys[1] ? 1 : 0;
        link.filter = equalityFilter(profile, by[key], link.keys[key]);
        return link;
    };
    orderBy(table, table.columns[2], SortOrder::Descending, stop);
    table.share = shareOf(table, table.columns[2], {.title = "Share", .bars = true});
    table.columns.insert(table.columns.begin() + 3, *table.share);
    return table;
}

LatencyDistribution latencyDistribution(const Scope& scope, const std::stop_token& stop) {
    const MemoryTable& memory = memoryTableOf(scope.trace());
    const RowSource source = accessesBy(scope, {levelNumbers(memory)}, stop);
    const auto count = [&](std::uint64_t& sum, RowSet::Block block) {
        sum += std::ranges::count_if(block, [&](SampleIndex sample) {
            return (memory.traits[sample] & AccessTrait::kAccess) != 0;
        });
    };
    return {distributionOf(source, scope.trace().fields.require("mem.latency"), kMemoryLevelCount,
                           stop),
            source.rows.reduce(stop, std::uint64_t{0}, count,
                               [](std::uint64_t& sum, std::uint64_t more) { sum += more; })};
}

Tint tintOfLevel(MemoryLevel level) {
    constexpr double kDarker = -0.45;
    using enum MemoryLevel;
    // The usual levels take the most distinct colours.
    static constexpr std::array kUsual{L1,         Ram,         L2,     RemoteRam, L3,
                                       FillBuffer, RemoteCache, L1Miss, SomeCache, Uncached};
    if (level == Unknown) {
        return {};
    }
    const std::size_t place = std::ranges::find(kUsual, level) - kUsual.begin();
    return place < kUsual.size() ? Tint{Tint::Category, place}
                                 : Tint{Tint::Category, indexOf(level), kDarker};
}

} // namespace perfscope
