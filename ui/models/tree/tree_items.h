// The opened parts of a call tree as a Qt model. It runs no query: TreeModel fills it.
#pragma once

#include "core/query/calls/tree_outline.h"

#include <QAbstractItemModel>

#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace perfscope {

class TreeItems : public QAbstractItemModel {
    Q_OBJECT

public:
    /// A QTreeView lays out every row, so a level shows this many at a time. One more row then
    /// stands for the rest.
    static constexpr std::size_t kPageSize = 2000;
    /// True for a row whose name the search matches.
    static constexpr int kMatchRole = Qt::UserRole + 1;
    /// True for an inlined function.
    static constexpr int kInlinedRole = Qt::UserRole + 2;

    struct Row {
        SharedLevel level;
        std::size_t row = 0;

        RowKey key() const { return level->keyOf(row); }
    };

    using QAbstractItemModel::QAbstractItemModel;
    ~TreeItems() override;

    void reset(std::shared_ptr<const TreeColumns> columns, const TreeOutline& outline);
    /// Null before the first reset.
    const std::shared_ptr<const TreeColumns>& columns() const { return columns_; }

    /// Absent for the row that stands for the rest, and for an invalid index.
    std::optional<Row> rowAt(const QModelIndex& index) const;
    /// Shows as many pages as it takes. Invalid when the parent has no such row.
    QModelIndex reveal(const QModelIndex& parent, RowKey key);
    /// Shows the next page, if `index` stands for the rest.
    void showMore(const QModelIndex& index);

    bool knowsChildrenOf(const QModelIndex& index) const { return nodeBelow(index).has_value(); }
    void addChildren(const QModelIndex& index, const OpenNode& children);
    void setExpanded(const QModelIndex& index, bool expanded);
    /// The rows whose children are known, parents first.
    QModelIndexList openRows() const;
    /// The part that the user has expanded.
    TreeOutline expandedOutline() const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& index) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    bool hasChildren(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    /// An index's internal id is the number of the node that lists it.
    struct Node : OpenNode {
        int placeInParent = 0;
        std::size_t shown = 0;
        bool isExpanded = true;
        std::map<int, std::size_t> nodeBelow;

        int rowCount() const { return static_cast<int>(shown + (shown < order->size() ? 1 : 0)); }
    };

    static std::optional<int> placeOf(const Node& node, RowKey key);
    std::optional<std::size_t> nodeBelow(const QModelIndex& index) const;
    QModelIndex indexOfNode(std::size_t node) const;
    void appendNode(const OpenNode& open, std::size_t parent, int place);
    void showUpTo(std::size_t number, std::size_t count);
    QVariant toolTip(const Row& row, int column) const;

    std::shared_ptr<const TreeColumns> columns_;
    std::vector<Node> nodes_;
};

} // namespace perfscope
