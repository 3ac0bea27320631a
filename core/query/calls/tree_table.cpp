#include "core/query/calls/tree_table.h"

#include "core/base/registry.h"
#include "core/base/text.h"
#include "core/query/named_tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

namespace perfscope {
namespace {

struct OutlineRow {
    SharedLevel level;
    std::uint32_t row = 0;
    std::size_t depth = 0;

    RowKey key() const { return level->keyOf(row); }
};

std::vector<OutlineRow> rowsOfOutline(const TreeOutline& outline) {
    std::map<std::pair<std::size_t, RowKey>, std::size_t> nodeBelow;
    for (std::size_t index = 1; index < outline.size(); ++index) {
        nodeBelow[{outline[index].parent, outline[index].key}] = index;
    }
    struct Place {
        std::size_t node = 0;
        std::size_t position = 0;
    };
    std::vector<OutlineRow> rows;
    for (std::vector<Place> places(1); !places.empty();) {
        const auto [index, position] = places.back();
        const OpenNode& node = outline[index];
        if (position == node.order->size()) {
            places.pop_back();
            continue;
        }
        ++places.back().position;
        rows.push_back({node.level, (*node.order)[position], places.size() - 1});
        if (const auto below = nodeBelow.find({index, rows.back().key()});
            below != nodeBelow.end()) {
            places.push_back({below->second});
        }
    }
    return rows;
}

void addNumberColumns(TableOf<OutlineRow>& table, const std::shared_ptr<const TreeColumns>& columns,
                      std::size_t index) {
    const TreeColumn& shown = columns->all()[index];
    const Unit unit = shown.kind == TreeColumn::Kind::Ratio
                          ? Unit::Count
                          : columns->tree().costs().series[shown.series].costs.unit;
    const auto numberOfRow = [columns, &shown](const OutlineRow& at) {
        const std::optional<double> number = columns->number(shown, *at.level, at.row);
        return number ? FieldValue(realValue(*number)) : std::nullopt;
    };
    const bool isCost = shown.kind == TreeColumn::Kind::Cost;
    ResultColumn& column =
        isCost
            ? table.add({shown.title, unit},
                        [&shown](const OutlineRow& at) {
                            return at.level->cost(at.row, shown.series).*shown.measure;
                        })
            : table.add({.title = shown.title, .unit = unit, .type = FieldType::Real}, numberOfRow);
    column.show = table.onRows([columns, index](const OutlineRow& at, std::uint64_t) {
        return columns->text(index, *at.level, at.row);
    });
    // On a terminal, the columns of further events would leave no room for the names.
    if (isCost && shown.series > 0 &&
        columns->tree().costs().series[shown.series].side == Side::Current) {
        column.audience = ResultColumn::Audience::Scripts;
    }
    if (shown.kind == TreeColumn::Kind::Change && columns->compareBy() == CompareBy::Share) {
        column.unit = Unit::Percent;
        column.name = shown.title + " (pp)";
    }
    if (isCost) {
        table.add({.title = shown.title,
                   .unit = Unit::Percent,
                   .audience = ResultColumn::Audience::Scripts},
                  [columns, index](const OutlineRow& at) {
                      return realValue(*columns->share(index, *at.level, at.row));
                  });
    }
}

/// The greater of the row's shares now and in the baseline.
double shareOfEitherSide(const TreeColumns& columns, std::size_t column, const TreeLevel& level,
                         std::size_t row) {
    const CostSeries* baseline = columns.tree().costs().baseline();
    return std::max(*columns.share(column, level, row),
                    baseline != nullptr
                        ? baseline->shareOf(level.cost(row, 1).*columns.all()[column].measure)
                        : 0);
}

TreeOutline outlineAbove(double leastShare, const TreeColumns& columns, std::size_t column,
                         TreeOrder by, const std::stop_token& stop) {
    const auto nodeOf = [&](std::size_t parent, RowKey key, const SharedLevel& level) {
        std::vector<std::uint32_t> order = columns.order(*level, by.column, by.direction);
        std::erase_if(order, [&](std::uint32_t row) {
            return shareOfEitherSide(columns, column, *level, row) < leastShare;
        });
        return OpenNode{parent, key, level,
                        std::make_shared<std::vector<std::uint32_t>>(std::move(order))};
    };
    TreeOutline outline{nodeOf(0, {}, columns.tree().roots(stop))};
    for (std::size_t index = 0; index < outline.size(); ++index) {
        const OpenNode node = outline[index];
        for (const std::uint32_t row : *node.order) {
            if (node.level->rows[row].hasChildren) {
                outline.push_back(nodeOf(index, node.level->keyOf(row),
                                         columns.tree().children(*node.level, row, stop)));
            }
        }
    }
    return outline;
}

TreeOrder orderOf(const TreeColumns& columns, const Arrangement& arrangement, std::size_t usual) {
    const auto titles = columns.all() | std::views::transform(&TreeColumn::title);
    const auto found = std::ranges::find(titles, arrangement.orderedBy);
    if (found == titles.end() && !arrangement.orderedBy.empty()) {
        throw UsageError(fmt::format("The tree can be ordered by {}.", fmt::join(titles, ", ")));
    }
    return {found == titles.end() ? usual : found - titles.begin(), arrangement.order};
}

NamedTable treeOfShape(TreeShape shape, const char* description) {
    const auto make = [shape](const Scope& scope, const TableOptions& options,
                              const std::stop_token& stop) {
        constexpr double kUsualLeastShare = 0.005;
        const auto grouping = static_cast<TreeGrouping>(choiceOf(options, kTreeGroupingNames));
        const auto costs = treeCosts(scope, grouping, usualTreeEvents(scope.trace()), stop);
        const auto columns = std::make_shared<const TreeColumns>(
            std::make_shared<CallTree>(costs, TreeOptions{shape, grouping, options.search}),
            usualRatio(*costs), scope.compareBy);
        const std::size_t column =
            TreeColumns::kMainCost + (options.ranksByTotal && shape != TreeShape::TopDown ? 1 : 0);
        const double leastShare = options.arrangement.leastShare.value_or(
            shape == TreeShape::Flat ? 0 : kUsualLeastShare);
        ResultTable table = tableOfOutline(
            columns, outlineAbove(leastShare, *columns, column,
                                  orderOf(*columns, options.arrangement, column), stop));
        table.remark =
            joinSentences(costs->current().costs.remark,
                          options.arrangement.leastShare || leastShare == 0
                              ? ""
                              : "Rows below 0.5% are left out; --percent-limit changes that.");
        table.remark =
            joinSentences(table.remark, scope.baseline && costs->baseline() == nullptr
                                            ? "Groups cannot be compared with another trace."
                                            : "");
        return table;
    };
    return {.name = std::string(kTreeShapeNames[indexOf(shape)]),
            .description = description,
            .make = make,
            .hasPaths = true,
            .compares = true,
            .arrangesItself = true};
}

const Registration<NamedTable> kTopDown(treeOfShape(
    TreeShape::TopDown, "The call tree; --of command, process, thread or binary groups it"));
const Registration<NamedTable> kBottomUp(
    treeOfShape(TreeShape::BottomUp, "Each function, and below it its callers; --of likewise"));
const Registration<NamedTable> kFlat(treeOfShape(
    TreeShape::Flat, "Each function's self and total cost, inlined ones too; --of likewise"));

} // namespace

ResultTable tableOfOutline(const std::shared_ptr<const TreeColumns>& columns,
                           const TreeOutline& outline) {
    static constexpr std::size_t kDeepestIndent = 20;
    using enum ResultColumn::Audience;
    const std::vector<TreeColumn>& all = columns->all();
    TableOf<OutlineRow> table(rowsOfOutline(outline));
    table.add({.title = "Depth", .audience = Scripts}, &OutlineRow::depth);
    table.add({.title = all.front().title, .audience = Scripts}, [columns](const OutlineRow& at) {
        return columns->fullText(columns->all().front(), at.key());
    });
    for (std::size_t index = 1; index + 1 < all.size(); ++index) {
        addNumberColumns(table, columns, index);
    }
    table.add({.title = all.front().title, .audience = People}, [columns](const OutlineRow& at) {
        const std::string level = at.depth > kDeepestIndent ? fmt::format("[{}] ", at.depth) : "";
        return std::string(2 * std::min(at.depth, kDeepestIndent), ' ') + level +
               columns->text(0, *at.level, at.row);
    });
    table
        .add({all.back().title},
             [columns](const OutlineRow& at) {
                 return columns->fullText(columns->all().back(), at.key());
             })
        .show = table.onRows([columns](const OutlineRow& at, std::uint64_t) {
        return columns->text(columns->all().size() - 1, *at.level, at.row);
    });
    table.add({.title = "Inlined", .audience = Scripts}, [columns](const OutlineRow& at) {
        return at.key().kind == RowKind::Function &&
                       columns->tree().costs().labels().isInlined(at.key().label())
                   ? 1
                   : 0;
    });
    return table;
}

std::set<EventId> usualTreeEvents(const Trace& trace) {
    // Each costs a pass over the samples, and a system-wide trace of tracepoints may have hundreds.
    constexpr std::size_t kEventsShownAtFirst = 4;
    std::vector<EventId> events = sampledEvents(trace);
    std::ranges::stable_sort(events, std::greater(),
                             [&](EventId event) { return trace.events[event].sampleCount; });
    events.resize(std::min(events.size(), kEventsShownAtFirst));
    return {events.begin(), events.end()};
}

std::shared_ptr<const CallCosts> treeCosts(const Scope& scope, TreeGrouping grouping,
                                           const std::set<EventId>& events,
                                           const std::stop_token& stop) {
    const CostSplit split = grouping == TreeGrouping::Binary
                                ? CostSplit::ByStack
                                : splitFor(static_cast<RootGroup>(grouping));
    // The threads and binaries of another trace are not those of this one.
    const bool hasOtherTrace =
        scope.baseline && scope.baseline->profile.trace != scope.profile.trace;
    CallCosts costs = callCostsOf(
        scope, split,
        !hasOtherTrace || grouping == TreeGrouping::None ? WithBaseline::Yes : WithBaseline::No,
        stop);
    addEventSeries(costs, scope.selection, {events.begin(), events.end()}, split, stop);
    return std::make_shared<const CallCosts>(std::move(costs));
}

} // namespace perfscope
