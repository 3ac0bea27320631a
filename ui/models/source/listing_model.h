// A table of the Source tab: a file's lines, or a function's instructions.
#pragma once

#include "core/query/source/listing_tables.h"
#include "ui/models/result_model.h"

#include <set>

namespace perfscope {

enum class CostScale { ShareOfFunction, ShareOfSelection, Amount };

enum ListingRole {
    /// True for a row that belongs to the current row of the other table.
    kLinkedRole = Qt::UserRole + 200,
    /// True for a row that has no code in the function.
    kContextRole,
};

class ListingModel : public ResultTableModel {
public:
    enum ListingColumn { kSelfColumn, kTotalColumn, kPlaceColumn, kTextColumn };

    /// A null annotation goes with an empty listing.
    void show(std::shared_ptr<const Annotation> annotation, Listing listing);
    const ListingRow& at(int row) const { return listing_.rows[row]; }
    int rowOf(std::uint64_t place) const;

    void setScale(CostScale scale);
    void setLinkedRows(std::set<int> rows);
    /// The rows that have any cost, the hottest first.
    std::vector<int> rowsByCost() const;
    /// The longest text of a column, which decides its width.
    QString widestText(int column) const;

    QVariant data(const QModelIndex& index, int role) const override;

private:
    std::string costText(std::uint64_t amount, CostScale scale) const;
    QString toolTip(const ListingRow& row) const;
    void announceChange();

    std::shared_ptr<const Annotation> annotation_;
    Listing listing_;
    CostScale scale_ = CostScale::ShareOfFunction;
    std::set<int> linked_;
};

} // namespace perfscope
