#include "ui/models/tree/tree_items.h"

#include "core/base/parallel.h"
#include "ui/models/qt_text.h"
#include "ui/models/query_runner.h"
#include "ui/models/result_model.h"

#include <algorithm>
#include <utility>

namespace perfscope {
namespace {

QVariant alignmentOf(const TreeColumn& column) {
    return static_cast<int>(Qt::AlignVCenter | (column.isText() ? Qt::AlignLeft : Qt::AlignRight));
}

std::size_t pagesUpTo(std::size_t count, std::size_t available) {
    return std::min(blockCount(count, TreeItems::kPageSize) * TreeItems::kPageSize, available);
}

} // namespace

TreeItems::~TreeItems() {
    releaseInBackground(std::make_shared<std::vector<Node>>(std::move(nodes_)));
    releaseInBackground(std::move(columns_));
}

void TreeItems::reset(std::shared_ptr<const TreeColumns> columns, const TreeOutline& outline) {
    beginResetModel();
    releaseInBackground(std::make_shared<std::vector<Node>>(std::exchange(nodes_, {})));
    releaseInBackground(std::exchange(columns_, std::move(columns)));
    for (const OpenNode& open : outline) {
        const int place = nodes_.empty() ? 0 : *placeOf(nodes_[open.parent], open.key);
        appendNode(open, open.parent, place);
        Node& parent = nodes_[open.parent];
        parent.shown = std::max(parent.shown, pagesUpTo(place + 1, parent.order->size()));
    }
    endResetModel();
}

void TreeItems::appendNode(const OpenNode& open, std::size_t parent, int place) {
    if (!nodes_.empty()) {
        nodes_[parent].nodeBelow[place] = nodes_.size();
    }
    nodes_.push_back({open, place, pagesUpTo(1, open.order->size())});
    nodes_.back().parent = parent;
}

std::optional<int> TreeItems::placeOf(const Node& node, RowKey key) {
    const std::optional<std::size_t> row = node.level->find(key);
    const auto found = row ? std::ranges::find(*node.order, *row) : node.order->end();
    if (found == node.order->end()) {
        return std::nullopt;
    }
    return static_cast<int>(found - node.order->begin());
}

std::optional<std::size_t> TreeItems::nodeBelow(const QModelIndex& index) const {
    if (!index.isValid()) {
        return nodes_.empty() ? std::nullopt : std::optional<std::size_t>(0);
    }
    const auto& below = nodes_[index.internalId()].nodeBelow;
    const auto found = below.find(index.row());
    return index.column() != 0 || found == below.end() ? std::nullopt
                                                       : std::optional(found->second);
}

QModelIndex TreeItems::indexOfNode(std::size_t node) const {
    return node == 0 ? QModelIndex()
                     : createIndex(nodes_[node].placeInParent, 0, nodes_[node].parent);
}

std::optional<TreeItems::Row> TreeItems::rowAt(const QModelIndex& index) const {
    if (!index.isValid() || std::cmp_greater_equal(index.row(), nodes_[index.internalId()].shown)) {
        return std::nullopt;
    }
    const Node& node = nodes_[index.internalId()];
    return Row{node.level, (*node.order)[index.row()]};
}

void TreeItems::showUpTo(std::size_t number, std::size_t count) {
    Node& node = nodes_[number];
    if (count <= node.shown) {
        return;
    }
    const QModelIndex parent = indexOfNode(number);
    const int rest = static_cast<int>(node.shown);
    const std::size_t shown = pagesUpTo(count, node.order->size());
    // The row that stood for the rest becomes the first of the new ones.
    const int last = static_cast<int>(shown) - (shown == node.order->size() ? 1 : 0);
    if (last > rest) {
        beginInsertRows(parent, rest + 1, last);
    }
    node.shown = shown;
    if (last > rest) {
        endInsertRows();
    }
    Q_EMIT dataChanged(index(rest, 0, parent), index(rest, columnCount() - 1, parent));
}

QModelIndex TreeItems::reveal(const QModelIndex& parent, RowKey key) {
    const std::optional<std::size_t> node = nodeBelow(parent);
    const std::optional<int> place = node ? placeOf(nodes_[*node], key) : std::nullopt;
    if (!place) {
        return {};
    }
    showUpTo(*node, *place + 1);
    return index(*place, 0, parent);
}

void TreeItems::showMore(const QModelIndex& index) {
    if (index.isValid()) {
        showUpTo(index.internalId(), index.row() + 1);
    }
}

void TreeItems::addChildren(const QModelIndex& index, const OpenNode& children) {
    if (knowsChildrenOf(index) || children.order->empty()) {
        return;
    }
    const Node added{children, 0, pagesUpTo(1, children.order->size())};
    beginInsertRows(index, 0, added.rowCount() - 1);
    appendNode(children, index.internalId(), index.row());
    endInsertRows();
}

void TreeItems::setExpanded(const QModelIndex& index, bool expanded) {
    if (const std::optional<std::size_t> node = nodeBelow(index)) {
        nodes_[*node].isExpanded = expanded;
    }
}

QModelIndexList TreeItems::openRows() const {
    QModelIndexList rows;
    for (std::size_t node = 1; node < nodes_.size(); ++node) {
        rows.push_back(indexOfNode(node));
    }
    return rows;
}

TreeOutline TreeItems::expandedOutline() const {
    TreeOutline outline;
    std::vector<std::optional<std::size_t>> placeOfNode(nodes_.size());
    for (std::size_t number = 0; number < nodes_.size(); ++number) {
        const Node& node = nodes_[number];
        if (number == 0 || (node.isExpanded && placeOfNode[node.parent])) {
            placeOfNode[number] = outline.size();
            outline.push_back({*placeOfNode[node.parent], node.key, node.level, node.order});
        }
    }
    return outline;
}

QModelIndex TreeItems::index(int row, int column, const QModelIndex& parent) const {
    const std::optional<std::size_t> node = nodeBelow(parent);
    const bool exists =
        node && row >= 0 && row < nodes_[*node].rowCount() && column >= 0 && column < columnCount();
    return exists ? createIndex(row, column, *node) : QModelIndex();
}

QModelIndex TreeItems::parent(const QModelIndex& index) const {
    return index.isValid() ? indexOfNode(index.internalId()) : QModelIndex();
}

int TreeItems::rowCount(const QModelIndex& parent) const {
    const std::optional<std::size_t> node = nodeBelow(parent);
    return node ? nodes_[*node].rowCount() : 0;
}

int TreeItems::columnCount(const QModelIndex& /*parent*/) const {
    return columns_ ? static_cast<int>(columns_->all().size()) : 0;
}

bool TreeItems::hasChildren(const QModelIndex& parent) const {
    const std::optional<Row> row = rowAt(parent);
    return row ? parent.column() == 0 && row->level->rows[row->row].hasChildren
               : rowCount(parent) > 0;
}

QVariant TreeItems::toolTip(const Row& row, int column) const {
    const TreeColumn& shown = columns_->all()[column];
    const std::string text = shown.isText() ? columns_->fullText(shown, row.key()) : "";
    return text.empty() ? QVariant() : plainToolTip(toQString(text));
}

QVariant TreeItems::data(const QModelIndex& index, int role) const {
    const std::optional<Row> row = rowAt(index);
    if (!row) {
        if (index.column() != 0 || role != Qt::DisplayRole) {
            return {};
        }
        const Node& node = nodes_[index.internalId()];
        return tr("… and %1 more: click to go on")
            .arg(toQString(formatCount(node.order->size() - node.shown)));
    }
    const bool isFunctionName = index.column() == 0 && row->level->kind == RowKind::Function;
    switch (role) {
    case Qt::DisplayRole:
        return toQString(columns_->text(index.column(), *row->level, row->row));
    case Qt::ToolTipRole:
        return toolTip(*row, index.column());
    case Qt::TextAlignmentRole:
        return alignmentOf(columns_->all()[index.column()]);
    case kBarRole:
        return columns_->share(index.column(), *row->level, row->row).value_or(0);
    case kMatchRole:
        return isFunctionName && columns_->tree().matches(row->key());
    case kInlinedRole:
        return isFunctionName && columns_->tree().costs().labels().isInlined(row->key().label());
    default:
        return {};
    }
}

QVariant TreeItems::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    const TreeColumn& column = columns_->all()[section];
    switch (role) {
    case Qt::DisplayRole:
        // The subject goes below the measure, which keeps the column as narrow as its numbers.
        return toQString(column.title).replace(QStringLiteral(": "), QStringLiteral("\n"));
    case Qt::ToolTipRole:
        return column.description.empty() ? QVariant()
                                          : plainToolTip(toQString(column.description));
    case Qt::TextAlignmentRole:
        return alignmentOf(column);
    default:
        return {};
    }
}

} // namespace perfscope
