#include "ui/models/source/listing_model.h"

#include "ui/models/qt_text.h"

#include <fmt/format.h>

namespace perfscope {

void ListingModel::show(std::shared_ptr<const Annotation> annotation, Listing listing) {
    annotation_ = std::move(annotation);
    listing_ = std::move(listing);
    linked_.clear();
    ResultTable shown = tableOfListing(listing_, annotation_ ? annotation_->unit : Unit::Count);
    for (const int column : {kSelfColumn, kTotalColumn}) {
        shown.columns[column].show = [this](RowIndex, std::uint64_t amount) {
            return costText(amount, scale_);
        };
    }
    setTable(std::move(shown));
}

int ListingModel::rowOf(std::uint64_t place) const {
    return static_cast<int>(std::ranges::lower_bound(listing_.rows, place, {}, &ListingRow::place) -
                            listing_.rows.begin());
}

void ListingModel::setScale(CostScale scale) {
    scale_ = scale;
    announceChange();
}

void ListingModel::setLinkedRows(std::set<int> rows) {
    linked_ = std::move(rows);
    announceChange();
}

void ListingModel::announceChange() {
    if (rowCount() > 0) {
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, kTextColumn));
    }
}

std::vector<int> ListingModel::rowsByCost() const {
    const ResultColumn& total = table().columns[kTotalColumn];
    const RowSet sorted = sortRows(table().rows, total, SortOrder::Descending);
    std::vector<int> rows;
    while (rows.size() < sorted.size() && total.valueAt(sorted[rows.size()])) {
        rows.push_back(static_cast<int>(sorted[rows.size()]));
    }
    return rows;
}

QString ListingModel::widestText(int column) const {
    if (rowCount() == 0) {
        return {};
    }
    if (column <= kTotalColumn) {
        return scale_ == CostScale::Amount
                   ? toQString(costText(annotation_->cost.total, scale_)) + "0"
                   : "100.0%";
    }
    const auto longest = std::ranges::max_element(
        listing_.rows, {}, [](const ListingRow& row) { return row.text.size(); });
    return column == kTextColumn ? toQString(longest->text)
                                 : index(rowCount() - 1, column).data().toString();
}

std::string ListingModel::costText(std::uint64_t amount, CostScale scale) const {
    const std::uint64_t whole =
        scale == CostScale::ShareOfFunction ? annotation_->cost.total : annotation_->selectionCost;
    return scale == CostScale::Amount ? formatQuantity(amount, annotation_->unit)
                                      : formatPercent(fractionOf(amount, whole));
}

QString ListingModel::toolTip(const ListingRow& row) const {
    const auto describe = [&](std::string_view title, std::uint64_t amount) {
        using enum CostScale;
        return fmt::format("{}: {}, {} of the function, {} of the selection\n", title,
                           costText(amount, Amount), costText(amount, ShareOfFunction),
                           costText(amount, ShareOfSelection));
    };
    return row.cost ? plainToolTip(QString::fromStdString(describe("Self", row.cost->self) +
                                                          describe("Total", row.cost->total) +
                                                          row.origin)
                                       .trimmed())
                    : QString();
}

QVariant ListingModel::data(const QModelIndex& index, int role) const {
    const ListingRow& row = at(index.row());
    const auto part = index.column() == kSelfColumn ? &CodeCost::self : &CodeCost::total;
    switch (role) {
    case Qt::ToolTipRole:
        return toolTip(row);
    case kBarRole:
        // Against the column's own sum, so that Self shows in a function that mostly calls.
        return index.column() <= kTotalColumn && row.cost
                   ? fractionOf((*row.cost).*part, annotation_->cost.*part)
                   : QVariant();
    case kLinkedRole:
        return linked_.contains(index.row());
    case kContextRole:
        return !row.cost;
    default:
        return ResultTableModel::data(index, role);
    }
}

} // namespace perfscope
