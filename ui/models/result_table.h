// A small table of typed results, and the sortable Qt model that shows it.
#pragma once

#include "core/base/units.h"

#include <QAbstractTableModel>
#include <QColor>

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace perfscope {

/// Roles that any item model can offer to TableView's helpers.
enum TableRole {
    /// The cell for copying and CSV: a number without units, or a QByteArray of text.
    kPlainRole = Qt::UserRole + 100,
    /// A double from 0 to 1, drawn as a bar behind the text.
    kBarRole,
};

struct ResultColumn {
    QString title;
    /// Of its integer cells.
    Unit unit = Unit::Count;
    /// Draws a bar in each cell: a share as it is, an integer against the column's largest.
    bool bars = false;
    /// The header's tooltip.
    QString description;
};

struct ResultCell {
    /// Absent; text; an amount in the column's unit; or a share from 0 to 1.
    std::variant<std::monostate, std::string, std::uint64_t, double> value;
    /// Shown and copied in place of a number, which still orders the rows: "0x7f00", "+12%".
    std::string text;
    /// If valid, a square of this colour goes before the text.
    QColor swatch;
};

/// Empty when there is no whole to be a part of.
inline ResultCell shareCell(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? ResultCell()
                      : ResultCell{static_cast<double>(part) / static_cast<double>(whole)};
}

/// A query can build one off the GUI thread. Sorting suits up to some 100,000 rows.
struct ResultTable {
    std::vector<ResultColumn> columns;
    std::vector<std::vector<ResultCell>> rows;
};

class ResultTableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    /// Keeps the order that the user chose.
    void setTable(ResultTable table);
    const ResultTable& table() const { return table_; }
    /// Between the rows as shown, and those of the ResultTable.
    std::size_t sourceRow(int row) const { return order_[row]; }
    int shownRow(std::size_t sourceRow) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    /// A column of -1 restores the table's own order. Absent values come last.
    void sort(int column, Qt::SortOrder order) override;

private:
    struct ColumnFacts {
        bool isNumeric = false;
        std::uint64_t largest = 0;
    };

    void arrange();
    QVariant barOf(const ResultCell& cell, int column) const;

    ResultTable table_;
    std::vector<ColumnFacts> facts_;
    std::vector<std::size_t> order_;
    int sortColumn_ = -1;
    Qt::SortOrder sortOrder_ = Qt::DescendingOrder;
};

} // namespace perfscope
