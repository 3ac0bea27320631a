// Call trees that are never built whole: each level is summed from the paths when it is asked for.
#pragma once

#include "core/query/calls/call_costs.h"
#include "core/query/calls/tree_level.h"

#include <memory>
#include <string>

namespace perfscope {

enum class TreeShape {
    TopDown,
    /// Every function, and below it the callers of its innermost call on each path. A row holds
    /// the part of that function's self and total cost that came through those callers.
    BottomUp,
    Flat,
};

/// Commands, processes and threads need costs split by task. No grouping suits another trace's
/// series.
enum class TreeGrouping { None, Command, Process, Thread, Binary };

/// The first four go by the same things as RootGroup.
constexpr TreeGrouping treeGroupingOf(RootGroup group) {
    return static_cast<TreeGrouping>(group);
}

struct TreeOptions {
    TreeShape shape = TreeShape::TopDown;
    TreeGrouping grouping = TreeGrouping::None;
    /// As CallLabels::matching takes it.
    std::string search;

    bool operator==(const TreeOptions&) const = default;
};

using SharedLevel = std::shared_ptr<const TreeLevel>;

/// Immutable, so any thread may ask it.
class CallTree {
public:
    CallTree(std::shared_ptr<const CallCosts> costs, TreeOptions options);

    const CallCosts& costs() const { return *costs_; }
    const std::shared_ptr<const CallCosts>& sharedCosts() const { return costs_; }
    const TreeOptions& options() const { return options_; }

    SharedLevel roots(const std::stop_token& stop = {}) const;
    SharedLevel children(const TreeLevel& level, std::size_t row,
                         const std::stop_token& stop = {}) const;

    /// The direct callers and callees of a function. A row's total is the cost of the paths with
    /// that call; its self, of those that end in the function that was called.
    SharedLevel callersOf(Label function, const std::stop_token& stop = {}) const;
    SharedLevel calleesOf(Label function, const std::stop_token& stop = {}) const;

    /// Whether the row's own name matches the search.
    bool matches(RowKey key) const;
    std::string name(RowKey key) const;

private:
    template <typename Keys>
    void sumRows(TreeLevel& level, const std::stop_token& stop, Keys keys) const;
    template <typename Advance>
    void keepMembers(const TreeLevel& from, TreeLevel& to, const std::stop_token& stop,
                     Advance advance) const;
    void sumGroups(TreeLevel& level, const std::stop_token& stop) const;
    void sumFunctions(TreeLevel& level, const std::stop_token& stop) const;
    void sumNextFrames(TreeLevel& level, const std::stop_token& stop) const;
    void enterGroup(const TreeLevel& from, std::uint32_t group, TreeLevel& to,
                    const std::stop_token& stop) const;
    void enterFunction(const TreeLevel& from, Label function, TreeLevel& to,
                       const std::stop_token& stop) const;
    std::uint32_t groupOf(const StackCost& cost, const CallPath& path) const;
    std::size_t keyCount(RowKind kind) const;
    const Trace& trace() const { return *costs_->labels().profile().trace; }

    std::shared_ptr<const CallCosts> costs_;
    TreeOptions options_;
    /// Empty without a search.
    LabelSet matches_;
    /// As RowKey numbers binaries. Empty unless they are the groups.
    IdVector<Label, std::uint32_t> binaryOf_;
};

} // namespace perfscope
