#include "core/query/calls/comparison.h"

#include "core/query/calls/call_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace perfscope {

double CostChange::importance() const {
    // One function's rise pushes the shares of the others down by as much, and is the news.
    constexpr double kEdgeOfRisingShares = 1.15;
    const bool shareRose = by == CompareBy::Share && difference() > 0;
    return std::abs(difference()) * (shareRose ? kEdgeOfRisingShares : 1);
}

double CostChange::strength() const {
    return now == before ? 0 : difference() / std::max(now, before);
}

std::string CostChange::differenceText() const {
    constexpr double kPointsInWhole = 100;
    constexpr double kLargestAmount = 1.8e19;
    const double size = std::abs(difference());
    const char* sign = difference() > 0 ? "+" : "−";
    const std::string amount =
        by == CompareBy::Share
            ? fmt::format("{:.2f} pp", size * kPointsInWhole)
            : formatQuantity(static_cast<std::uint64_t>(std::min(size, kLargestAmount)), unit);
    return (size == 0 ? "" : sign) + amount;
}

std::string CostChange::ratioText() const {
    if (before == 0) {
        return now == 0 ? "" : "new";
    }
    return now == 0 ? "vanished" : fmt::format("×{:.2f}", now / before);
}

std::string CostChange::describe() const {
    const std::string ratio = ratioText();
    return ratio.empty() ? differenceText() : differenceText() + " (" + ratio + ")";
}

CostChange compareCosts(const CallCosts& costs, std::uint64_t now, std::uint64_t before,
                        CompareBy by) {
    if (by == CompareBy::Share) {
        return {costs.current().shareOf(now), costs.baseline()->shareOf(before), by};
    }
    return {static_cast<double>(now), static_cast<double>(before), by, costs.current().costs.unit};
}

std::vector<FunctionChange> changedFunctions(const std::shared_ptr<const CallCosts>& costs,
                                             CompareBy by, const std::stop_token& stop) {
    const auto functions = CallTree(costs, {.shape = TreeShape::Flat}).roots(stop);
    std::vector<std::tuple<double, double, std::size_t>> ranking;
    for (std::size_t row = 0; row < functions->size(); ++row) {
        if (functions->keyOf(row).label() != kCutShortLabel) {
            const RowCost& now = functions->cost(row, 0);
            const RowCost& before = functions->cost(row, 1);
            ranking.emplace_back(-compareCosts(*costs, now.self, before.self, by).importance(),
                                 -compareCosts(*costs, now.total, before.total, by).importance(),
                                 row);
        }
    }
    std::ranges::sort(ranking);

    std::vector<FunctionChange> changes;
    changes.reserve(ranking.size());
    for (const auto& [selfRank, totalRank, row] : ranking) {
        const RowCost& now = functions->cost(row, 0);
        const RowCost& before = functions->cost(row, 1);
        changes.push_back(
            {functions->keyOf(row).label(), now.self, now.total, before.self, before.total});
    }
    return changes;
}

} // namespace perfscope
