#include "ui/models/result_model.h"

#include "core/base/text.h"
#include "ui/models/qt_text.h"
#include "ui/models/query_runner.h"

namespace perfscope {

ResultTable forShowing(ResultTable table, Arrangement arrangement) {
    constexpr std::size_t kMostShownRows = 2000;
    const std::size_t count = table.size();
    arrangement.mostRows = arrangement.mostRows.value_or(kMostShownRows);
    arrange(table, arrangement);
    table.remark = joinSentences(table.remark, describeCut(table.size(), count));
    std::erase_if(table.columns, [](const ResultColumn& column) {
        return column.audience == ResultColumn::Audience::Scripts;
    });
    table.keepValues();
    return table;
}

QVariant cellData(const ResultColumn& column, RowIndex row, int role, double largest) {
    // A deep stack of templates runs to megabytes, of which a cell shows a line.
    constexpr std::size_t kLongestText = 2000;
    switch (role) {
    case Qt::DisplayRole:
        return toQString(column.displayAt(row).substr(0, kLongestText));
    case Qt::ToolTipRole:
        return plainToolTip(cellData(column, row, Qt::DisplayRole, largest).toString());
    case Qt::TextAlignmentRole:
        return headingData(column, role);
    case kPlainRole: {
        const FieldValue value = column.valueAt(row);
        return QByteArray::fromStdString(value ? column.plain(*value) : "");
    }
    case kBarRole:
        return column.bars && largest > 0 ? QVariant(column.numberAt(row) / largest) : QVariant();
    case kSwatchRole:
        return column.swatch ? QVariant::fromValue(column.swatch(row)) : QVariant();
    default:
        return {};
    }
}

QVariant headingData(const ResultColumn& column, int role) {
    switch (role) {
    case Qt::DisplayRole:
        return toQString(column.heading());
    case Qt::ToolTipRole:
        return plainToolTip(toQString(column.description));
    case Qt::TextAlignmentRole:
        return (Qt::AlignVCenter | (column.isText() ? Qt::AlignLeft : Qt::AlignRight)).toInt();
    case Qt::InitialSortOrderRole:
        return column.isText() ? Qt::AscendingOrder : Qt::DescendingOrder;
    default:
        return {};
    }
}

double largestOf(const ResultTable& table, const ResultColumn& column) {
    double largest = column.unit == Unit::Share || column.unit == Unit::Percent ? 1 : 0;
    for (std::size_t position = 0; column.bars && position < table.size(); ++position) {
        largest = std::max(largest, column.numberAt(table.rowAt(position)));
    }
    return largest;
}

void ResultTableModel::setTable(ResultTable table) {
    beginResetModel();
    releaseInBackground(std::make_shared<ResultTable>(std::exchange(table_, std::move(table))));
    largest_.clear();
    for (const ResultColumn& column : table_.columns) {
        largest_.push_back(largestOf(table_, column));
    }
    putInOrder();
    endResetModel();
}

int ResultTableModel::shownRow(std::size_t sourceRow) const {
    int row = 0;
    while (row < rowCount() && order_[row] != sourceRow) {
        ++row;
    }
    return row;
}

int ResultTableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(order_.size());
}

int ResultTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
}

QVariant ResultTableModel::data(const QModelIndex& index, int role) const {
    return cellData(table_.columns[index.column()], table_.rowAt(sourceRow(index.row())), role,
                    largest_[index.column()]);
}

QVariant ResultTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return orientation == Qt::Horizontal && section >= 0 && section < columnCount()
               ? headingData(table_.columns[section], role)
               : QVariant();
}

void ResultTableModel::sort(int column, Qt::SortOrder order) {
    Q_EMIT layoutAboutToBeChanged();
    const RowSet oldOrder = order_;
    sortColumn_ = column;
    sortOrder_ = order == Qt::AscendingOrder ? SortOrder::Ascending : SortOrder::Descending;
    putInOrder();
    for (const QModelIndex& old : persistentIndexList()) {
        changePersistentIndex(old, index(shownRow(oldOrder[old.row()]), old.column()));
    }
    Q_EMIT layoutChanged();
}

void ResultTableModel::putInOrder() {
    order_ = RowSet(0, table_.size());
    if (const ResultColumn* column = sortColumn()) {
        order_ = sortRows(order_, column->of([&](RowIndex position) {
            return column->valueAt(table_.rowAt(position));
        }),
                          sortOrder_);
    }
}

} // namespace perfscope
