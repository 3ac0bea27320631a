#include "ui/models/calls/function_table.h"

#include <algorithm>
#include <numeric>

namespace perfscope {
namespace {

constexpr std::size_t kMostFunctionRows = 2000;

ResultCell comparedCell(double value, const CostChange& change) {
    if (change.by == CompareBy::Share) {
        return {value};
    }
    return {static_cast<std::uint64_t>(value)};
}

} // namespace

FunctionTable changeTable(const std::shared_ptr<const CallCosts>& costs, CompareBy by,
                          const std::stop_token& stop) {
    const Unit unit = costs->current().costs.unit;
    FunctionTable changes;
    changes.table.columns = {
        {QObject::tr("Function")},
        {QObject::tr("Self change"), unit, false,
         QObject::tr("Of the function’s own cost. “pp” are percentage points.")},
        {QObject::tr("Baseline"), unit, false, QObject::tr("Its own cost in the baseline")},
        {QObject::tr("Now"), unit, false, QObject::tr("Its own cost in the selection")},
        {QObject::tr("Total change"), unit, false, QObject::tr("With all that it calls")}};
    for (const FunctionChange& function : changedFunctions(costs, by, stop)) {
        if (changes.labels.size() == kMostFunctionRows) {
            break;
        }
        const CostChange self = compareCosts(*costs, function.self, function.baselineSelf, by);
        const CostChange total = compareCosts(*costs, function.total, function.baselineTotal, by);
        changes.labels.push_back(function.label);
        changes.table.rows.push_back({{costs->labels().caption(function.label)},
                                      {self.difference(), self.describe()},
                                      comparedCell(self.before, self),
                                      comparedCell(self.now, self),
                                      {total.difference(), total.differenceText()}});
    }
    return changes;
}

FunctionTable neighbourTable(const CallCosts& costs, const TreeLevel& level, const QString& title) {
    std::vector<std::size_t> rows(level.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::erase_if(rows, [&](std::size_t row) { return level.cost(row, 0).total == 0; });
    std::ranges::stable_sort(rows, std::greater(),
                             [&](std::size_t row) { return level.cost(row, 0).total; });
    rows.resize(std::min(rows.size(), kMostFunctionRows));

    FunctionTable neighbours;
    neighbours.table.columns = {
        {title},
        {QObject::tr("Cost"), costs.current().costs.unit, false,
         QObject::tr("Of the stacks that hold this call")},
        {QObject::tr("Share"), Unit::Count, true, QObject::tr("Of the whole tree")}};
    for (const std::size_t row : rows) {
        const Label label = level.keyOf(row).label();
        const std::uint64_t total = level.cost(row, 0).total;
        neighbours.labels.push_back(label);
        neighbours.table.rows.push_back(
            {{costs.labels().caption(label)}, {total}, {costs.current().shareOf(total)}});
    }
    return neighbours;
}

} // namespace perfscope
