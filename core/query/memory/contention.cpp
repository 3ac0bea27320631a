#include "core/query/memory/contention.h"

#include "core/decoders/memory/memory_fields.h"
#include "core/query/memory/memory_selection.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

namespace perfscope {
namespace {

/// A page and an offset in it.
using PlaceKey = std::uint64_t;
using LineCounts = absl::flat_hash_map<PlaceKey, std::uint64_t>;
using LineNumbers = absl::flat_hash_map<PlaceKey, std::size_t>;

PlaceKey lineKeyOf(const MemoryTable& table, SampleIndex sample) {
    return indexOf(table.pages[table.page[sample]].sameAs) << kPageBits |
           table.lineOf(table.offsetInPage[sample]);
}

LineCounts countContendedLoads(const MemoryTable& table, const RowSet& samples,
                               const std::stop_token& stop) {
    const auto add = [&](LineCounts& counts, RowSet::Block block) {
        for (const SampleIndex sample : block) {
            if ((table.traits[sample] & AccessTrait::kContended) != 0 &&
                table.page[sample] != kNoPage) {
                ++counts[lineKeyOf(table, sample)];
            }
        }
    };
    return samples.reduce(stop, LineCounts(), add, [](LineCounts& whole, const LineCounts& part) {
        for (const auto& [line, count] : part) {
            whole[line] += count;
        }
    });
}

struct AccessKey {
    PageId page{};
    TaskId task{};
    FrameId frame{};
    std::uint16_t offset = 0;
    CpuNumber cpu = 0;

    bool operator==(const AccessKey&) const = default;
    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const AccessKey& key) {
        return Hash::combine(std::move(hash), std::bit_cast<std::array<std::uint64_t, 2>>(key));
    }
};

struct AccessTally {
    ContentionCounts counts;
    SampleIndex firstSample = UINT32_MAX;

    void add(SampleIndex sample, std::uint8_t traits, std::uint32_t latency) {
        const auto has = [traits](std::uint8_t trait) -> std::uint64_t {
            return (traits & trait) != 0;
        };
        using Trait = AccessTrait;
        counts.add({has(Trait::kLoad), has(Trait::kStore), has(Trait::kLocked),
                    has(Trait::kLocalHitm), has(Trait::kRemoteHitm), has(Trait::kPeer),
                    has(Trait::kContended), has(Trait::kContended) * latency});
        firstSample = std::min(firstSample, sample);
    }
};
using AccessTallies = absl::flat_hash_map<AccessKey, AccessTally>;

std::vector<AccessTallies> tallyAccesses(const Trace& trace, const RowSet& samples,
                                         const LineNumbers& lines, const std::stop_token& stop) {
    const MemoryTable& table = memoryTableOf(trace);
    std::vector<std::uint8_t> hasLine(table.pages.size());
    for (const auto& [line, number] : lines) {
        hasLine[line >> kPageBits] = 1;
    }
    for (const PageId page : table.pages.ids()) {
        hasLine[indexOf(page)] = hasLine[indexOf(table.pages[page].sameAs)];
    }
    return samples.parts(stop, AccessTallies(), [&](AccessTallies& tallies, RowSet::Block block) {
        for (const SampleIndex sample : block) {
            const PageId page = table.page[sample];
            if (page != kNoPage && hasLine[indexOf(page)] != 0 &&
                lines.contains(lineKeyOf(table, sample))) {
                tallies[{page, trace.samples.task[sample],
                         trace.leafFrame(sample).value_or(FrameId{UINT32_MAX}),
                         table.offsetInPage[sample], trace.samples.cpu[sample]}]
                    .add(sample, table.traits[sample], table.latency[sample]);
            }
        }
    });
}

/// Joins the tallies of the CPUs, and of a thread's several names.
std::vector<LineAccess> joinAccesses(const Trace& trace, std::span<const AccessTallies> parts) {
    std::map<std::tuple<PageId, std::uint16_t, std::optional<ThreadId>, FrameId>, LineAccess>
        joined;
    for (const AccessTallies& part : parts) {
        for (const auto& [key, tally] : part) {
            const std::optional<ThreadId> thread =
                key.task == kNoTask ? std::nullopt
                                    : std::optional(trace.tasks.tasks[key.task].thread);
            LineAccess& access =
                joined
                    .try_emplace(
                        {key.page, key.offset, thread, key.frame},
                        LineAccess{key.page, key.offset, thread, {}, {}, tally.firstSample})
                    .first->second;
            access.counts.add(tally.counts);
            access.firstSample = std::min(access.firstSample, tally.firstSample);
            if (key.cpu != kNoCpu) {
                access.cpus.insert(key.cpu);
            }
        }
    }
    std::vector<LineAccess> accesses;
    accesses.reserve(joined.size());
    for (auto& [key, access] : joined) {
        accesses.push_back(std::move(access));
    }
    return accesses;
}

/// Remembers only as much of a set of threads as `hasOtherThan` needs.
class ThreadSet {
public:
    void add(ThreadId thread) {
        hasSeveral_ = hasOtherThan(thread);
        one_ = thread;
    }
    bool hasOtherThan(ThreadId thread) const { return hasSeveral_ || (one_ && *one_ != thread); }

private:
    std::optional<ThreadId> one_;
    bool hasSeveral_ = false;
};

struct Touchers {
    ThreadSet any;
    ThreadSet writers;

    void add(const LineAccess& access) {
        any.add(*access.thread);
        if (access.counts.stores + access.counts.locked > 0) {
            writers.add(*access.thread);
        }
    }
};

Sharing sharingOfLoad(const LineAccess& load, const Touchers& line,
                      const std::map<std::uint16_t, Touchers>& byOffset) {
    const ThreadId thread = *load.thread;
    const Touchers& here = byOffset.at(load.offset);
    if (line.writers.hasOtherThan(thread)) {
        return here.writers.hasOtherThan(thread) ? Sharing::True : Sharing::False;
    }
    if (!here.any.hasOtherThan(thread)) {
        return line.any.hasOtherThan(thread) ? Sharing::LikelyFalse : Sharing::Unknown;
    }
    return byOffset.size() == 1 ? Sharing::LikelyTrue : Sharing::Unknown;
}

} // namespace

void ContentionCounts::add(const ContentionCounts& other) {
    loads += other.loads;
    stores += other.stores;
    locked += other.locked;
    localHitm += other.localHitm;
    remoteHitm += other.remoteHitm;
    peer += other.peer;
    contended += other.contended;
    contendedLatency += other.contendedLatency;
}

std::string_view sharingName(Sharing sharing) {
    static constexpr std::array<std::string_view, 6> kNames{
        "false", "true", "true and false", "likely false", "likely true", "unknown"};
    return kNames[indexOf(sharing)];
}

Sharing classifySharing(std::span<const LineAccess> accesses) {
    Touchers line;
    std::map<std::uint16_t, Touchers> byOffset;
    for (const LineAccess& access : accesses) {
        if (access.thread) {
            line.add(access);
            byOffset[access.offset].add(access);
        }
    }
    IdVector<Sharing, std::uint64_t> votes(indexOf(Sharing::Unknown) + 1);
    for (const LineAccess& access : accesses) {
        votes[access.thread ? sharingOfLoad(access, line, byOffset) : Sharing::Unknown] +=
            access.counts.contended;
    }
    constexpr std::uint64_t kMixedFromOneIn = 10;
    const auto [fewer, more] = std::minmax(votes[Sharing::False], votes[Sharing::True]);
    if (fewer > 0 && fewer * kMixedFromOneIn >= fewer + more) {
        return Sharing::Mixed;
    }
    if (more > 0) {
        return votes[Sharing::True] == more ? Sharing::True : Sharing::False;
    }
    const auto best = std::ranges::max_element(votes);
    return *best == 0 ? Sharing::Unknown : static_cast<Sharing>(best - votes.begin());
}

const LineAccess& ContendedLine::hottest() const {
    return *std::ranges::max_element(accesses, {},
                                     [](const LineAccess& each) { return each.counts.contended; });
}

std::set<ThreadId> ContendedLine::threads() const {
    std::set<ThreadId> all;
    for (const LineAccess& access : accesses) {
        if (access.thread) {
            all.insert(*access.thread);
        }
    }
    return all;
}

std::set<CpuNumber> ContendedLine::cpus() const {
    std::set<CpuNumber> all;
    for (const LineAccess& access : accesses) {
        all.insert(access.cpus.begin(), access.cpus.end());
    }
    return all;
}

std::string ContendedLine::dataLabel(const Profile& profile) const {
    const MemoryPages& pages = memoryTableOf(*profile.trace).pages;
    std::vector<std::string_view> names;
    for (const LineAccess& access : accesses) {
        const auto variable = variableAt(profile, pages[access.page], access.offset);
        if (variable && !std::ranges::contains(names, variable->name)) {
            names.push_back(variable->name);
        }
    }
    return names.empty() ? regionLabel(*profile.trace, pages[hottest().page])
                         : fmt::format("{}", fmt::join(names, ", "));
}

std::string ContendedLine::filter(const Trace& trace) const {
    const MemoryTable& table = memoryTableOf(trace);
    std::set<PageId> pages;
    std::set<Address> lines;
    for (const LineAccess& access : accesses) {
        pages.insert(access.page);
        lines.insert(table.lineOf(table.pages[access.page].address + access.offset));
    }
    const std::string filter =
        fmt::format("mem.line == {:#x}", fmt::join(lines, " || mem.line == "));
    return pages.size() == 1 ? filter + processCondition(trace, table.pages[*pages.begin()])
                             : filter;
}

Contention findContention(const Profile& profile, Selection selection,
                          const std::stop_token& stop) {
    const Trace& trace = *profile.trace;
    const MemoryTable& table = memoryTableOf(trace);
    if (!table.facts.has(AccessTrait::kContended)) {
        return {};
    }
    selection.event.reset();
    const RowSet samples = selectSamples(profile, selection, stop);

    Contention contention;
    std::vector<std::pair<std::uint64_t, PlaceKey>> ranking;
    for (const auto& [line, count] : countContendedLoads(table, samples, stop)) {
        ranking.emplace_back(~count, line);
        contention.contended += count;
    }
    contention.lineCount = ranking.size();
    contention.listed.resize(std::min(ranking.size(), Contention::kMostListed));
    std::ranges::partial_sort(ranking, ranking.begin() + std::ssize(contention.listed));
    LineNumbers lines;
    for (std::size_t number = 0; number < contention.listed.size(); ++number) {
        lines[ranking[number].second] = number;
    }

    for (LineAccess& access : joinAccesses(trace, tallyAccesses(trace, samples, lines, stop))) {
        ContendedLine& line = contention.listed[lines.at(lineKeyOf(table, access.firstSample))];
        line.counts.add(access.counts);
        line.accesses.push_back(std::move(access));
    }
    for (ContendedLine& line : contention.listed) {
        std::ranges::sort(line.accesses, {}, [](const LineAccess& access) {
            return std::tuple(access.offset, ~access.counts.contended, access.firstSample);
        });
        line.sharing = classifySharing(line.accesses);
    }
    return contention;
}

} // namespace perfscope
