// Labelled horizontal bars, stacked where there are several series. The wheel scrolls them.
#pragma once

#include "ui/views/charts/chart.h"

namespace perfscope {

struct Bar {
    QString label;
    /// One for each series.
    std::vector<std::uint64_t> amounts;
    /// More lines for the hover text.
    QStringList details;
    /// In a chart without series, the bar's own colour; the theme's accent when invalid.
    QColor color;
};

class BarChart : public Chart {
    Q_OBJECT

public:
    /// The title names the amounts, and is also the accessible name.
    BarChart(const QString& title, Unit unit, QWidget* parent = nullptr);

    /// The first bar is at the top. `series` may be empty when each bar has one amount.
    void setData(std::vector<Bar> bars, std::vector<ChartSeries> series = {});

    /// A pixel in the row of this bar.
    QPoint pixelOf(std::size_t bar) const;

Q_SIGNALS:
    void barClicked(std::size_t bar);

protected:
    std::optional<PlotScene> scene() const override;
    std::optional<Mark> markAt(QPoint pixel) override;
    QPoint step(std::optional<QPoint> from, QPoint direction) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    PlotBars visibleBars(std::size_t first, std::size_t end) const;
    std::size_t rowsThatFit() const;
    std::size_t firstVisible() const;
    QString amountWithShare(std::uint64_t amount) const;

    QString title_;
    Unit unit_;
    std::vector<Bar> bars_;
    std::vector<ChartSeries> series_;
    std::uint64_t longest_ = 0;
    double total_ = 0;
    std::size_t scrolled_ = 0;
};

} // namespace perfscope
