#include "core/query/calls/row_sums.h"

namespace perfscope {

void RowSums::openSlot(std::uint32_t id) {
    slotOf_[id] = static_cast<std::uint32_t>(slots_.size());
    slots_.push_back({.row = {.id = id}});
    costs_.resize(costs_.size() + seriesCount_);
}

void RowSums::merge(std::span<const RowSums> parts, TreeLevel& level) {
    const std::size_t seriesCount = parts.front().seriesCount_;
    level.seriesCount = seriesCount;
    for (std::uint32_t id = 0; id < parts.front().slotOf_.size(); ++id) {
        for (const RowSums& part : parts) {
            const std::uint32_t slot = part.slotOf_[id];
            if (slot == kNoSlot) {
                continue;
            }
            if (level.rows.empty() || level.rows.back().id != id) {
                level.rows.push_back({.id = id});
                level.costs.resize(level.costs.size() + seriesCount);
            }
            TreeRow& row = level.rows.back();
            row.hasChildren |= part.slots_[slot].row.hasChildren;
            row.isRelevant |= part.slots_[slot].row.isRelevant;
            row.relevantCost += part.slots_[slot].row.relevantCost;
            const std::span<RowCost> sums = std::span(level.costs).last(seriesCount);
            for (std::size_t series = 0; series < seriesCount; ++series) {
                sums[series].self += part.costs_[slot * seriesCount + series].self;
                sums[series].total += part.costs_[slot * seriesCount + series].total;
            }
        }
    }
}

} // namespace perfscope
