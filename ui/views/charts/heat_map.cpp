#include "ui/views/charts/heat_map.h"

#include <QKeyEvent>
#include <QWheelEvent>

#include <algorithm>
#include <cmath>
#include <limits>

namespace perfscope {
namespace {

constexpr int kCellPixels = 5;
constexpr double kPointReach = 7;
constexpr double kZoomStep = 1.5;
constexpr double kPanStep = 0.25;
constexpr Nanoseconds kShortestView = 100;

/// Moves [low, low + span) inside [first, last), after bringing its length within limits.
std::pair<double, double> fitInside(double low, double high, double smallest, double first,
                                    double last) {
    const double span = std::min(std::max(high - low, smallest), last - first);
    if (span >= last - first) {
        return {first, last};
    }
    const double start = std::clamp((low + high - span) / 2, first, last - span);
    return {start, start + span};
}

bool isHeatMapKey(const QKeyEvent& event) {
    static constexpr std::array kKeys{Qt::Key_W, Qt::Key_A, Qt::Key_S, Qt::Key_D, Qt::Key_F};
    return (event.modifiers() & ~Qt::ShiftModifier) == 0 &&
           std::ranges::contains(kKeys, event.key());
}

} // namespace

HeatMap::HeatMap(const QString& amountTitle, Unit unit, ColorScale scale, QWidget* parent)
    : Chart(parent), amountTitle_(amountTitle), unit_(unit), scale_(scale) {
    setAccessibleName(tr("%1 heat map").arg(amountTitle));
}

void HeatMap::setExtent(TimeRange time, Nanoseconds origin, HeatAxis axis) {
    const HeatArea before = extent();
    time_ = time;
    origin_ = std::min(origin, time.begin);
    axis_ = std::move(axis);
    if (extent() != before) {
        view_ = extent();
    }
}

void HeatMap::setGrid(HeatGrid grid) {
    grid_ = std::move(grid);
    redraw();
}

void HeatMap::describePointsWith(std::function<QStringList(const HeatPoint&)> describe) {
    describePoint_ = std::move(describe);
}

void HeatMap::describeCellsWith(std::function<QStringList(const HeatArea&, std::uint64_t)> more) {
    describeCell_ = std::move(more);
}

HeatWindow HeatMap::windowOver(const HeatArea& area) const {
    // The widget's size counts, and not the axes', which moves with the labels of each answer.
    const int line = fontMetrics().height();
    const int columns = std::max(1, (width() - 8 * line) / kCellPixels);
    const int rows = std::max(1, (height() - 3 * line) / kCellPixels);
    return {area, std::clamp<std::size_t>(area.time.duration(), 1, columns),
            static_cast<std::size_t>(axis_.wholeRows ? area.high - area.low : rows)};
}

void HeatMap::zoomTo(HeatArea area) {
    const auto [begin, end] = fitInside(xOf(area.time.begin), xOf(area.time.end), kShortestView,
                                        xOf(time_.begin), xOf(time_.end));
    const auto [low, high] =
        fitInside(area.low, area.high, axis_.smallestSpan, axis_.axis.low, axis_.axis.high);
    HeatArea view{{timeAt(begin), timeAt(end)}, low, high};
    if (axis_.wholeRows) {
        view.low = std::round(low);
        view.high = std::max(view.low + 1, std::round(high));
    }
    if (std::exchange(view_, view) != view) {
        redraw();
        Q_EMIT windowChanged();
    }
}

void HeatMap::resetZoom() {
    zoomTo(extent());
}

QPoint HeatMap::pixelOf(Nanoseconds time, double position) const {
    return plot().pixelOf({xOf(time), position}).toPoint();
}

std::optional<PlotScene> HeatMap::scene() const {
    const bool isEmpty =
        grid_.points.empty() &&
        std::ranges::all_of(grid_.amounts, [](auto amount) { return amount == 0; });
    if (time_.duration() == 0 || (isEmpty && !isZoomed())) {
        return std::nullopt;
    }
    PlotScene scene{
        .x = {isZoomed() ? tr("Time (zoomed: F or a right click shows all)") : tr("Time"),
              xOf(view_.time.begin), xOf(view_.time.end), timeTicks()},
        .y = axis_.axis};
    scene.y.low = view_.low;
    scene.y.high = view_.high;
    for (const HeatPoint& point : grid_.points) {
        scene.points.emplace_back(xOf(point.time), point.position);
    }
    if (grid_.points.empty() && !isEmpty) {
        scene.cells = cells();
    }
    addBands(scene);
    return scene;
}

PlotCells HeatMap::cells() const {
    const bool isLinear = scale_ == ColorScale::Linear;
    const auto levelOf = [isLinear](std::uint64_t amount) {
        return isLinear ? static_cast<double>(amount) : logPosition(amount);
    };
    const std::uint64_t largest = std::max<std::uint64_t>(std::ranges::max(grid_.amounts), 2);
    PlotCells cells{.area = rectOf(grid_.window),
                    .columns = static_cast<int>(grid_.window.columns),
                    .rows = static_cast<int>(grid_.window.rows),
                    .scale = {.title = titleWithUnit(amountTitle_, unit_),
                              .low = levelOf(isLinear ? 0 : 1),
                              .high = levelOf(largest),
                              .ticks = isLinear ? amountTicks(unit_) : logTicks(unit_),
                              .hasGrid = false}};
    cells.levels.reserve(grid_.amounts.size());
    for (const std::uint64_t amount : grid_.amounts) {
        cells.levels.push_back(amount == 0 ? std::numeric_limits<double>::quiet_NaN()
                                           : levelOf(amount));
    }
    return cells;
}

void HeatMap::addBands(PlotScene& scene) const {
    const int line = fontMetrics().height();
    const double pixelsEach = std::max(1, height() - 3 * line) / (view_.high - view_.low);
    for (const HeatBand& band : axis_.bands) {
        const double low = std::max(band.low, view_.low);
        const double high = std::min(band.high, view_.high);
        const double pixels = (high - low) * pixelsEach;
        if (pixels >= kCellPixels && band.low > view_.low) {
            scene.rules.push_back({Qt::Horizontal, band.low});
        }
        if (pixels >= line) {
            scene.labels.push_back(
                {.at = {scene.x.low, scene.y.reversed ? low : high},
                 .text = fontMetrics().elidedText(band.label, Qt::ElideMiddle, width() / 2),
                 .anchor = Qt::AlignLeft | Qt::AlignTop,
                 .hasBackground = true});
        }
    }
}

std::optional<Chart::Mark> HeatMap::markAt(QPoint pixel) {
    if (!plot().area().contains(pixel)) {
        return std::nullopt;
    }
    return grid_.points.empty() ? cellAt(pixel) : pointNear(pixel);
}

std::optional<Chart::Mark> HeatMap::pointNear(QPoint pixel) {
    const auto distanceTo = [&](const HeatPoint& point) {
        return QLineF(plot().pixelOf({xOf(point.time), point.position}), pixel).length();
    };
    const HeatPoint point = std::ranges::min(grid_.points, {}, distanceTo);
    if (distanceTo(point) > kPointReach) {
        return std::nullopt;
    }
    const QPointF centre = pixelOf(point.time, point.position);
    const QPointF reach(kPointReach, kPointReach);
    return Mark{{plot().coordinatesOf(centre - reach), plot().coordinatesOf(centre + reach)},
                describePoint_ ? describePoint_(point)
                               : QStringList(quantityLabel(point.time, Unit::Timestamp)),
                [this, point] { Q_EMIT pointClicked(point); }};
}

std::optional<Chart::Mark> HeatMap::cellAt(QPoint pixel) {
    const QPointF at = plot().coordinatesOf(pixel);
    const HeatWindow& window = grid_.window;
    if (grid_.amounts.empty() || !rectOf(window).contains(at)) {
        return std::nullopt;
    }
    const std::size_t column = window.columnOf(timeAt(at.x()));
    const std::size_t row = window.rowOf(at.y());
    const std::uint64_t amount = grid_.at(column, row);
    if (amount == 0) {
        return std::nullopt;
    }
    const HeatArea cell = window.cell(column, row);
    QStringList text{
        amountTitle_ + ": " + quantityLabel(amount, ticksShowUnit(unit_) ? unit_ : Unit::Count),
        tr("%1 from %2")
            .arg(quantityLabel(cell.time.duration(), Unit::Nanoseconds),
                 quantityLabel(cell.time.begin, Unit::Timestamp))};
    if (axis_.describe) {
        text.prepend(axis_.describe(cell.low, cell.high));
    }
    if (describeCell_) {
        text << describeCell_(cell, amount);
    }
    return Mark{rectOf(cell), text, [this, cell] { Q_EMIT cellClicked(cell); }};
}

QPoint HeatMap::step(std::optional<QPoint> from, QPoint direction) {
    const QRect area = plot().area();
    if (!from) {
        return area.center();
    }
    const int rowHeight = area.height() / static_cast<int>(visibleWindow().rows);
    return *from + QPoint(direction.x() * kCellPixels, direction.y() * std::max(rowHeight, 1));
}

void HeatMap::finishDrag(const QRectF& area) {
    // A drag along one axis leaves the other as it is.
    const QPointF size = plot().pixelOf(area.bottomRight()) - plot().pixelOf(area.topLeft());
    HeatArea view = view_;
    if (std::abs(size.x()) >= kCellPixels) {
        view.time = {timeAt(area.left()), timeAt(area.right())};
    }
    if (std::abs(size.y()) >= kCellPixels) {
        view.low = axis_.wholeRows ? std::floor(area.top()) : area.top();
        view.high = axis_.wholeRows ? std::ceil(area.bottom()) : area.bottom();
    }
    zoomTo(view);
}

bool HeatMap::event(QEvent* event) {
    if (event->type() == QEvent::ContextMenu) {
        resetZoom();
        return true;
    }
    if (event->type() == QEvent::ShortcutOverride &&
        isHeatMapKey(*static_cast<QKeyEvent*>(event))) {
        event->accept();
        return true;
    }
    const bool handled = Chart::event(event);
    if (event->type() == QEvent::Resize) {
        Q_EMIT windowChanged();
    }
    return handled;
}

void HeatMap::wheelEvent(QWheelEvent* event) {
    const double notches = event->angleDelta().y() / double{QWheelEvent::DefaultDeltasPerStep};
    const bool shifted = event->modifiers().testFlag(Qt::ShiftModifier);
    if (event->modifiers().testFlag(Qt::ControlModifier)) {
        const double factor = std::pow(kZoomStep, -notches);
        zoomAround(plot().coordinatesOf(event->position()), shifted ? 1 : factor,
                   axis_.wholeRows && !shifted ? 1 : factor);
    } else if (!isZoomed()) {
        event->ignore();
    } else if (shifted) {
        pan(-notches * kPanStep, 0);
    } else {
        pan(0, (axis_.axis.reversed ? -notches : notches) * kPanStep);
    }
}

void HeatMap::keyPressEvent(QKeyEvent* event) {
    if (!isHeatMapKey(*event)) {
        Chart::keyPressEvent(event);
    } else if (event->key() == Qt::Key_F) {
        resetZoom();
    } else if (event->key() == Qt::Key_A || event->key() == Qt::Key_D) {
        pan(event->key() == Qt::Key_A ? -kPanStep : kPanStep, 0);
    } else {
        const double factor = event->key() == Qt::Key_W ? 1 / kZoomStep : kZoomStep;
        const bool shifted = event->modifiers().testFlag(Qt::ShiftModifier);
        zoomAround(rectOf(view_).center(), shifted ? 1 : factor, shifted ? factor : 1);
    }
}

double HeatMap::xOf(Nanoseconds time) const {
    return time < origin_ ? -static_cast<double>(origin_ - time)
                          : static_cast<double>(time - origin_);
}

Nanoseconds HeatMap::timeAt(double x) const {
    if (x >= xOf(time_.end)) {
        return time_.end;
    }
    return std::max(time_.begin, origin_ + static_cast<Nanoseconds>(std::max(x, 0.0)));
}

QRectF HeatMap::rectOf(const HeatArea& area) const {
    return {QPointF(xOf(area.time.begin), area.low), QPointF(xOf(area.time.end), area.high)};
}

void HeatMap::zoomAround(QPointF centre, double timeFactor, double positionFactor) {
    const auto scaledTime = [&](Nanoseconds time) {
        return timeAt(centre.x() + (xOf(time) - centre.x()) * timeFactor);
    };
    // Whole rows round, so a step out must be at least a row to be a step at all.
    const double least = axis_.wholeRows && positionFactor > 1 ? 0.5 : 0;
    zoomTo({{scaledTime(view_.time.begin), scaledTime(view_.time.end)},
            centre.y() + (view_.low - centre.y()) * positionFactor - least,
            centre.y() + (view_.high - centre.y()) * positionFactor + least});
}

void HeatMap::pan(double timeShare, double positionShare) {
    const QRectF view = rectOf(view_);
    const double shift = std::clamp(view.width() * timeShare, xOf(time_.begin) - view.left(),
                                    xOf(time_.end) - view.right());
    double rise = view.height() * positionShare;
    if (axis_.wholeRows) {
        rise = std::copysign(std::ceil(std::abs(rise)), rise);
    }
    zoomTo({{timeAt(view.left() + shift), timeAt(view.right() + shift)},
            view_.low + rise,
            view_.high + rise});
}

} // namespace perfscope
