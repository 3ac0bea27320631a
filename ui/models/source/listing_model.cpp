#include "ui/models/source/listing_model.h"

#include "core/base/text.h"
#include "core/query/filter.h"
#include "core/symbols/short_name.h"
#include "ui/models/qt_text.h"
#include "ui/models/result_model.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace perfscope {
namespace {

double shareOf(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

} // namespace

void ListingModel::adopt(std::shared_ptr<const Annotation> annotation) {
    annotation_ = std::move(annotation);
    linked_.clear();
}

void ListingModel::setScale(CostScale scale) {
    scale_ = scale;
    if (rowCount() > 0) {
        Q_EMIT dataChanged(index(0, kSelfColumn), index(rowCount() - 1, kTotalColumn));
    }
}

void ListingModel::setLinkedRows(std::set<int> rows) {
    linked_ = std::move(rows);
    if (rowCount() > 0) {
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, kTextColumn), {kLinkedRole});
    }
}

std::vector<int> ListingModel::rowsByCost() const {
    std::vector<int> rows;
    for (int row = 0; row < rowCount(); ++row) {
        if (const CodeCost* cost = costOf(row); cost != nullptr && cost->total != 0) {
            rows.push_back(row);
        }
    }
    std::ranges::stable_sort(rows, std::greater(), [&](int row) { return costOf(row)->total; });
    return rows;
}

QString ListingModel::widestText(int column) const {
    if (rowCount() == 0) {
        return {};
    }
    if (column == kPlaceColumn) {
        return toQString(placeOf(rowCount() - 1));
    }
    if (column != kTextColumn) {
        return scale_ == CostScale::Amount ? costText(annotation_->cost.total) + "0" : "100.0%";
    }
    std::string_view widest;
    for (int row = 0; row < rowCount(); ++row) {
        widest = textOf(row).size() > widest.size() ? textOf(row) : widest;
    }
    return toQString(widest);
}

int ListingModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : kColumnCount;
}

QString ListingModel::costText(std::uint64_t amount) const {
    if (amount == 0) {
        return {};
    }
    if (scale_ == CostScale::Amount) {
        return toQString(formatQuantity(amount, annotation_->unit));
    }
    const bool isOfFunction = scale_ == CostScale::ShareOfFunction;
    return toQString(formatPercent(
        shareOf(amount, isOfFunction ? annotation_->cost.total : annotation_->selectionCost)));
}

QString ListingModel::toolTip(int row) const {
    const CodeCost* cost = costOf(row);
    if (cost == nullptr) {
        return {};
    }
    const auto describe = [&](std::string_view title, std::uint64_t amount) {
        return fmt::format("{}: {}, {} of the function, {} of the selection\n", title,
                           formatQuantity(amount, annotation_->unit),
                           formatPercent(shareOf(amount, annotation_->cost.total)),
                           formatPercent(shareOf(amount, annotation_->selectionCost)));
    };
    return plainToolTip(QString::fromStdString(describe("Self", cost->self) +
                                               describe("Total", cost->total) + detailsOf(row))
                            .trimmed());
}

QVariant ListingModel::data(const QModelIndex& index, int role) const {
    const int row = index.row();
    const CodeCost* cost = costOf(row);
    const bool isCost = index.column() <= kTotalColumn;
    const CodeCost amounts = cost == nullptr ? CodeCost() : *cost;
    const auto column = index.column() == kSelfColumn ? &CodeCost::self : &CodeCost::total;
    const std::uint64_t amount = amounts.*column;
    switch (role) {
    case Qt::DisplayRole:
        return isCost ? costText(amount)
                      : toQString(index.column() == kPlaceColumn ? placeOf(row) : textOf(row));
    case Qt::TextAlignmentRole:
        return QVariant::fromValue(
            Qt::AlignVCenter | (index.column() == kTextColumn ? Qt::AlignLeft : Qt::AlignRight));
    case Qt::ToolTipRole:
        return toolTip(row);
    case kPlainRole:
        return isCost ? QVariant::fromValue<qulonglong>(amount) : QVariant();
    case kBarRole:
        // Against the column's own sum, so that Self shows in a function that mostly calls.
        return isCost && amount != 0 ? shareOf(amount, annotation_->cost.*column) : QVariant();
    case kLinkedRole:
        return linked_.contains(row);
    case kContextRole:
        return cost == nullptr;
    default:
        return {};
    }
}

QVariant ListingModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal) {
        return {};
    }
    if (role == Qt::TextAlignmentRole) {
        return QVariant::fromValue(Qt::AlignVCenter |
                                   (section == kTextColumn ? Qt::AlignLeft : Qt::AlignRight));
    }
    if (role == Qt::ToolTipRole && section <= kTotalColumn) {
        return section == kSelfColumn ? "The samples that stopped here"
                                      : "With the functions that are inlined or called here";
    }
    if (role != Qt::DisplayRole) {
        return {};
    }
    if (section > kTotalColumn) {
        return titleOf(section);
    }
    return section == kSelfColumn ? "Self" : "Total";
}

void LineListing::show(const std::shared_ptr<const Annotation>& annotation, std::uint32_t file) {
    beginResetModel();
    adopt(annotation);
    file_ = file;
    lines_.clear();
    if (annotation && file < annotation->files.size()) {
        const std::size_t length = shownFile().text.lines.size();
        for (std::uint32_t line = 1; line <= length; ++line) {
            lines_.push_back(line);
        }
        for (const auto& [line, cost] : shownFile().lines) {
            if (line > length) {
                lines_.push_back(line);
            }
        }
    }
    endResetModel();
}

int LineListing::rowOf(std::uint32_t line) const {
    return static_cast<int>(std::ranges::lower_bound(lines_, line) - lines_.begin());
}

int LineListing::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(lines_.size());
}

std::string LineListing::samplesCondition(int row) const {
    const CodeCost* cost = costOf(row);
    return cost == nullptr || cost->self == 0
               ? ""
               : "srcline == " +
                     quoteForFilter(fmt::format("{}:{}", shownFile().recordedPath, lines_[row]));
}

const CodeCost* LineListing::costOf(int row) const {
    const auto found = shownFile().lines.find(lines_[row]);
    return found == shownFile().lines.end() ? nullptr : &found->second;
}

std::string LineListing::placeOf(int row) const {
    return std::to_string(lines_[row]);
}

std::string_view LineListing::textOf(int row) const {
    const std::vector<std::string>& text = shownFile().text.lines;
    return lines_[row] <= text.size() ? std::string_view(text[lines_[row] - 1]) : "";
}

std::string LineListing::detailsOf(int row) const {
    return fmt::format("{}:{}", escaped(shownFile().recordedPath), lines_[row]);
}

QString LineListing::titleOf(int column) const {
    return column == kPlaceColumn ? "Line" : "Source";
}

void InstructionListing::show(const std::shared_ptr<const Annotation>& annotation) {
    beginResetModel();
    adopt(annotation);
    count_ = annotation ? static_cast<int>(annotation->instructions.size()) : 0;
    endResetModel();
}

std::set<int> InstructionListing::rowsOf(SourceLine line) const {
    std::set<int> rows;
    for (int row = 0; row < count_; ++row) {
        if (std::ranges::any_of(instructionAt(row).lines, [&](SourceLine own) {
                return own.file == line.file && own.line == line.line;
            })) {
            rows.insert(rows.end(), row);
        }
    }
    return rows;
}

int InstructionListing::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : count_;
}

std::string InstructionListing::samplesCondition(int row) const {
    const std::set<Address>& addresses = instructionAt(row).sampledAt;
    return addresses.empty() ? "" : fmt::format("ip == {:#x}", fmt::join(addresses, " || ip == "));
}

std::string InstructionListing::placeOf(int row) const {
    return fmt::format("{:#x}", instructionAt(row).address);
}

std::string InstructionListing::detailsOf(int row) const {
    const AnnotatedInstruction& instruction = instructionAt(row);
    std::string details;
    for (std::size_t level = 0; level < instruction.lines.size(); ++level) {
        if (const SourceLine line = instruction.lines[level]; line.line != 0) {
            details += fmt::format(
                "{}:{}", escaped(baseName(annotation().files[line.file].recordedPath)), line.line);
            details += level < instruction.inlined.size()
                           ? fmt::format(" in {}, inlined at\n",
                                         escaped(shortName(instruction.inlined[level])))
                           : "";
        }
    }
    return details;
}

QString InstructionListing::titleOf(int column) const {
    return column == kPlaceColumn ? "Address" : "Instruction";
}

} // namespace perfscope
