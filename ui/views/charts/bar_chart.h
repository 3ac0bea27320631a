// Labelled horizontal bars. The wheel scrolls them.
#pragma once

#include "ui/views/charts/chart.h"

#include <QWheelEvent>

namespace perfscope {

struct Bar {
    QString label;
    std::uint64_t amount = 0;
    /// More lines for the hover text.
    QStringList details;
    /// The theme's accent when invalid.
    QColor color;
};

class BarChart : public Chart {
    Q_OBJECT

public:
    /// The title names the amounts, and is also the accessible name.
    BarChart(const QString& title, Unit unit, QWidget* parent = nullptr);

    /// The first bar is at the top.
    void setData(std::vector<Bar> bars);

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

    std::uint64_t longest_ = 0;
    double total_ = 0;
    std::size_t scrolled_ = 0;
};

} // namespace perfscope
