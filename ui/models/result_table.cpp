#include "ui/models/result_table.h"

#include "ui/models/qt_text.h"

#include <algorithm>
#include <numeric>

namespace perfscope {
namespace {

QString shownCell(const ResultCell& cell, Unit unit) {
    if (!cell.text.empty()) {
        return toQString(cell.text);
    }
    if (const auto* text = std::get_if<std::string>(&cell.value)) {
        return toQString(*text);
    }
    if (const auto* amount = std::get_if<std::uint64_t>(&cell.value)) {
        // The header already says what is counted.
        const bool isCount = unit == Unit::Samples || unit == Unit::Events;
        return toQString(formatQuantity(*amount, isCount ? Unit::Count : unit));
    }
    const auto* share = std::get_if<double>(&cell.value);
    return share != nullptr ? toQString(formatPercent(*share)) : QString();
}

QVariant plainCell(const ResultCell& cell) {
    if (!cell.text.empty()) {
        return QByteArray::fromStdString(cell.text);
    }
    if (const auto* text = std::get_if<std::string>(&cell.value)) {
        return QByteArray::fromStdString(*text);
    }
    if (const auto* amount = std::get_if<std::uint64_t>(&cell.value)) {
        return static_cast<qulonglong>(*amount);
    }
    const auto* share = std::get_if<double>(&cell.value);
    return share != nullptr ? QVariant(*share) : QVariant(QByteArray(""));
}

QVariant cellAlignment(bool isNumeric) {
    return (Qt::AlignVCenter | (isNumeric ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

} // namespace

void ResultTableModel::setTable(ResultTable table) {
    beginResetModel();
    table_ = std::move(table);
    facts_.assign(table_.columns.size(), {});
    for (std::vector<ResultCell>& row : table_.rows) {
        row.resize(table_.columns.size());
        for (std::size_t column = 0; column < row.size(); ++column) {
            const auto* amount = std::get_if<std::uint64_t>(&row[column].value);
            ColumnFacts& facts = facts_[column];
            facts.isNumeric |=
                amount != nullptr || std::holds_alternative<double>(row[column].value);
            facts.largest = std::max(facts.largest, amount != nullptr ? *amount : 0);
        }
    }
    arrange();
    endResetModel();
}

int ResultTableModel::shownRow(std::size_t sourceRow) const {
    return static_cast<int>(std::ranges::find(order_, sourceRow) - order_.begin());
}

int ResultTableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(order_.size());
}

int ResultTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
}

QVariant ResultTableModel::data(const QModelIndex& index, int role) const {
    const ResultCell& cell = table_.rows[sourceRow(index.row())][index.column()];
    const Unit unit = table_.columns[index.column()].unit;
    switch (role) {
    case Qt::DisplayRole:
        return shownCell(cell, unit);
    case Qt::ToolTipRole:
        return plainToolTip(shownCell(cell, unit));
    case Qt::DecorationRole:
        return cell.swatch.isValid() ? QVariant(cell.swatch) : QVariant();
    case Qt::TextAlignmentRole:
        return cellAlignment(facts_[index.column()].isNumeric);
    case kPlainRole:
        return plainCell(cell);
    case kBarRole:
        return barOf(cell, index.column());
    default:
        return {};
    }
}

QVariant ResultTableModel::barOf(const ResultCell& cell, int column) const {
    if (!table_.columns[column].bars) {
        return {};
    }
    const auto* amount = std::get_if<std::uint64_t>(&cell.value);
    if (amount != nullptr && *amount > 0) {
        return static_cast<double>(*amount) / static_cast<double>(facts_[column].largest);
    }
    const auto* share = std::get_if<double>(&cell.value);
    return share != nullptr ? QVariant(*share) : QVariant();
}

QVariant ResultTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    const ResultColumn& column = table_.columns[section];
    const bool isNumeric = facts_[section].isNumeric;
    switch (role) {
    case Qt::DisplayRole:
        return column.title;
    case Qt::ToolTipRole:
        return plainToolTip(column.description);
    case Qt::TextAlignmentRole:
        return cellAlignment(isNumeric);
    case Qt::InitialSortOrderRole:
        return isNumeric ? Qt::DescendingOrder : Qt::AscendingOrder;
    case kPlainRole: {
        const std::string unit(isNumeric ? unitName(column.unit) : "");
        return column.title.toUtf8() + (unit.empty() ? "" : " (" + unit + ")").c_str();
    }
    default:
        return {};
    }
}

void ResultTableModel::sort(int column, Qt::SortOrder order) {
    Q_EMIT layoutAboutToBeChanged();
    const std::vector<std::size_t> oldOrder = order_;
    sortColumn_ = column;
    sortOrder_ = order;
    arrange();
    std::vector<int> rowOf(order_.size());
    for (int row = 0; row < rowCount(); ++row) {
        rowOf[order_[row]] = row;
    }
    for (const QModelIndex& old : persistentIndexList()) {
        changePersistentIndex(old, index(rowOf[oldOrder[old.row()]], old.column()));
    }
    Q_EMIT layoutChanged();
}

void ResultTableModel::arrange() {
    order_.resize(table_.rows.size());
    std::iota(order_.begin(), order_.end(), 0);
    if (sortColumn_ < 0 || sortColumn_ >= columnCount()) {
        return;
    }
    std::ranges::stable_sort(order_, [this](std::size_t leftRow, std::size_t rightRow) {
        const auto& left = table_.rows[leftRow][sortColumn_].value;
        const auto& right = table_.rows[rightRow][sortColumn_].value;
        if (left.index() != right.index()) {
            return left.index() > right.index();
        }
        return sortOrder_ == Qt::AscendingOrder ? left < right : right < left;
    });
}

} // namespace perfscope
