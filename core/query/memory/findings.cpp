#include "core/query/memory/findings.h"

#include "core/base/parallel.h"
#include "core/query/memory/function_tally.h"
#include "core/query/memory/memory_selection.h"
#include "core/query/statistics/summary.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

struct LevelTotals {
    std::array<Summary, kMemoryLevelCount> byLevel{};
    FunctionTally remoteFunctions;
    SampleIndex firstRemote = UINT32_MAX;
    SampleIndex lastRemote = 0;
};

LevelTotals totalByLevel(const Profile& profile, const SampleSet& samples,
                         const std::stop_token& stop) {
    const MemoryTable& table = memoryTableOf(*profile.trace);
    std::vector<LevelTotals> parts(workerCount());
    samples.forEachBlock(stop, [&](std::size_t, std::span<const SampleIndex> block) {
        LevelTotals& part = parts[workerIndex()];
        for (const SampleIndex sample : block) {
            const std::uint32_t latency = table.latency[sample];
            Summary& level = part.byLevel[indexOf(table.level[sample])];
            level.count += latency == 0 ? 0 : 1;
            level.total += latency;
            if (isRemoteMemory(table.level[sample]) && latency != 0) {
                part.remoteFunctions.add(profile, sample, latency);
                part.firstRemote = std::min(part.firstRemote, sample);
                part.lastRemote = std::max(part.lastRemote, sample);
            }
        }
    });
    LevelTotals& whole = parts.front();
    for (const LevelTotals& part : std::span(parts).subspan(1)) {
        for (std::size_t level = 0; level < kMemoryLevelCount; ++level) {
            whole.byLevel[level].count += part.byLevel[level].count;
            whole.byLevel[level].total += part.byLevel[level].total;
        }
        whole.remoteFunctions.merge(part.remoteFunctions);
        whole.firstRemote = std::min(whole.firstRemote, part.firstRemote);
        whole.lastRemote = std::max(whole.lastRemote, part.lastRemote);
    }
    return std::move(whole);
}

std::string shareText(std::uint64_t part, std::uint64_t whole) {
    return formatPercent(static_cast<double>(part) / static_cast<double>(whole));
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

std::optional<Finding> remoteMemoryFinding(const Profile& profile, const SampleSet& samples,
                                           const std::stop_token& stop) {
    constexpr std::uint64_t kNotableFromOneIn = 20;
    const Trace& trace = *profile.trace;
    const LevelTotals totals = totalByLevel(profile, samples, stop);
    Summary remote;
    std::uint64_t total = 0;
    std::vector<std::string> filters;
    for (std::size_t index = 0; index < kMemoryLevelCount; ++index) {
        const Summary& level = totals.byLevel[index];
        total += level.total;
        if (isRemoteMemory(static_cast<MemoryLevel>(index)) && level.count > 0) {
            remote.count += level.count;
            remote.total += level.total;
            filters.push_back(levelFilter(static_cast<MemoryLevel>(index)));
        }
    }
    if (remote.count == 0 || remote.total < total / kNotableFromOneIn) {
        return std::nullopt;
    }
    const FunctionTally::Entry function = totals.remoteFunctions.largest();
    std::string text = fmt::format(
        "Remote memory takes {} of the latency, {} of that in {}", shareText(remote.total, total),
        shareText(function.amount, remote.total), leafLabel(profile, function.firstSample));
    if (const Nanoseconds last = trace.samples.time[totals.lastRemote];
        trace.hasTime && last != kNoTime) {
        text +=
            fmt::format(", from {} to {}",
                        formatDuration(trace.samples.time[totals.firstRemote] - trace.span.begin),
                        formatDuration(last - trace.span.begin));
    }
    text += fmt::format(" (mean {}", formatQuantity(remote.mean(), Unit::Cycles));
    if (const Summary& local = totals.byLevel[indexOf(MemoryLevel::Ram)]; local.count > 0) {
        text += fmt::format("; local RAM {}", formatCount(local.mean()));
    }
    return Finding{text + ")", fmt::format("{}", fmt::join(filters, " || "))};
}

} // namespace perfscope
