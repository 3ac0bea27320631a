#include "core/query/memory/access_groups.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/decoders/memory/memory_fields.h"
#include "core/query/filter.h"
#include "core/query/memory/memory_selection.h"

#include <absl/container/inlined_vector.h>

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

/// The keys of these groupings are small and dense, so an array finds their groups.
struct GroupTallies {
    std::vector<GroupTally> groups;
    /// Counted from 1.
    std::vector<std::uint32_t> numberOfKey;

    GroupTally& operator[](std::size_t key) {
        if (key >= numberOfKey.size()) [[unlikely]] {
            numberOfKey.resize(2 * key + 1);
        }
        if (numberOfKey[key] == 0) [[unlikely]] {
            groups.emplace_back();
            numberOfKey[key] = groups.size();
        }
        return groups[numberOfKey[key] - 1];
    }
};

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
        const auto tallyBy = [&](auto keyAt) {
            for (std::size_t index = 0; index < block.size(); ++index) {
                if (const SampleIndex sample = block[index];
                    (table_.traits[sample] & AccessTrait::kAccess) != 0) {
                    tallies[keyAt(index)].add(sample, table_.latency[sample]);
                }
            }
        };
        if (grouping_ == AccessGrouping::Level) {
            tallyBy([&](std::size_t index) { return indexOf(table_.level[block[index]]); });
            return;
        }
        if (grouping_ == AccessGrouping::Page) {
            tallyBy([&](std::size_t index) {
                const PageId page = table_.page[block[index]];
                return page == kNoPage ? 0 : indexOf(page) + 1;
            });
            return;
        }
        std::vector<FieldValue> keys(block.size());
        std::vector<FieldValue> fallbacks(block.size());
        main_.read(profile_, block, keys);
        if (fallback_ != nullptr && std::ranges::count(keys, FieldValue()) > 0) {
            fallback_->read(profile_, block, fallbacks);
        }
        // Odd keys are the main field's, even ones the fallback's, and 0 is neither.
        tallyBy([&](std::size_t index) {
            return keys[index] ? 2 * *keys[index] + 1
                               : (fallbacks[index] ? 2 * *fallbacks[index] + 2 : 0);
        });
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
        for (std::size_t key = 0; key < part.numberOfKey.size(); ++key) {
            if (part.numberOfKey[key] == 0) {
                continue;
            }
            const GroupTally& tally = part[key];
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
    const std::vector<GroupTally> tallies = mergeTallies(std::move(parts)).groups;

    AccessGroups groups{.groupCount = tallies.size()};
    std::vector<const GroupTally*> order;
    order.reserve(tallies.size());
    for (const GroupTally& tally : tallies) {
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
