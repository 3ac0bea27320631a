// A stacked histogram on a logarithmic scale, with percentile marks. A drag selects values.
#pragma once

#include "core/query/statistics/histogram.h"
#include "core/query/statistics/summary.h"
#include "ui/views/charts/chart.h"

namespace perfscope {

class HistogramChart : public Chart {
    Q_OBJECT

public:
    /// "Latency" in cycles, say, against "Samples". The title is also the accessible name.
    HistogramChart(const QString& title, Unit unit, QString countTitle, QWidget* parent = nullptr);

    /// `series` names each series of the histogram, and may be empty when there is one. Series
    /// without values are left out. `summary` gives the marks p50, p90 and p99.
    void setData(Histogram histogram, const Summary& summary, std::vector<ChartSeries> series = {});
    /// Shades these values.
    void setSelectedRange(std::optional<ValueRange> range);

    /// A pixel in the bar that holds `value`.
    QPoint pixelOf(std::uint64_t value) const;

Q_SIGNALS:
    /// After a drag, or a click on one bar.
    void rangeSelected(perfscope::ValueRange range);
    /// A click in the legend.
    void seriesClicked(std::size_t series);

protected:
    std::optional<PlotScene> scene() const override;
    std::optional<Mark> markAt(QPoint pixel) override;
    QPoint step(std::optional<QPoint> from, QPoint direction) override;
    std::optional<QRectF> dragArea(const QRectF& covered) const override;
    void finishDrag(const QRectF& area) override;
    std::optional<QRectF> restingHighlight() const override;

private:
    void addPercentiles(PlotScene& scene) const;
    std::size_t binAt(double position) const;
    QRectF areaOfBins(std::size_t first, std::size_t last) const;
    QString countWithShare(std::uint64_t count) const;

    QString title_;
    Unit unit_;
    QString countTitle_;
    Histogram histogram_;
    Summary summary_;
    std::vector<ChartSeries> series_;
    std::vector<std::size_t> shownSeries_;
    double top_ = 1;
    std::optional<ValueRange> selected_;
};

} // namespace perfscope
