// DetailSections as a Qt tree: the sections at the top, each with its rows.
#pragma once

#include "core/store/details.h"

#include <QAbstractItemModel>

#include <vector>

namespace perfscope {

class DetailsModel : public QAbstractItemModel {
    Q_OBJECT

public:
    enum DetailColumn { kName, kValue, kExplanation, kColumnCount };

    using QAbstractItemModel::QAbstractItemModel;

    void setSections(std::vector<DetailSection> sections);
    const std::vector<DetailSection>& sections() const { return sections_; }
    /// Null for the title of a section.
    const DetailRow* rowAt(const QModelIndex& index) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::vector<DetailSection> sections_;
};

} // namespace perfscope
