// The columns of a call tree: their titles, the text of their cells, and their order.
#pragma once

#include "core/query/calls/call_tree.h"
#include "core/query/calls/comparison.h"
#include "core/query/results/ordering.h"

#include <optional>
#include <string>
#include <vector>

namespace perfscope {

/// Two series, by their titles.
struct SeriesRatio {
    std::string numerator;
    std::string denominator;

    bool operator==(const SeriesRatio&) const = default;
};

/// Cycles per instruction, where both were counted.
std::optional<SeriesRatio> usualRatio(const CallCosts& costs);
/// "cycles / instructions", "page-faults / ms of cpu-clock". Absent when a series is missing.
std::optional<std::string> ratioTitle(const CallCosts& costs, const SeriesRatio& ratio);

struct TreeColumn {
    enum class Kind { Name, Cost, Change, Ratio, Binary };

    Kind kind = Kind::Name;
    std::string title;
    std::string description;
    std::uint64_t RowCost::* measure = &RowCost::total;
    std::size_t series = 0;
    /// The series that a ratio divides by.
    std::size_t divisor = 0;

    bool isText() const { return kind == Kind::Name || kind == Kind::Binary; }
};

class TreeColumns {
public:
    /// The first is the name, the second the cost that the tree's shape is about.
    static constexpr std::size_t kMainCost = 1;

    TreeColumns(std::shared_ptr<const CallTree> tree, const std::optional<SeriesRatio>& ratio,
                CompareBy compareBy);

    const CallTree& tree() const { return *tree_; }
    const std::shared_ptr<const CallTree>& sharedTree() const { return tree_; }
    const std::vector<TreeColumn>& all() const { return columns_; }

    std::string text(std::size_t column, const TreeLevel& level, std::size_t row) const;
    /// The whole name or path, for a column of text.
    std::string fullText(const TreeColumn& column, RowKey key) const;
    /// Of the series' total; absent for columns other than costs.
    std::optional<double> share(std::size_t column, const TreeLevel& level, std::size_t row) const;

    /// The rows that the search leaves, in the order of a column. Absent values come last.
    std::vector<std::uint32_t> order(const TreeLevel& level, std::size_t column,
                                     SortOrder direction) const;

    /// An amount, a difference or a ratio. Absent for a ratio without a divisor.
    std::optional<double> number(const TreeColumn& column, const TreeLevel& level,
                                 std::size_t row) const;
    CompareBy compareBy() const { return compareBy_; }

private:
    void addPair(TreeColumn::Kind kind, const std::string& subject, std::size_t series,
                 std::size_t divisor = 0);
    CostChange change(const TreeColumn& column, const TreeLevel& level, std::size_t row) const;

    std::shared_ptr<const CallTree> tree_;
    CompareBy compareBy_;
    std::vector<TreeColumn> columns_;
};

} // namespace perfscope
