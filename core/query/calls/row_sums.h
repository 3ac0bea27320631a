// Sums paths into the rows of a tree level. Each thread has its own, and they are merged.
#pragma once

#include "core/query/calls/tree_level.h"

#include <limits>
#include <span>
#include <vector>

namespace perfscope {

class RowSums {
public:
    /// A `keyCount` of 0 suits few paths, for which a table of every id would cost too much.
    RowSums(std::size_t keyCount, std::size_t seriesCount)
        : slotOf_(keyCount, kNoSlot), seriesCount_(seriesCount) {}

    /// The calls of `add` that follow are about this path.
    void beginPath(std::size_t series, std::uint64_t amount, bool isRelevant) {
        ++path_;
        series_ = series;
        amount_ = amount;
        isRelevant_ = isRelevant;
    }

    /// Only the first call for an id counts, which is how recursion counts once.
    void add(std::uint32_t id, bool isSelf, bool hasChildren) {
        const std::uint32_t slot = slotFor(id);
        Slot& sums = slots_[slot];
        if (sums.lastPath == path_) {
            return;
        }
        sums.lastPath = path_;
        sums.row.hasChildren |= hasChildren;
        sums.row.isRelevant |= isRelevant_;
        sums.row.relevantCost += isRelevant_ && series_ == 0 ? amount_ : 0;
        RowCost& cost = costs_[slot * seriesCount_ + series_];
        cost.total += amount_;
        cost.self += isSelf ? amount_ : 0;
    }

    /// Sets the rows and costs of `level`.
    static void merge(std::span<const RowSums> parts, TreeLevel& level);

private:
    static constexpr std::uint32_t kNoSlot = std::numeric_limits<std::uint32_t>::max();

    struct Slot {
        TreeRow row;
        std::size_t lastPath = 0;
    };

    std::uint32_t slotFor(std::uint32_t id) {
        std::uint32_t& slot =
            slotOf_.empty() ? sparseSlotOf_.try_emplace(id, kNoSlot).first->second : slotOf_[id];
        if (slot == kNoSlot) {
            slot = openSlot(id);
        }
        return slot;
    }
    std::uint32_t openSlot(std::uint32_t id);

    std::vector<std::uint32_t> slotOf_;
    absl::flat_hash_map<std::uint32_t, std::uint32_t> sparseSlotOf_;
    std::vector<Slot> slots_;
    std::vector<RowCost> costs_;
    std::size_t seriesCount_;
    std::size_t path_ = 0;
    std::size_t series_ = 0;
    std::uint64_t amount_ = 0;
    bool isRelevant_ = true;
};

} // namespace perfscope
