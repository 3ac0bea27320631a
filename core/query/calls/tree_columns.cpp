#include "core/query/calls/tree_columns.h"

#include "core/base/text.h"

#include <algorithm>
#include <limits>
#include <ranges>

namespace perfscope {
namespace {

constexpr double kNanosecondsPerMillisecond = 1e6;

std::optional<std::size_t> seriesTitled(const CallCosts& costs, const std::string& title) {
    const auto found = std::ranges::find(costs.series, title, &CostSeries::title);
    return found == costs.series.end() ? std::nullopt : std::optional(found - costs.series.begin());
}

/// Counts are given per millisecond, since per nanosecond nearly all would be tiny.
bool isPerMillisecond(const CostSeries& numerator, const CostSeries& denominator) {
    return denominator.costs.unit == Unit::Nanoseconds && numerator.costs.unit != Unit::Nanoseconds;
}

/// Pads with spaces as wide as a digit, so that the amounts before it line up.
std::string alignedPercent(double share) {
    constexpr std::size_t kWidest = std::string_view("<0.01%").size();
    const std::string percent = formatPercent(share);
    std::string padded;
    for (std::size_t width = percent.size(); width <= kWidest; ++width) {
        padded += "\u2007";
    }
    return padded + percent;
}

} // namespace

std::optional<SeriesRatio> usualRatio(const CallCosts& costs) {
    const auto startingWith = [&](std::string_view start) {
        return std::ranges::find_if(
            costs.series, [&](const CostSeries& each) { return each.title.starts_with(start); });
    };
    const auto cycles = startingWith("cycles");
    const auto instructions = startingWith("instructions");
    if (cycles == costs.series.end() || instructions == costs.series.end() ||
        cycles->costs.unit == Unit::Samples) {
        return std::nullopt;
    }
    return SeriesRatio{cycles->title, instructions->title};
}

std::optional<std::string> ratioTitle(const CallCosts& costs, const SeriesRatio& ratio) {
    const auto numerator = seriesTitled(costs, ratio.numerator);
    const auto denominator = seriesTitled(costs, ratio.denominator);
    if (!numerator || !denominator) {
        return std::nullopt;
    }
    const bool perMillisecond =
        isPerMillisecond(costs.series[*numerator], costs.series[*denominator]);
    return ratio.numerator + (perMillisecond ? " / ms of " : " / ") + ratio.denominator;
}

TreeColumns::TreeColumns(std::shared_ptr<const CallTree> tree,
                         const std::optional<SeriesRatio>& ratio, CompareBy compareBy)
    : tree_(std::move(tree)), compareBy_(compareBy) {
    using Kind = TreeColumn::Kind;
    const CallCosts& costs = tree_->costs();
    columns_.push_back({.kind = Kind::Name, .title = "Function"});
    addPair(Kind::Cost, costs.series.size() > 1 ? costs.current().title : "", 0);
    if (const auto title = ratio ? ratioTitle(costs, *ratio) : std::nullopt) {
        addPair(Kind::Ratio, *title, *seriesTitled(costs, ratio->numerator),
                *seriesTitled(costs, ratio->denominator));
    }
    for (std::size_t series = 1; series < costs.series.size(); ++series) {
        const bool isBaseline = costs.series[series].side == Side::Baseline;
        if (isBaseline) {
            addPair(Kind::Change, "change", series);
        }
        addPair(Kind::Cost, isBaseline ? "baseline" : costs.series[series].title, series);
    }
    columns_.push_back({.kind = Kind::Binary, .title = "Binary"});
}

void TreeColumns::addPair(TreeColumn::Kind kind, const std::string& subject, std::size_t series,
                          std::size_t divisor) {
    const std::string suffix = subject.empty() ? "" : ": " + subject;
    const TreeColumn total{kind,
                           "Total" + suffix,
                           "In the function and all that it calls; recursion counts once",
                           &RowCost::total,
                           series,
                           divisor};
    const TreeColumn self{kind,           "Self" + suffix, "In the function's own code",
                          &RowCost::self, series,          divisor};
    const bool totalComesFirst = tree_->options().shape == TreeShape::TopDown;
    columns_.push_back(totalComesFirst ? total : self);
    columns_.push_back(totalComesFirst ? self : total);
}

CostChange TreeColumns::change(const TreeColumn& column, const TreeLevel& level,
                               std::size_t row) const {
    return compareCosts(tree_->costs(), level.cost(row, 0).*column.measure,
                        level.cost(row, column.series).*column.measure, compareBy_);
}

std::optional<double> TreeColumns::number(const TreeColumn& column, const TreeLevel& level,
                                          std::size_t row) const {
    const auto amount = static_cast<double>(level.cost(row, column.series).*column.measure);
    if (column.kind == TreeColumn::Kind::Change) {
        return change(column, level, row).difference();
    }
    if (column.kind != TreeColumn::Kind::Ratio) {
        return amount;
    }
    const auto divisor = static_cast<double>(level.cost(row, column.divisor).*column.measure);
    if (divisor == 0) {
        return std::nullopt;
    }
    const std::vector<CostSeries>& series = tree_->costs().series;
    return isPerMillisecond(series[column.series], series[column.divisor])
               ? amount * kNanosecondsPerMillisecond / divisor
               : amount / divisor;
}

std::string TreeColumns::fullText(const TreeColumn& column, RowKey key) const {
    if (column.kind == TreeColumn::Kind::Name) {
        return tree_->name(key);
    }
    return std::string(
        key.kind == RowKind::Function ? tree_->costs().labels().binaryPath(key.label()) : "");
}

std::string TreeColumns::text(std::size_t column, const TreeLevel& level, std::size_t row) const {
    const TreeColumn& shown = columns_[column];
    const RowKey key = level.keyOf(row);
    switch (shown.kind) {
    case TreeColumn::Kind::Name:
        return key.kind == RowKind::Function ? tree_->costs().labels().caption(key.label())
                                             : tree_->name(key);
    case TreeColumn::Kind::Binary:
        return std::string(baseName(fullText(shown, key)));
    case TreeColumn::Kind::Change:
        return change(shown, level, row).describe();
    case TreeColumn::Kind::Ratio: {
        const std::optional<double> ratio = number(shown, level, row);
        return ratio ? displayNumber(FieldType::Real, Unit::Count, realValue(*ratio)) : "";
    }
    case TreeColumn::Kind::Cost:
        break;
    }
    const CostSeries& series = tree_->costs().series[shown.series];
    const std::uint64_t amount = level.cost(row, shown.series).*shown.measure;
    return amount == 0
               ? ""
               : formatQuantity(amount, series.costs.unit) + alignedPercent(series.shareOf(amount));
}

std::optional<double> TreeColumns::share(std::size_t column, const TreeLevel& level,
                                         std::size_t row) const {
    const TreeColumn& shown = columns_[column];
    if (shown.kind != TreeColumn::Kind::Cost) {
        return std::nullopt;
    }
    return tree_->costs().series[shown.series].shareOf(level.cost(row, shown.series).*
                                                       shown.measure);
}

std::vector<std::uint32_t> TreeColumns::order(const TreeLevel& level, std::size_t column,
                                              SortOrder direction) const {
    const TreeColumn& by = columns_[column];
    RowSet rows = RowSet(0, level.size()).whereEach({}, [&](RowIndex row) {
        return level.rows[row].isRelevant;
    });
    if (by.isText()) {
        rows = sortRows(rows, ResultColumn().ofText([&](RowIndex row) {
            return column == 0 ? fullText(by, level.keyOf(row)) : text(column, level, row);
        }),
                        direction);
    } else {
        rows = sortRows(rows,
                        ResultColumn().of([&](RowIndex row) { return level.cost(row, 0).total; }),
                        direction);
        rows = sortRows(rows, ResultColumn{.type = FieldType::Real}.of([&](RowIndex row) {
            const std::optional<double> value = number(by, level, row);
            return valueIf(value.has_value(), realValue(value.value_or(0)));
        }),
                        direction);
    }
    std::vector<RowIndex> scratch;
    const RowSet::Block sorted = rows.slice(0, rows.size(), scratch);
    return {sorted.begin(), sorted.end()};
}

} // namespace perfscope
