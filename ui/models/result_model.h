// The sortable Qt model that shows a result table.
#pragma once

#include "core/query/results/ordering.h"

#include <QAbstractTableModel>
#include <Qt>

namespace perfscope {

/// Roles that any item model can offer to the helpers of table views.
enum TableRole {
    /// The cell for copying and CSV, where that is not its text.
    kPlainRole = Qt::UserRole + 100,
    /// A double from 0 to 1, drawn as a bar behind the text.
    kBarRole,
    /// A Tint, drawn as a square before the text.
    kSwatchRole,
};

/// Cuts a table to a length that suits a view, and reads its numbers. Call it off the GUI thread.
ResultTable forShowing(ResultTable table, Arrangement arrangement = {});

/// What a cell gives for a role. Its bar is drawn against `largest`.
QVariant cellData(const ResultColumn& column, RowIndex row, int role, double largest);
QVariant headingData(const ResultColumn& column, int role);
/// What a full bar stands for.
double largestOf(const ResultTable& table, const ResultColumn& column);

class ResultTableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    /// Keeps the order that the user chose.
    void setTable(ResultTable table);
    const ResultTable& table() const { return table_; }
    /// Between the rows as shown, and their positions in the ResultTable.
    std::size_t sourceRow(int row) const { return order_[row]; }
    int shownRow(std::size_t sourceRow) const;
    /// Null while the table has its own order.
    const ResultColumn* sortColumn() const {
        return sortColumn_ >= 0 && sortColumn_ < columnCount() ? &table_.columns[sortColumn_]
                                                               : nullptr;
    }
    SortOrder sortOrder() const { return sortOrder_; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    /// A column of -1 restores the table's own order. Absent values come last.
    void sort(int column, Qt::SortOrder order) override;

private:
    void putInOrder();

    ResultTable table_;
    std::vector<double> largest_;
    RowSet order_;
    int sortColumn_ = -1;
    SortOrder sortOrder_ = SortOrder::Descending;
};

} // namespace perfscope
