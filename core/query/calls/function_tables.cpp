#include "core/query/calls/function_tables.h"

#include "core/base/registry.h"
#include "core/query/calls/comparison.h"
#include "core/query/named_tables.h"
#include "core/query/results/ordering.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

ResultTable tableOfLevel(const std::shared_ptr<const CallCosts>& costs, const SharedLevel& level,
                         const std::string& title) {
    ResultTable table{.rows = RowSet(0, level->size()), .linkOf = [level](RowIndex row) {
                          return RowLink{.keys = {level->rows[row].id}};
                      }};
    ResultColumn& name = table.columns.emplace_back(ResultColumn{title}.ofText(
        [costs, level](RowIndex row) { return costs->labels().name(level->keyOf(row).label()); }));
    name.show = [costs, level](RowIndex row, std::uint64_t) {
        return costs->labels().caption(level->keyOf(row).label());
    };
    return table;
}

template <bool OfCallers>
ResultTable showNeighbours(const Scope& scope, const TableOptions& options,
                           const std::stop_token& stop) {
    const CallTree tree(
        std::make_shared<CallCosts>(callCostsOf(scope, CostSplit::ByStack, WithBaseline::No, stop)),
        {.shape = TreeShape::Flat});
    const SharedLevel all = tree.roots(stop);
    const CallLabels& labels = tree.costs().labels();
    std::optional<std::size_t> best;
    for (std::size_t row = 0; row < all->size(); ++row) {
        if (labels.isCalled(all->keyOf(row).label(), options.subject) &&
            (!best || all->cost(row, 0).total > all->cost(*best, 0).total)) {
            best = row;
        }
    }
    if (!best) {
        throw UsageError(
            fmt::format("--of takes a function here, and the selection has none called \"{}\".",
                        options.subject));
    }
    const Label function = all->keyOf(*best).label();
    return neighbourTable(
        tree, OfCallers ? tree.callersOf(function, stop) : tree.calleesOf(function, stop),
        OfCallers ? "Called by" : "Calls");
}

const Registration<NamedTable> kCallers({.name = "callers",
                                         .description = "What calls the function --of NAME",
                                         .make = showNeighbours<true>,
                                         .hasPaths = true});
const Registration<NamedTable> kCallees({.name = "callees",
                                         .description = "What the function --of NAME calls",
                                         .make = showNeighbours<false>,
                                         .hasPaths = true});
const Registration<NamedTable> kChanges(
    {.name = "changes",
     .description = "The functions whose own cost differs most from the baseline's",
     .make =
         [](const Scope& scope, const TableOptions&, const std::stop_token& stop) {
             if (!scope.baseline) {
                 throw UsageError(
                     "--show changes needs --baseline, --baseline-time or --baseline-within.");
             }
             return changedFunctions(std::make_shared<CallCosts>(callCostsOf(
                                         scope, CostSplit::ByStack, WithBaseline::Yes, stop)),
                                     scope.compareBy, stop);
         },
     .hasPaths = true,
     .compares = true});

} // namespace

ResultTable changedFunctions(const std::shared_ptr<const CallCosts>& costs, CompareBy by,
                             const std::stop_token& stop) {
    const SharedLevel level = CallTree(costs, {.shape = TreeShape::Flat}).roots(stop);
    const auto changeOf = [costs, level](std::uint64_t RowCost::* part, CompareBy how) {
        return [=](RowIndex row) {
            return compareCosts(*costs, level->cost(row, 0).*part, level->cost(row, 1).*part, how);
        };
    };
    const Unit unit = by == CompareBy::Share ? Unit::Share : costs->current().costs.unit;
    const auto self = changeOf(&RowCost::self, by);
    ResultTable table = tableOfLevel(costs, level, "Function");
    table.columns.insert(
        table.columns.end(),
        {changeColumn(
             {"Self change", unit, "Of the function’s own cost. “pp” are percentage points."}, by,
             self),
         ResultColumn{"Baseline", unit, "Its own cost in the baseline", false, FieldType::Real}.of(
             [self](RowIndex row) { return realValue(self(row).before); }),
         ResultColumn{"Now", unit, "Its own cost in the selection", false, FieldType::Real}.of(
             [self](RowIndex row) { return realValue(self(row).now); }),
         changeColumn({"Total change", unit, "With all that it calls"}, by,
                      changeOf(&RowCost::total, by))});
    table.columns.back().show = [total = changeOf(&RowCost::total, by)](RowIndex row,
                                                                        std::uint64_t) {
        return total(row).differenceText();
    };
    table.rows = table.rows.whereEach(
        stop, [&](RowIndex row) { return level->keyOf(row).label() != kCutShortLabel; });
    for (const auto& change :
         {changeOf(&RowCost::total, by), changeOf(&RowCost::self, CompareBy::Absolute), self}) {
        orderBy(table, ResultColumn{.type = FieldType::Real}.of([&](RowIndex row) {
            return realValue(change(row).importance());
        }),
                SortOrder::Descending, stop);
    }
    return table;
}

ResultTable neighbourTable(const CallTree& tree, const SharedLevel& level,
                           const std::string& title) {
    const std::shared_ptr<const CallCosts>& costs = tree.sharedCosts();
    ResultTable table = tableOfLevel(costs, level, title);
    const auto totalOfRow = [level](RowIndex row) { return level->cost(row, 0).total; };
    table.columns.push_back(
        ResultColumn{"Cost", costs->current().costs.unit, "Of the stacks that hold this call"}.of(
            totalOfRow));
    table.share =
        table.columns.emplace_back(ResultColumn{"Share", Unit::Share, "Of the whole tree", true}.of(
            [costs, totalOfRow](RowIndex row) {
                return realValue(costs->current().shareOf(totalOfRow(row)));
            }));
    orderBy(table, table.columns[1]);
    // A function may be here for another series alone.
    arrange(table, {.leastShare = std::numeric_limits<double>::min()});
    return table;
}

} // namespace perfscope
