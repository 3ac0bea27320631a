#include "core/query/calls/row_sums.h"

#include <tuple>

namespace perfscope {

std::uint32_t RowSums::openSlot(std::uint32_t id) {
    slots_.push_back({.row = {.id = id}});
    costs_.resize(costs_.size() + seriesCount_);
    return static_cast<std::uint32_t>(slots_.size() - 1);
}

void RowSums::merge(std::span<const RowSums> parts, TreeLevel& level) {
    const std::size_t seriesCount = level.seriesCount = parts.front().seriesCount_;
    std::vector<std::tuple<std::uint32_t, std::uint32_t, const RowSums*>> byId;
    for (const RowSums& part : parts) {
        for (std::uint32_t slot = 0; slot < part.slots_.size(); ++slot) {
            byId.emplace_back(part.slots_[slot].row.id, slot, &part);
        }
    }
    std::ranges::sort(byId, {}, [](const auto& entry) { return std::get<0>(entry); });
    for (const auto& [id, slot, part] : byId) {
        if (level.rows.empty() || level.rows.back().id != id) {
            level.rows.push_back({.id = id});
            level.costs.resize(level.costs.size() + seriesCount);
        }
        TreeRow& row = level.rows.back();
        row.hasChildren |= part->slots_[slot].row.hasChildren;
        row.isRelevant |= part->slots_[slot].row.isRelevant;
        row.relevantCost += part->slots_[slot].row.relevantCost;
        const std::span<RowCost> sums = std::span(level.costs).last(seriesCount);
        for (std::size_t series = 0; series < seriesCount; ++series) {
            sums[series].self += part->costs_[slot * seriesCount + series].self;
            sums[series].total += part->costs_[slot * seriesCount + series].total;
        }
    }
}

} // namespace perfscope
