#include "ui/views/charts/histogram_chart.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace perfscope {

HistogramChart::HistogramChart(const QString& title, Unit unit, QString countTitle, QWidget* parent)
    : Chart(parent), title_(title), unit_(unit), countTitle_(std::move(countTitle)) {
    setAccessibleName(tr("%1 histogram").arg(title));
}

void HistogramChart::setData(Histogram histogram, const Summary& summary,
                             std::vector<ChartSeries> series) {
    constexpr double kHeadroom = 1.1;
    histogram_ = std::move(histogram);
    summary_ = summary;
    series_ = std::move(series);
    series_.resize(histogram_.series.size());
    shownSeries_.clear();
    for (std::size_t index = 0; index < series_.size(); ++index) {
        if (histogram_.countInSeries(index) != 0) {
            shownSeries_.push_back(index);
        }
    }
    top_ = 1;
    for (std::size_t bin = 0; bin < kLogBinCount; ++bin) {
        top_ = std::max(top_, static_cast<double>(histogram_.countInBin(bin)) * kHeadroom);
    }
    redraw();
}

void HistogramChart::setSelectedRange(std::optional<ValueRange> range) {
    if (std::exchange(selected_, range) != range) {
        redraw();
    }
}

QPoint HistogramChart::pixelOf(std::uint64_t value) const {
    const std::size_t bin = logBinOf(value);
    return plot().pixelOf(areaOfBins(bin, bin).center()).toPoint();
}

std::optional<PlotScene> HistogramChart::scene() const {
    const std::optional<ValueRange> bins = histogram_.usedBins();
    if (!bins) {
        return std::nullopt;
    }
    constexpr double kFewestBins = 16;
    constexpr double kLowestBar = 0.02;
    const auto first = static_cast<double>(bins->low);
    const auto end = static_cast<double>(bins->high + 1);
    const double margin = std::max(1.0, std::ceil((kFewestBins - (end - first)) / 2));
    PlotScene scene{
        .x = {titleWithUnit(title_, unit_), std::max(0.0, first - margin), end + margin,
              logTicks(unit_)},
        .y = {countTitle_, 0, top_, amountTicks(Unit::Count)},
        .bars = {.first = first, .thickness = 0.9},
    };
    for (const std::size_t index : shownSeries_) {
        const Histogram::Bins& counts = histogram_.series[index];
        scene.bars.series.push_back(series_[index]);
        auto& lengths = scene.bars.lengths.emplace_back(counts.begin() + bins->low,
                                                        counts.begin() + bins->high + 1);
        // A lone outlier is what people look for, so no bar is too low to see.
        for (std::size_t bar = 0; bar < lengths.size(); ++bar) {
            const auto inBin = static_cast<double>(histogram_.countInBin(bins->low + bar));
            lengths[bar] *= std::max(1.0, kLowestBar * top_ / std::max(inBin, 1.0));
        }
        scene.bars.hasLegend |= !series_[index].name.isEmpty();
    }
    addPercentiles(scene);
    return scene;
}

void HistogramChart::addPercentiles(PlotScene& scene) const {
    if (summary_.count == 0) {
        return;
    }
    const std::array<std::pair<const char*, std::uint64_t>, 3> marks{
        {{"p50", summary_.p50}, {"p90", summary_.p90}, {"p99", summary_.p99}}};
    // A low chart has no room for a label at each rule: they would hide its bars.
    constexpr int kLinesForLabelsAtRules = 12;
    const bool isLow = height() < kLinesForLabelsAtRules * fontMetrics().height();
    const auto isOnRight = [&](std::uint64_t value) {
        return logPosition(value) > (scene.x.low + scene.x.high) / 2;
    };
    QStringList texts;
    for (const auto& [name, value] : marks) {
        const double position = logPosition(value);
        scene.rules.push_back({Qt::Vertical, position});
        texts << QStringLiteral("%1 %2").arg(name, quantityLabel(value, unit_));
        if (!isLow) {
            scene.labels.push_back(
                {.at = {position, top_},
                 .text = texts.back(),
                 .anchor = Qt::AlignTop | (isOnRight(value) ? Qt::AlignRight : Qt::AlignLeft),
                 .line = static_cast<int>(texts.size()) - 1,
                 .hasBackground = true});
        }
    }
    if (isLow) {
        const bool leftIsFree = isOnRight(summary_.p50);
        scene.labels.push_back(
            {.at = {leftIsFree ? scene.x.low : scene.x.high, top_},
             .text = texts.join(QStringLiteral(" · ")),
             .anchor = Qt::AlignTop | (leftIsFree ? Qt::AlignLeft : Qt::AlignRight),
             .hasBackground = true});
    }
}

std::optional<Chart::Mark> HistogramChart::markAt(QPoint pixel) {
    if (const std::optional<std::size_t> entry = plot().legendEntryAt(pixel)) {
        const std::size_t index = shownSeries_[*entry];
        return Mark{{},
                    {series_[index].name,
                     countTitle_ + ": " + countWithShare(histogram_.countInSeries(index))},
                    [this, index] { Q_EMIT seriesClicked(index); }};
    }
    const std::size_t bin = binAt(plot().coordinatesOf(pixel).x());
    if (!plot().area().contains(pixel) || histogram_.countInBin(bin) == 0) {
        return std::nullopt;
    }
    const ValueRange range = logBinRange(bin);
    const QString low = quantityLabel(range.low, unit_);
    QStringList text{
        range.low == range.high ? low : tr("%1 to %2").arg(low, quantityLabel(range.high, unit_)),
        countTitle_ + ": " + countWithShare(histogram_.countInBin(bin))};
    for (const std::size_t index : shownSeries_) {
        const std::uint64_t count = histogram_.series[index][bin];
        if (count != 0 && !series_[index].name.isEmpty()) {
            text << "  " + series_[index].name + ": " + quantityLabel(count, Unit::Count);
        }
    }
    return Mark{areaOfBins(bin, bin), text, [this, range] { Q_EMIT rangeSelected(range); }};
}

QPoint HistogramChart::step(std::optional<QPoint> from, QPoint direction) {
    const ValueRange used = *histogram_.usedBins();
    std::size_t bin = used.low;
    if (from) {
        bin = binAt(plot().coordinatesOf(*from).x());
        const int change = direction.x() - direction.y();
        do {
            bin = std::clamp<std::int64_t>(static_cast<std::int64_t>(bin) + change, used.low,
                                           used.high);
        } while (histogram_.countInBin(bin) == 0);
    }
    return pixelOf(logBinRange(bin).low);
}

std::optional<QRectF> HistogramChart::dragArea(const QRectF& covered) const {
    return areaOfBins(binAt(covered.left()), binAt(covered.right()));
}

void HistogramChart::finishDrag(const QRectF& area) {
    const ValueRange range{logBinRange(binAt(area.left() + 0.5)).low,
                           logBinRange(binAt(area.right() - 0.5)).high};
    if (!range.empty()) {
        Q_EMIT rangeSelected(range);
    }
}

std::optional<QRectF> HistogramChart::restingHighlight() const {
    if (!selected_) {
        return std::nullopt;
    }
    return areaOfBins(logBinOf(selected_->low), logBinOf(selected_->high));
}

std::size_t HistogramChart::binAt(double position) const {
    return static_cast<std::size_t>(std::clamp(position, 0.0, kLogBinCount - 1.0));
}

QRectF HistogramChart::areaOfBins(std::size_t first, std::size_t last) const {
    return {static_cast<double>(first), 0, static_cast<double>(last + 1 - first), top_};
}

QString HistogramChart::countWithShare(std::uint64_t count) const {
    const double share = static_cast<double>(count) / static_cast<double>(histogram_.count());
    return QString::fromStdString(formatCount(count) + " (" + formatPercent(share) + ")");
}

} // namespace perfscope
