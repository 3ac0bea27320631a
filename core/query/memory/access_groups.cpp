#include "core/query/memory/access_groups.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/decoders/memory/memory_fields.h"
#include "core/query/filter.h"
#include "core/query/memory/memory_selection.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

/// The fallback groups the samples that lack the main field.
struct GroupingFields {
    const char* main;
    const char* fallback = "";
    const char* prefix = "";
};
constexpr auto kGroupingFields = std::to_array<GroupingFields>({{"mem.level"},
                                                                {"sym", "dso"},
                                                                {"mem.sym", "mem.region"},
                                                                {"mem.page"},
                                                                {"mem.node", "", "node "},
                                                                {"mem.cpu_node", "", "node "}});

/// The keys of these groupings are small numbers, which leaves their top bits free.
constexpr std::uint64_t kFallbackKeyBit = std::uint64_t{1} << 63;
constexpr std::uint64_t kNoGroupKey = UINT64_MAX;

struct GroupTally {
    std::uint64_t samples = 0;
    std::uint64_t total = 0;
    std::uint32_t most = 0;
    SampleIndex slowest = UINT32_MAX;
    absl::InlinedVector<std::uint32_t, 4> latencies;

    void consider(std::uint32_t latency, SampleIndex sample) {
        if (latency > most || (latency == most && sample < slowest)) {
            most = latency;
            slowest = sample;
        }
    }
    void add(SampleIndex sample, std::uint32_t latency) {
        ++samples;
        total += latency;
        consider(latency, sample);
        if (latency != 0) {
            latencies.push_back(latency);
        }
    }
};
using GroupTallies = absl::flat_hash_map<std::uint64_t, GroupTally>;

class AccessGrouper {
public:
    AccessGrouper(const Profile& profile, AccessGrouping grouping)
        : profile_(profile),
          table_(memoryTableOf(*profile.trace)),
          grouping_(grouping),
          names_(kGroupingFields[indexOf(grouping)]),
          main_(profile.trace->fields.require(names_.main)),
          fallback_(profile.trace->fields.find(names_.fallback)) {}

    void tally(std::span<const SampleIndex> block, GroupTallies& tallies) const {
        std::vector<FieldValue> keys(block.size());
        std::vector<FieldValue> fallbacks(fallback_ == nullptr ? 0 : block.size());
        if (grouping_ == AccessGrouping::Page) {
            std::ranges::transform(block, keys.begin(), [this](SampleIndex sample) {
                return indexOf(table_.page[sample]);
            });
        } else {
            main_.read(profile_, block, keys);
        }
        if (fallback_ != nullptr && std::ranges::count(keys, FieldValue()) > 0) {
            fallback_->read(profile_, block, fallbacks);
        }
        for (std::size_t index = 0; index < block.size(); ++index) {
            const SampleIndex sample = block[index];
            if ((table_.traits[sample] & AccessTrait::kAccess) == 0) {
                continue;
            }
            const std::uint64_t otherKey =
                fallbacks.empty() ? kNoGroupKey
                                  : fallbacks[index].value_or(kNoGroupKey) | kFallbackKeyBit;
            tallies[keys[index].value_or(otherKey)].add(sample, table_.latency[sample]);
        }
    }

    void name(AccessGroup& group) const {
        const Trace& trace = *profile_.trace;
        const FieldValue value = main_.valueOf(profile_, group.slowest);
        group.filter = equalityFilter(profile_, main_, value);
        group.label = value ? names_.prefix + main_.plain(profile_, *value) : "[unknown]";
        if (value && grouping_ == AccessGrouping::Page) {
            const MemoryPage& page = table_.pages[table_.page[group.slowest]];
            group.filter =
                addressFilter(trace, page, {page.address, page.address + kPageBytes - 1});
            group.label += " " + placeLabel(trace, page);
        } else if (!value && fallback_ != nullptr) {
            const FieldValue other = fallback_->valueOf(profile_, group.slowest);
            group.filter = bothFilters(group.filter, equalityFilter(profile_, *fallback_, other));
            group.label =
                other ? bracketed(baseName(fallback_->plain(profile_, *other))) : group.label;
        }
    }

private:
    const Profile& profile_;
    const MemoryTable& table_;
    AccessGrouping grouping_;
    GroupingFields names_;
    Field main_;
    const Field* fallback_;
};

GroupTallies mergeTallies(std::vector<GroupTallies> parts) {
    GroupTallies whole = std::move(parts.front());
    for (GroupTallies& part : std::span(parts).subspan(1)) {
        for (auto& [key, tally] : part) {
            GroupTally& sum = whole[key];
            sum.samples += tally.samples;
            sum.total += tally.total;
            sum.consider(tally.most, tally.slowest);
            sum.latencies.insert(sum.latencies.end(), tally.latencies.begin(),
                                 tally.latencies.end());
        }
    }
    return whole;
}

} // namespace

bool canGroupBy(const Trace& trace, AccessGrouping grouping) {
    const Field* field = trace.fields.find(kGroupingFields[indexOf(grouping)].main);
    return field != nullptr && !field->events.empty() &&
           memoryTableOf(trace).facts.has(AccessTrait::kAccess);
}

AccessGroups groupAccesses(const Profile& profile, const SampleSet& samples,
                           AccessGrouping grouping, const std::stop_token& stop) {
    const AccessGrouper grouper(profile, grouping);
    std::vector<GroupTallies> parts(workerCount());
    samples.forEachBlock(stop, [&](std::size_t, std::span<const SampleIndex> block) {
        grouper.tally(block, parts[workerIndex()]);
    });
    const GroupTallies tallies = mergeTallies(std::move(parts));

    AccessGroups groups{.groupCount = tallies.size()};
    std::vector<const GroupTally*> order;
    for (const auto& [key, tally] : tallies) {
        groups.samples += tally.samples;
        groups.totalLatency += tally.total;
        order.push_back(&tally);
    }
    groups.listed.resize(std::min(order.size(), AccessGroups::kMostListed));
    std::ranges::partial_sort(order, order.begin() + std::ssize(groups.listed), std::greater(),
                              [](const GroupTally* tally) {
                                  return std::tuple(tally->total, tally->samples, ~tally->slowest);
                              });
    parallelFor(groups.listed.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        const GroupTally& tally = *order[index];
        groups.listed[index] = {.samples = tally.samples,
                                .latency = summarize(std::span(tally.latencies)),
                                .slowest = tally.slowest};
        grouper.name(groups.listed[index]);
    });
    return groups;
}

} // namespace perfscope
