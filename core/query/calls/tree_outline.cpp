#include "core/query/calls/tree_outline.h"

#include <algorithm>
#include <map>

namespace perfscope {
namespace {

/// One key press opens no more than this, however deep a recursion goes.
constexpr std::size_t kLongestDescent = 256;

OpenNode sortedNode(const TreeColumns& columns, TreeOrder order, RowKey key, SharedLevel level) {
    auto rows = std::make_shared<const std::vector<std::uint32_t>>(
        columns.order(*level, order.column, order.direction));
    return {.key = key, .level = std::move(level), .order = std::move(rows)};
}

} // namespace

TreeOutline openOutline(const TreeColumns& columns, TreeOrder order, const TreeOutline& wanted,
                        const std::stop_token& stop) {
    const CallTree& tree = columns.tree();
    const SharedLevel knownTop = wanted.empty() ? nullptr : wanted.front().level;
    TreeOutline outline{sortedNode(columns, order, {}, knownTop ? knownTop : tree.roots(stop))};
    std::map<std::size_t, std::size_t> placeOf{{0, 0}};
    for (std::size_t index = 1; index < wanted.size(); ++index) {
        const OpenNode& node = wanted[index];
        const auto parent = placeOf.find(node.parent);
        if (parent == placeOf.end()) {
            continue;
        }
        const TreeLevel& above = *outline[parent->second].level;
        const std::optional<std::size_t> row = above.find(node.key);
        if (row && above.rows[*row].hasChildren && above.rows[*row].isRelevant) {
            placeOf[index] = outline.size();
            outline.push_back(
                sortedNode(columns, order, node.key,
                           node.level ? node.level : tree.children(above, *row, stop)));
            outline.back().parent = parent->second;
        }
    }
    return outline;
}

std::optional<std::size_t> hottestRow(const CallTree& tree, const TreeLevel& level) {
    const bool isTopDown = tree.options().shape == TreeShape::TopDown;
    const auto heatOf = [&](std::size_t row) {
        return std::pair(isTopDown ? 0 : level.cost(row, 0).self, level.rows[row].relevantCost);
    };
    std::optional<std::size_t> hottest;
    for (std::size_t row = 0; row < level.size(); ++row) {
        if (level.rows[row].isRelevant && (!hottest || heatOf(row) > heatOf(*hottest))) {
            hottest = row;
        }
    }
    return hottest;
}

OpenedPath openPath(const TreeColumns& columns, TreeOrder order, const TreeLevel& level,
                    std::size_t row, Descent descent, const std::stop_token& stop) {
    const CallTree& tree = columns.tree();
    const bool isTopDown = tree.options().shape == TreeShape::TopDown;
    const bool seeksMatch = !tree.options().search.empty() && !tree.matches(level.keyOf(row));
    // Cost that spreads over many callees would otherwise lead on to a single sample.
    constexpr std::uint64_t kCoolingFactor = 50;
    const std::uint64_t coldCost =
        tree.options().search.empty() ? level.cost(row, 0).total / kCoolingFactor : 0;
    OpenedPath path;
    for (const TreeLevel* above = &level;;) {
        const bool isFunction = above->kind == RowKind::Function;
        const std::uint64_t ownCost =
            isTopDown && isFunction && !seeksMatch ? above->cost(row, 0).self : 0;
        SharedLevel below = tree.children(*above, row, stop);
        const std::optional<std::size_t> next = hottestRow(tree, *below);
        const bool goesOn = next && below->cost(*next, 0).total > std::max(ownCost, coldCost);
        if (!goesOn && !path.nodes.empty()) {
            return path;
        }
        path.nodes.push_back(sortedNode(columns, order, above->keyOf(row), below));
        path.lastRow = goesOn && descent == Descent::HottestPath ? next : std::nullopt;
        if (!path.lastRow || !below->rows[*next].hasChildren ||
            (seeksMatch && tree.matches(below->keyOf(*next))) ||
            path.nodes.size() == kLongestDescent) {
            return path;
        }
        above = below.get();
        row = *next;
    }
}

} // namespace perfscope
