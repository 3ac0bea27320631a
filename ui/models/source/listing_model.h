// The two tables of the Source tab: a file's lines, and a function's instructions.
#pragma once

#include "core/query/source/annotation.h"

#include <QAbstractTableModel>

#include <memory>

namespace perfscope {

enum class CostScale { ShareOfFunction, ShareOfSelection, Amount };

enum ListingRole {
    /// True for a row that belongs to the current row of the other table.
    kLinkedRole = Qt::UserRole + 200,
    /// True for a row that has no code in the function.
    kContextRole,
};

class ListingModel : public QAbstractTableModel {
public:
    enum ListingColumn { kSelfColumn, kTotalColumn, kPlaceColumn, kTextColumn, kColumnCount };

    using QAbstractTableModel::QAbstractTableModel;

    void setScale(CostScale scale);
    void setLinkedRows(std::set<int> rows);
    /// The rows that have any cost, the hottest first.
    std::vector<int> rowsByCost() const;
    /// A filter condition for the samples of the row's self cost; empty when it has none.
    virtual std::string samplesCondition(int row) const = 0;
    /// The longest text of a column, which decides its width.
    QString widestText(int column) const;

    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

protected:
    /// Call it between beginResetModel and endResetModel, once the rows are in place.
    void adopt(std::shared_ptr<const Annotation> annotation);
    const Annotation& annotation() const { return *annotation_; }

    /// Null for a row without code.
    virtual const CodeCost* costOf(int row) const = 0;
    virtual std::string placeOf(int row) const = 0;
    virtual std::string_view textOf(int row) const = 0;
    /// Lines for the tooltip, below the costs.
    virtual std::string detailsOf(int row) const = 0;
    virtual QString titleOf(int column) const = 0;

private:
    QString costText(std::uint64_t amount) const;
    QString toolTip(int row) const;

    std::shared_ptr<const Annotation> annotation_;
    CostScale scale_ = CostScale::ShareOfFunction;
    std::set<int> linked_;
};

class LineListing : public ListingModel {
public:
    using ListingModel::ListingModel;

    /// Without the file's text, lists the lines that have code. A null annotation empties it.
    void show(const std::shared_ptr<const Annotation>& annotation, std::uint32_t file);
    SourceLine lineAt(int row) const { return {file_, lines_[row]}; }
    int rowOf(std::uint32_t line) const;
    std::uint32_t file() const { return file_; }

    int rowCount(const QModelIndex& parent = {}) const override;
    std::string samplesCondition(int row) const override;

protected:
    const CodeCost* costOf(int row) const override;
    std::string placeOf(int row) const override;
    std::string_view textOf(int row) const override;
    std::string detailsOf(int row) const override;
    QString titleOf(int column) const override;

private:
    const AnnotatedFile& shownFile() const { return annotation().files[file_]; }

    std::uint32_t file_ = 0;
    std::vector<std::uint32_t> lines_;
};

class InstructionListing : public ListingModel {
public:
    using ListingModel::ListingModel;

    void show(const std::shared_ptr<const Annotation>& annotation);
    const AnnotatedInstruction& instructionAt(int row) const {
        return annotation().instructions[row];
    }
    /// The instructions of a line, with those that it inlines.
    std::set<int> rowsOf(SourceLine line) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    std::string samplesCondition(int row) const override;

protected:
    const CodeCost* costOf(int row) const override { return &instructionAt(row).cost; }
    std::string placeOf(int row) const override;
    std::string_view textOf(int row) const override { return instructionAt(row).text; }
    std::string detailsOf(int row) const override;
    QString titleOf(int column) const override;

private:
    int count_ = 0;
};

} // namespace perfscope
