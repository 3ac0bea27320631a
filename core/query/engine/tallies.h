// The first step of a query: each thread sums its share of one source's rows by their raw codes.
#pragma once

#include "core/base/column.h"
#include "core/query/engine/query.h"
#include "core/store/fields.h"

#include <algorithm>

namespace perfscope {

/// What a query reads of one source.
struct TallyPlan {
    /// The source's `by`, and then the fields of Distinct and Mostly.
    std::vector<Field> keys;
    std::vector<Field> measured;
    /// For each of those: percentiles need every value.
    std::vector<bool> keepsValues;
};

struct Tally {
    std::uint64_t sum = 0;
    /// As orderKeyOf gives them.
    std::uint64_t least = UINT64_MAX;
    std::uint64_t most = 0;
    std::uint32_t count = 0;
    /// The first that has `most`.
    RowIndex mostRow = UINT32_MAX;

    void merge(FieldType type, const Tally& other) {
        sum = sumOfValues(type, sum, other.sum);
        least = std::min(least, other.least);
        count += other.count;
        if (other.most > most || (other.most == most && other.mostRow < mostRow)) {
            most = other.most;
            mostRow = other.mostRow;
        }
    }
};

/// Every value of a field, with its group. Small values of the first groups, such as latencies by
/// memory level, are only counted.
struct KeptValues {
    static constexpr std::size_t kCountedGroups = 32;
    static constexpr std::size_t kCountedKeys = 2048;
    struct [[gnu::packed]] Listed {
        std::uint64_t orderKey;
        std::uint32_t group;
    };

    std::vector<std::uint32_t> counts;
    Column<Listed> listed;

    void reserve(std::size_t count) {
        counts.resize(kCountedGroups * kCountedKeys);
        // Pages that are never written cost nothing, unlike the copies that growing makes.
        listed.reserve(count);
    }
    void add(std::uint32_t group, std::uint64_t orderKey) {
        if (group < kCountedGroups && orderKey < kCountedKeys) {
            ++counts[group * kCountedKeys + orderKey];
        } else {
            listed.push_back({orderKey, group});
        }
    }
    /// Calls `visit(group, orderKey)` for each.
    template <typename Visit>
    void forEach(Visit visit) const {
        for (std::size_t slot = 0; slot < counts.size(); ++slot) {
            for (std::uint32_t left = counts[slot]; left > 0; --left) {
                visit(slot / kCountedKeys, slot % kCountedKeys);
            }
        }
        for (const Listed& value : listed) {
            visit(value.group, value.orderKey);
        }
    }
};

/// One thread's groups, numbered in the order in which it met them.
struct Tallies {
    struct Rows {
        std::uint32_t count = 0;
        RowIndex first = UINT32_MAX;
    };
    /// For each group: a bit for each key that is absent, and then the keys.
    std::size_t width = 1;
    Column<std::uint64_t> words;
    Column<Rows> rows;
    /// For each measured field.
    std::vector<Column<Tally>> tallies;
    std::vector<KeptValues> values;

    std::size_t size() const { return rows.size(); }
    FieldValue keyOf(std::size_t group, std::size_t key) const {
        const std::uint64_t* own = &words[group * width];
        return valueIf((own[0] >> key & 1) == 0, own[key + 1]);
    }
};

/// Throws UsageError for more keys than a word has bits.
std::vector<Tallies> tallyRows(const RowSource& source, const TallyPlan& plan,
                               const std::stop_token& stop);

} // namespace perfscope
