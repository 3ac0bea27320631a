// The children of one node of a call tree, with their costs in each series.
#pragma once

#include "core/base/column.h"
#include "core/query/calls/call_labels.h"

#include <algorithm>
#include <compare>
#include <optional>
#include <vector>

namespace perfscope {

enum class RowKind : std::uint8_t { Function, Process, Thread, Binary, Command };

struct RowKey {
    RowKind kind = RowKind::Function;
    /// A Label, or one more than a ProcessId, ThreadId, BinaryId or CommandId, where 0 means
    /// unknown.
    std::uint32_t id = 0;

    Label label() const { return Label{id}; }
    auto operator<=>(const RowKey&) const = default;
};

struct RowCost {
    std::uint64_t self = 0;
    /// A path counts once, however often it passes through the row's function.
    std::uint64_t total = 0;

    bool operator==(const RowCost&) const = default;
};

struct TreeRow {
    std::uint32_t id = 0;
    bool hasChildren = false;
    /// Whether it, or a path through it, matches the search. True without a search.
    bool isRelevant = false;
    /// The first series' cost of the paths through it that match the search.
    std::uint64_t relevantCost = 0;
};

/// A path that passes through a node.
struct TreeMember {
    /// Indexes the series' stacks.
    std::uint32_t cost;
    /// The frames that lead to the node: from the root, or in a bottom-up tree from the leaf.
    std::uint32_t steps;
};

struct TreeLevel {
    RowKind kind = RowKind::Function;
    /// Ordered by id.
    std::vector<TreeRow> rows;
    std::size_t seriesCount = 0;
    /// For each row, one for each series.
    std::vector<RowCost> costs;

    /// What CallTree needs to go further down. No members means all the paths.
    std::vector<Column<TreeMember>> members;
    /// Whether the rows are all the functions of the members, and not their next frames.
    bool listsAllFunctions = false;
    /// Then, the key of the only binary to list.
    std::optional<std::uint32_t> onlyBinary;
    /// In a bottom-up tree, the calls between the rows and the function at the top.
    std::uint32_t callerDepth = 0;

    std::size_t size() const { return rows.size(); }
    RowKey keyOf(std::size_t row) const { return {kind, rows[row].id}; }
    const RowCost& cost(std::size_t row, std::size_t series) const {
        return costs[row * seriesCount + series];
    }
    std::optional<std::size_t> find(RowKey key) const {
        const auto found = std::ranges::lower_bound(rows, key.id, {}, &TreeRow::id);
        if (key.kind != kind || found == rows.end() || found->id != key.id) {
            return std::nullopt;
        }
        return found - rows.begin();
    }
};

} // namespace perfscope
