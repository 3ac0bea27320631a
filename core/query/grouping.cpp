#include "core/query/grouping.h"

#include "core/base/parallel.h"
#include "core/query/value_order.h"

#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>
#include <absl/container/node_hash_map.h>

#include <algorithm>
#include <array>
#include <map>

namespace perfscope {
namespace {

/// The event, then for each field whether it is absent, and its value.
using GroupKey = absl::InlinedVector<std::uint64_t, 7>;
using GroupsByKey = absl::node_hash_map<GroupKey, Group>;
/// Few groups usually take most samples, and these spare them the table's hashing.
using RecentGroups = std::array<GroupsByKey::value_type*, 4096>;
using BlockValues = std::vector<std::vector<FieldValue>>;

BlockValues readFields(const Profile& profile, std::span<const Field> fields,
                       std::span<const SampleIndex> block) {
    BlockValues values;
    for (const Field& field : fields) {
        field.read(profile, block, values.emplace_back(block.size()));
    }
    return values;
}

void addToSum(FieldValue& sum, FieldValue value) {
    if (value) {
        sum = sum.value_or(0) + *value;
    }
}

void addBlock(const Profile& profile, std::span<const SampleIndex> block, std::span<const Field> by,
              std::span<const Field> summed, GroupsByKey& groups, RecentGroups& recent) {
    const BlockValues keys = readFields(profile, by, block);
    const BlockValues addends = readFields(profile, summed, block);
    GroupKey ownedKey(1 + 2 * by.size());
    const std::span key(ownedKey);
    for (std::size_t index = 0; index < block.size(); ++index) {
        const EventId event = profile.trace->samples.event[block[index]];
        key[0] = indexOf(event);
        for (std::size_t field = 0; field < by.size(); ++field) {
            key[1 + 2 * field] = keys[field][index] ? 0 : 1;
            key[2 + 2 * field] = keys[field][index].value_or(0);
        }
        auto*& entry = recent[(key.front() * 31 + key.back()) % recent.size()];
        if (entry == nullptr || std::ranges::mismatch(key, entry->first).in1 != key.end()) {
            entry = &*groups.try_emplace(ownedKey).first;
        }
        Group& group = entry->second;
        if (group.samples++ == 0) {
            group.event = event;
            group.sums.resize(summed.size());
            for (const std::vector<FieldValue>& values : keys) {
                group.keys.push_back(values[index]);
            }
        }
        group.period += profile.trace->period(block[index]);
        for (std::size_t field = 0; field < summed.size(); ++field) {
            addToSum(group.sums[field], addends[field][index]);
        }
    }
}

ValueOrder orderOfKeys(const Profile& profile, const Field& field, std::size_t place,
                       const std::vector<GroupsByKey>& parts, const std::stop_token& stop) {
    absl::flat_hash_set<std::uint64_t> codes;
    for (const GroupsByKey& part : parts) {
        for (const auto& [key, group] : part) {
            if (const FieldValue code = group.keys[place]; code && field.isText()) {
                codes.insert(*code);
            }
        }
    }
    return {profile, field, std::vector<std::uint64_t>(codes.begin(), codes.end()), stop};
}

} // namespace

std::vector<Group> groupSamples(const Profile& profile, const SampleSet& samples,
                                std::span<const Field> by, std::span<const Field> summed,
                                const std::stop_token& stop) {
    std::vector<GroupsByKey> parts(workerCount());
    std::vector<RecentGroups> recent(parts.size());
    samples.forEachBlock(stop, [&](std::size_t, std::span<const SampleIndex> block) {
        addBlock(profile, block, by, summed, parts[workerIndex()], recent[workerIndex()]);
    });

    std::vector<ValueOrder> orders;
    orders.reserve(by.size());
    for (std::size_t field = 0; field < by.size(); ++field) {
        orders.push_back(orderOfKeys(profile, by[field], field, parts, stop));
    }
    std::map<GroupKey, Group> merged;
    for (GroupsByKey& part : parts) {
        for (auto& [key, group] : part) {
            throwIfStopped(stop);
            GroupKey ordered = key;
            for (std::size_t field = 0; field < by.size(); ++field) {
                ordered[2 + 2 * field] =
                    group.keys[field] ? orders[field].keyOf(*group.keys[field]) : 0;
            }
            Group& total = merged[ordered];
            if (total.samples == 0) {
                total = std::move(group);
                continue;
            }
            total.samples += group.samples;
            total.period += group.period;
            for (std::size_t field = 0; field < summed.size(); ++field) {
                addToSum(total.sums[field], group.sums[field]);
            }
        }
    }

    std::vector<Group> groups;
    groups.reserve(merged.size());
    for (auto& [key, group] : merged) {
        groups.push_back(std::move(group));
    }
    std::ranges::stable_sort(
        groups, {}, [](const Group& group) { return std::pair(group.event, ~group.period); });
    return groups;
}

} // namespace perfscope
