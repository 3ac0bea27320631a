#include "ui/models/calls/call_model.h"

#include "ui/models/qt_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <tuple>

namespace perfscope {
namespace {

/// Whether the totals are so far apart that unchanged functions seem to have changed their share.
bool skewsShares(std::uint64_t total, std::uint64_t baseline) {
    constexpr double kNotableFactor = 1.2;
    const auto [low, high] = std::minmax(total, baseline);
    return low != 0 && static_cast<double>(high) > kNotableFactor * static_cast<double>(low);
}

} // namespace

CallModel::CallModel(Session& session, QObject* parent)
    : SessionModel(session, kCostChanges, parent) {
    session.onChange(kCostChanges, this, [this] { costsAreCurrent_ = false; });
}

std::map<Label, Label> renumberLabels(const CallLabels& from, std::span<const Label> wanted,
                                      const CallLabels& to) {
    using Identity = std::tuple<std::string, std::string_view, bool>;
    const auto identityOf = [](const CallLabels& labels, Label label) {
        return Identity(labels.name(label), labels.binaryPath(label), labels.isInlined(label));
    };
    if (wanted.empty()) {
        return {};
    }
    std::map<Identity, Label> sought;
    for (const Label label : wanted) {
        sought.emplace(identityOf(from, label), label);
    }
    const LabelSet found =
        to.where([&](Label label) { return sought.contains(identityOf(to, label)); });
    std::map<Label, Label> numbers;
    for (std::size_t index = 0; index < to.size(); ++index) {
        if (const auto label = static_cast<Label>(index); found[label] != 0) {
            numbers.emplace(sought.at(identityOf(to, label)), label);
        }
    }
    return numbers;
}

FunctionKey functionKey(const CallLabels& labels, Label label) {
    return {labels.name(label), std::string(labels.binaryPath(label))};
}

bool isFunction(const CallLabels& labels, Label label, const FunctionKey& key) {
    return (key.binary.empty() || labels.binaryPath(label) == key.binary) &&
           labels.isCalled(label, key.label);
}

QString summarizeCosts(const CallCosts& costs, CompareBy by) {
    const CostSeries& series = costs.current();
    std::string text = series.title + ": " + formatQuantity(series.total, series.costs.unit);
    if (series.total < series.totalBeforeTransforms) {
        const double share = fractionOf(series.total, series.totalBeforeTransforms);
        text += ", which is " + formatPercent(share) + " of the selection";
    }
    const auto inSpans = [](const CostSeries& side) {
        return side.spanCount.value_or(0) == 0
                   ? ""
                   : fmt::format(" in {}, {} each", formatCount(*side.spanCount, "span"),
                                 displayNumber(FieldType::Real, side.costs.unit,
                                               realValue(fractionOf(side.total, *side.spanCount))));
    };
    text += inSpans(series);
    if (const CostSeries* baseline = costs.baseline()) {
        text += "; baseline: " + formatQuantity(baseline->total, baseline->costs.unit) +
                inSpans(*baseline);
        if (by == CompareBy::Share && skewsShares(series.total, baseline->total)) {
            text += ". If both did the same work, compare absolute costs";
        }
    }
    return toQString(series.costs.remark.empty() ? text : text + ". " + series.costs.remark);
}

QString explainNoCosts(const CostSeries& series) {
    if (series.total != 0) {
        return {};
    }
    if (series.totalBeforeTransforms != 0) {
        return QObject::tr(
            "The transforms above leave none of the selection’s stacks. "
            "Remove one, or go back.");
    }
    const QString text = series.side == Side::Baseline
                             ? QObject::tr("The baseline has no cost of %1. %2")
                             : QObject::tr(
                                   "The selection has no cost of %1. "
                                   "Widen its range, or loosen its filter. %2");
    return text.arg(toQString(series.title), toQString(series.costs.remark)).trimmed();
}

} // namespace perfscope
