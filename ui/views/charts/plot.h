// The one door to QCustomPlot: axes, bars, coloured cells, points and labels, in the theme's
// colours. It takes no input; see chart.h for that.
#pragma once

#include "ui/views/charts/chart_ticks.h"

#include <QColor>
#include <QPointF>
#include <QRectF>
#include <QString>

#include <memory>
#include <optional>
#include <vector>

class QWidget;

namespace perfscope {

struct PlotAxis {
    QString title;
    double low = 0;
    double high = 1;
    TickMaker ticks;
    bool reversed = false;
    bool hasGrid = true;
    /// Each label may stand right beside the next, as those of rows do.
    bool dense = false;
};

struct ChartSeries {
    QString name;
    /// The theme's accent when invalid.
    QColor color;
};

/// Bar n covers [first + n, first + n + 1) of its axis. Later series stack on earlier ones.
struct PlotBars {
    Qt::Orientation growth = Qt::Vertical;
    double first = 0;
    double thickness = 1;
    std::vector<ChartSeries> series;
    /// By series, then bar.
    std::vector<std::vector<double>> lengths;
    bool hasLegend = false;
};

struct PlotCells {
    QRectF area;
    int columns = 0;
    int rows = 0;
    /// Column by column, as places on `scale`. NaN is an empty cell.
    std::vector<double> levels;
    PlotAxis scale;
};

struct PlotLabel {
    QPointF at;
    QString text;
    /// The side or corner of the text that lies at `at`.
    Qt::Alignment anchor = Qt::AlignLeft | Qt::AlignVCenter;
    /// Moves it down by this many lines of text.
    int line = 0;
    bool hasBackground = false;
};

struct PlotRule {
    Qt::Orientation direction = Qt::Vertical;
    double at = 0;
};

/// Everything that a plot shows, in the coordinates of its axes.
struct PlotScene {
    PlotAxis x;
    PlotAxis y;
    PlotBars bars;
    std::optional<PlotCells> cells;
    std::vector<QPointF> points;
    std::vector<PlotRule> rules;
    std::vector<PlotLabel> labels;
    /// When set, it is shown alone.
    QString message;
};

class Plot {
public:
    /// The plot's widget is a child of `parent`, whose font it follows.
    explicit Plot(QWidget* parent);
    ~Plot();

    QWidget* widget() const;
    void show(const PlotScene& scene);
    /// Shades an area, and repaints nothing else.
    void highlight(const std::optional<QRectF>& area);

    /// The pixels inside the axes.
    QRect area() const;
    QPointF coordinatesOf(QPointF pixel) const;
    QPointF pixelOf(QPointF coordinates) const;
    /// The series whose legend entry lies at this pixel.
    std::optional<std::size_t> legendEntryAt(QPoint pixel) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace perfscope
