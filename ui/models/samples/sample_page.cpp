#include "ui/models/samples/sample_page.h"

#include "core/query/filter.h"
#include "ui/models/qt_text.h"
#include "ui/models/result_model.h"

#include <algorithm>

namespace perfscope {
namespace {

/// A deep stack of templates runs to megabytes, of which a cell shows a line.
constexpr std::size_t kLongestCellText = 2000;

} // namespace

SamplePage::SamplePage(Activity& activity, QObject* parent)
    : QAbstractTableModel(parent), runner_(activity) {}

void SamplePage::request(const SampleRows& rows, const std::vector<Field>& fields,
                         std::size_t first, std::size_t count) {
    runner_.run(
        [page = Page{rows.profile, first, fields},
         shown = rows.samples.part(first, first + count)](const std::stop_token& stop) mutable {
            std::vector<RowIndex> scratch;
            const RowSet::Block samples = shown.slice(0, shown.size(), scratch);
            for (const Field& field : page.fields) {
                throwIfStopped(stop);
                page.columns.push_back(readCells(page.profile, field, samples));
            }
            return std::move(page);
        },
        [this](Page page) { take(std::move(page)); });
}

std::vector<SamplePage::Cell> SamplePage::readCells(const Profile& profile, const Field& field,
                                                    std::span<const SampleIndex> samples) {
    std::vector<Cell> cells;
    try {
        std::vector<FieldValue> values(samples.size());
        field.read({profile}, samples, values);
        for (const FieldValue& value : values) {
            std::string text =
                value ? field.display(profile, samples[cells.size()], *value) : std::string();
            if (text.size() > kLongestCellText) {
                text = text.substr(0, kLongestCellText) + "…";
            }
            cells.push_back({value, toQString(text)});
        }
    } catch (const Error& error) {
        cells.assign(samples.size(), {std::nullopt, tr("unreadable"), toQString(error.what())});
    }
    return cells;
}

void SamplePage::take(Page page) {
    const bool hasOtherColumns =
        !std::ranges::equal(page.fields, page_.fields, {}, &Field::name, &Field::name);
    if (hasOtherColumns) {
        beginResetModel();
        page_ = std::move(page);
        endResetModel();
    } else {
        // A reset would lose the widths of the columns.
        const int oldCount = rowCount();
        const int newCount =
            page.columns.empty() ? 0 : static_cast<int>(page.columns.front().size());
        if (newCount > oldCount) {
            beginInsertRows({}, oldCount, newCount - 1);
            page_ = std::move(page);
            endInsertRows();
        } else if (newCount < oldCount) {
            beginRemoveRows({}, newCount, oldCount - 1);
            page_ = std::move(page);
            endRemoveRows();
        } else {
            page_ = std::move(page);
        }
        if (newCount > 0) {
            Q_EMIT dataChanged(index(0, 0), index(newCount - 1, columnCount() - 1));
        }
    }
    Q_EMIT arrived(hasOtherColumns);
}

std::string SamplePage::filterFor(const QModelIndex& index) const {
    const FieldValue value = page_.columns[index.column()][index.row()].value;
    const Field& shown = field(index.column());
    return value && shown.type != FieldType::Stack ? equalityFilter(page_.profile, shown, value)
                                                   : "";
}

int SamplePage::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || page_.columns.empty() ? 0
                                                     : static_cast<int>(page_.columns[0].size());
}

int SamplePage::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(page_.columns.size());
}

QVariant SamplePage::data(const QModelIndex& index, int role) const {
    const Cell& cell = page_.columns[index.column()][index.row()];
    switch (role) {
    case Qt::DisplayRole:
        return cell.text;
    case Qt::ToolTipRole:
        return plainToolTip(cell.failure.isEmpty() ? cell.text : cell.failure);
    case Qt::TextAlignmentRole:
        return headerData(index.column(), Qt::Horizontal, role);
    default:
        return {};
    }
}

QVariant SamplePage::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    const Field& shown = field(section);
    return headingData({.description = shown.description, .type = shown.type, .name = shown.name},
                       role);
}

} // namespace perfscope
