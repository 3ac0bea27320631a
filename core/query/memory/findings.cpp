#include "core/query/memory/findings.h"

#include "core/query/memory/memory_selection.h"
#include "core/query/results/ordering.h"
#include "core/query/statistics/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace perfscope {
namespace {

std::string shareText(std::uint64_t part, std::uint64_t whole) {
    return formatPercent(fractionOf(part, whole));
}

std::string threadsText(const Trace& trace, const std::set<ThreadId>& threads) {
    if (threads.size() != 2) {
        return formatCount(threads.size(), "thread");
    }
    return trace.tasks.label(*threads.begin()) + " and " + trace.tasks.label(*threads.rbegin());
}

} // namespace

std::optional<Finding> contentionFinding(const Profile& profile, const Contention& contention) {
    constexpr std::uint64_t kFewestLoads = 5;
    if (contention.listed.empty() || contention.listed.front().counts.contended < kFewestLoads) {
        return std::nullopt;
    }
    const ContendedLine& line = contention.listed.front();
    std::string kind = line.sharing == Sharing::Unknown
                           ? "contention"
                           : fmt::format("{} sharing", sharingName(line.sharing));
    kind[0] = static_cast<char>(std::toupper(kind[0]));
    return Finding{
        fmt::format("{}: a cache line of {} is used by {}, mostly in {} ({}, {} of all)", kind,
                    line.dataLabel(profile), threadsText(*profile.trace, line.threads()),
                    leafLabel(profile, line.hottest().firstSample),
                    formatCount(line.counts.contended, "contended load"),
                    shareText(line.counts.contended, contention.contended)),
        line.filter(*profile.trace)};
}

std::optional<Finding> remoteMemoryFinding(const Scope& scope, const std::stop_token& stop) {
    constexpr std::uint64_t kNotableFromOneIn = 20;
    const Trace& trace = scope.trace();
    const MemoryTable& memory = memoryTableOf(trace);
    const Field latency = trace.fields.require("mem.latency");
    RowSource source = accessesBy(scope, {levelNumbers(memory)}, stop);
    const ResultTable levels = runQuery(
        {{source}, {{{}, Statistic::Count, latency}, {{}, Statistic::Sum, latency}}}, stop);
    Summary remote;
    Summary local;
    std::vector<std::string> filters;
    for (RowIndex row = 0; row < levels.size(); ++row) {
        const auto level = static_cast<MemoryLevel>(*levels.columns[0].valueAt(row));
        const Summary own{*levels.columns[1].valueAt(row),
                          levels.columns[2].valueAt(row).value_or(0)};
        local = level == MemoryLevel::Ram ? own : local;
        if (isRemoteMemory(level) && own.count > 0) {
            remote = {remote.count + own.count, remote.total + own.total};
            filters.push_back(levelFilter(level));
        }
    }
    const auto total = static_cast<std::uint64_t>(totalOf(levels, levels.columns[2]));
    if (remote.count == 0 || remote.total < total / kNotableFromOneIn) {
        return std::nullopt;
    }

    source = source.where(
        [&](SampleIndex sample) {
            return isRemoteMemory(memory.level[sample]) && memory.latency[sample] != 0;
        },
        stop);
    source.by = {*trace.fields.find("sym")};
    ResultTable functions = runQuery({{source}, {{{}, Statistic::Sum, latency}}}, stop);
    orderBy(functions, functions.columns[1], SortOrder::Descending, stop);
    const RowIndex worst = functions.rowAt(0);
    std::string text = fmt::format("Remote memory takes {} of the latency, {} of that in {}",
                                   shareText(remote.total, total),
                                   shareText(*functions.columns[1].valueAt(worst), remote.total),
                                   functions.columns[0].displayAt(worst));
    if (const Nanoseconds last = trace.samples.time[source.rows[source.rows.size() - 1]];
        trace.hasTime && last != kNoTime) {
        text += fmt::format(", from {} to {}",
                            formatDuration(trace.samples.time[source.rows[0]] - trace.span.begin),
                            formatDuration(last - trace.span.begin));
    }
    text += fmt::format(" (mean {}", formatQuantity(remote.mean(), Unit::Cycles));
    if (local.count > 0) {
        text += fmt::format("; local RAM {}", formatCount(local.mean()));
    }
    return Finding{text + ")", fmt::format("{}", fmt::join(filters, " || "))};
}

} // namespace perfscope
