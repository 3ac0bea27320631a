// Amounts against time as coloured cells, or as single points. A drag zooms to a box, Ctrl+wheel
// zooms at the pointer, WASD zoom and pan, and F or a right click shows everything again.
#pragma once

#include "core/query/statistics/heat_grid.h"
#include "ui/views/charts/chart.h"
#include "ui/views/charts/heat_axis.h"

namespace perfscope {

/// Call setExtent, then answer each `windowChanged` with setGrid. Any grid can be shown, so an
/// owner may also set one fixed grid, which zooming then only magnifies.
class HeatMap : public Chart {
    Q_OBJECT

public:
    enum class ColorScale { Linear, Logarithmic };

    /// The title names the amounts, beside the colour legend.
    HeatMap(const QString& amountTitle, Unit unit, ColorScale scale, QWidget* parent = nullptr);

    /// Times are shown as counted from `origin`. A change of the ranges undoes the zoom.
    void setExtent(TimeRange time, Nanoseconds origin, HeatAxis axis);
    void setGrid(HeatGrid grid);
    /// Supplies the hover text of a point.
    void describePointsWith(std::function<QStringList(const HeatPoint&)> describe);
    /// Supplies more lines for the hover text of a cell.
    void describeCellsWith(std::function<QStringList(const HeatArea&, std::uint64_t amount)> more);

    /// What is visible, in as many cells as suit the widget's size.
    HeatWindow visibleWindow() const { return windowOver(view_); }
    HeatWindow windowOver(const HeatArea& area) const;
    const HeatGrid& grid() const { return grid_; }
    void zoomTo(HeatArea area);
    void resetZoom();
    bool isZoomed() const { return view_ != extent(); }
    QPoint pixelOf(Nanoseconds time, double position) const;

Q_SIGNALS:
    /// After a zoom or a resize; not after setExtent.
    void windowChanged();
    void cellClicked(const perfscope::HeatArea& cell);
    void pointClicked(const perfscope::HeatPoint& point);

protected:
    std::optional<PlotScene> scene() const override;
    std::optional<Mark> markAt(QPoint pixel) override;
    QPoint step(std::optional<QPoint> from, QPoint direction) override;
    std::optional<QRectF> dragArea(const QRectF& covered) const override { return covered; }
    void finishDrag(const QRectF& area) override;

    bool event(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    HeatArea extent() const { return {time_, axis_.axis.low, axis_.axis.high}; }
    double xOf(Nanoseconds time) const;
    Nanoseconds timeAt(double x) const;
    QRectF rectOf(const HeatArea& area) const;
    void zoomAround(QPointF centre, double timeFactor, double positionFactor);
    void pan(double timeShare, double positionShare);

    PlotCells cells() const;
    void addBands(PlotScene& scene) const;
    std::optional<Mark> pointNear(QPoint pixel);
    std::optional<Mark> cellAt(QPoint pixel);

    QString amountTitle_;
    Unit unit_;
    ColorScale scale_;
    TimeRange time_;
    Nanoseconds origin_ = 0;
    HeatAxis axis_;
    HeatArea view_;
    HeatGrid grid_;
    std::function<QStringList(const HeatPoint&)> describePoint_;
    std::function<QStringList(const HeatArea&, std::uint64_t)> describeCell_;
};

} // namespace perfscope
