// The opened parts of a call tree, as a value that can be sorted, extended or rebuilt for other
// costs on any thread.
#pragma once

#include "core/query/calls/tree_columns.h"

#include <memory>
#include <string>
#include <vector>

namespace perfscope {

struct TreeOrder {
    std::size_t column = TreeColumns::kMainCost;
    SortOrder direction = SortOrder::Descending;

    bool operator==(const TreeOrder&) const = default;
};

/// A node whose children are known.
struct OpenNode {
    /// The index of the parent in the outline, and this node's key among its rows.
    std::size_t parent = 0;
    RowKey key;
    SharedLevel level;
    /// The level's rows as they are shown.
    std::shared_ptr<const std::vector<std::uint32_t>> order;
};

/// The first node is the top, whose parent and key mean nothing. Each comes after its parent.
using TreeOutline = std::vector<OpenNode>;

/// Opens the top, and those nodes of `wanted` that still exist. Levels that `wanted` holds are
/// used as they are, so they must be of the same tree.
TreeOutline openOutline(const TreeColumns& columns, TreeOrder order, const TreeOutline& wanted,
                        const std::stop_token& stop = {});

enum class Descent {
    OneLevel,
    /// Follows the costliest child for as long as it outweighs its parent's own code. With a
    /// search, leads to the match that costs most.
    HottestPath,
};

struct OpenedPath {
    /// The node that was asked for, then each one's chosen child. Their parents are not set.
    std::vector<OpenNode> nodes;
    /// The row of the last node at which the descent ended.
    std::optional<std::size_t> lastRow;
};

OpenedPath openPath(const TreeColumns& columns, TreeOrder order, const TreeLevel& level,
                    std::size_t row, Descent descent, const std::stop_token& stop = {});

/// The relevant row with the most of the cost that the tree's shape is about.
std::optional<std::size_t> hottestRow(const CallTree& tree, const TreeLevel& level);

} // namespace perfscope
