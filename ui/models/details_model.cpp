#include "ui/models/details_model.h"

#include "ui/models/qt_text.h"

#include <array>

namespace perfscope {

void DetailsModel::setSections(std::vector<DetailSection> sections) {
    beginResetModel();
    sections_ = std::move(sections);
    std::erase_if(sections_, [](const DetailSection& section) { return section.rows.empty(); });
    endResetModel();
}

// An index holds the number of its section plus one, or 0 when it is a section itself.
const DetailRow* DetailsModel::rowAt(const QModelIndex& index) const {
    return index.internalId() == 0 ? nullptr : &sections_[index.internalId() - 1].rows[index.row()];
}

QModelIndex DetailsModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? createIndex(row, column, quintptr(parent.row()) + 1)
                                         : QModelIndex();
}

QModelIndex DetailsModel::parent(const QModelIndex& child) const {
    return child.internalId() == 0 ? QModelIndex()
                                   : createIndex(static_cast<int>(child.internalId() - 1), 0);
}

int DetailsModel::rowCount(const QModelIndex& parent) const {
    if (!parent.isValid()) {
        return static_cast<int>(sections_.size());
    }
    const bool isSection = parent.internalId() == 0 && parent.column() == 0;
    return isSection ? static_cast<int>(sections_[parent.row()].rows.size()) : 0;
}

int DetailsModel::columnCount(const QModelIndex& /*parent*/) const {
    return kColumnCount;
}

QVariant DetailsModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid() ||
        (role != Qt::DisplayRole && role != Qt::ToolTipRole && role != Qt::AccessibleTextRole)) {
        return {};
    }
    const DetailRow* row = rowAt(index);
    if (row == nullptr) {
        const bool isTitle = role != Qt::ToolTipRole && index.column() == kName;
        return isTitle ? toQString(sections_[index.row()].title) : QString();
    }
    const std::array cells = {&row->name, &row->value, &row->explanation};
    if (role == Qt::DisplayRole) {
        return toQString(*cells[index.column()]);
    }
    QStringList lines;
    for (const std::string* cell : cells) {
        if (!cell->empty()) {
            lines << toQString(*cell);
        }
    }
    return role == Qt::ToolTipRole ? plainToolTip(lines.join(u'\n')) : lines.join(", ");
}

QVariant DetailsModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
    return role == Qt::DisplayRole
               ? QStringList{tr("Name"), tr("Value"), tr("Meaning")}.value(section)
               : QVariant();
}

} // namespace perfscope
