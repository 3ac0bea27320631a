#include "core/query/calls/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace perfscope {

double CostChange::importance() const {
    constexpr double kStepsInWhole = 1e12;
    return by == CompareBy::Share ? std::round(std::abs(difference()) * kStepsInWhole)
                                  : std::abs(difference());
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
            : (by == CompareBy::PerSpan && unit != Unit::Nanoseconds
                   ? displayNumber(FieldType::Real, unit, realValue(size))
                   : formatQuantity(
                         static_cast<std::uint64_t>(std::min(std::round(size), kLargestAmount)),
                         unit));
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

double divisorOf(CompareBy by, std::optional<std::size_t> spanCount) {
    return by == CompareBy::PerSpan
               ? static_cast<double>(std::max<std::size_t>(spanCount.value_or(1), 1))
               : 1;
}

CostChange compareCosts(const CallCosts& costs, std::uint64_t now, std::uint64_t before,
                        CompareBy by) {
    if (by == CompareBy::Share) {
        return {costs.current().shareOf(now), costs.baseline()->shareOf(before), by};
    }
    return {static_cast<double>(now) / divisorOf(by, costs.current().spanCount),
            static_cast<double>(before) / divisorOf(by, costs.baseline()->spanCount), by,
            costs.current().costs.unit};
}

ResultColumn changeColumn(ResultColumn look, CompareBy by,
                          const std::function<CostChange(RowIndex)>& changeOf) {
    look.type = FieldType::Real;
    look.unit = by == CompareBy::Share ? Unit::Percent : look.unit;
    look.show = [changeOf](RowIndex row, std::uint64_t) { return changeOf(row).describe(); };
    return look.of([changeOf](RowIndex row) { return realValue(changeOf(row).difference()); });
}

} // namespace perfscope
