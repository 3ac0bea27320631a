#include "ui/views/charts/bar_chart.h"

#include <algorithm>
#include <numeric>

namespace perfscope {

BarChart::BarChart(const QString& title, Unit unit, QWidget* parent)
    : Chart(parent), title_(title), unit_(unit) {
    setAccessibleName(tr("%1 bar chart").arg(title));
}

void BarChart::setData(std::vector<Bar> bars) {
    bars_ = std::move(bars);

    longest_ = 1;
    total_ = 0;
    scrolled_ = 0;
    for (const Bar& bar : bars_) {
        longest_ = std::max(longest_, bar.amount);
        total_ += static_cast<double>(bar.amount);
    }
    redraw();
}

QPoint BarChart::pixelOf(std::size_t bar) const {
    const QPointF middle(static_cast<double>(longest_) / 2, static_cast<double>(bar) + 0.5);
    return plot().pixelOf(middle).toPoint();
}

std::optional<PlotScene> BarChart::scene() const {
    if (bars_.empty()) {
        return std::nullopt;
    }
    const std::size_t first = firstVisible();
    const std::size_t end = std::min(bars_.size(), first + rowsThatFit());
    PlotScene scene{.bars = visibleBars(first, end)};
    std::vector<ChartTick> rows;
    int taken = 0;
    for (std::size_t index = first; index < end; ++index) {
        const double middle = static_cast<double>(index) + 0.5;
        const std::uint64_t length = bars_[index].amount;
        rows.push_back(
            {middle, fontMetrics().elidedText(bars_[index].label, Qt::ElideMiddle, width() / 3)});
        scene.labels.push_back({{static_cast<double>(length), middle}, amountWithShare(length)});
        taken = std::max(taken, fontMetrics().horizontalAdvance(rows.back().label));
    }
    // The axis runs on past the longest bar, to leave room for that bar's number.
    const double pixels = std::max(1, width() - taken - 2 * fontMetrics().height());
    const double number = fontMetrics().horizontalAdvance(amountWithShare(longest_) + "m");
    const double stretch = pixels / std::max(pixels - number, pixels / 3);

    QString title = titleWithUnit(title_, unit_);
    if (end - first < bars_.size()) {
        title = tr("%1, rows %2 to %3 of %4").arg(title).arg(first + 1).arg(end).arg(bars_.size());
    }
    const std::size_t rowCount = std::max(end - first, rowsThatFit() * 2 / 3);
    scene.x = {title, 0, static_cast<double>(longest_) * stretch, amountTicks(unit_)};
    scene.y = {.low = static_cast<double>(first),
               .high = static_cast<double>(first + rowCount),
               .ticks = [rows](double, double, int) { return rows; },
               .reversed = true,
               .hasGrid = false};
    return scene;
}

PlotBars BarChart::visibleBars(std::size_t first, std::size_t end) const {
    PlotBars bars{.growth = Qt::Horizontal, .first = static_cast<double>(first), .thickness = 0.75};
    for (std::size_t row = 0; row < end - first; ++row) {
        bars.series.push_back({.color = bars_[first + row].color});
        bars.lengths.emplace_back(end - first)[row] =
            static_cast<double>(bars_[first + row].amount);
    }
    return bars;
}

std::optional<Chart::Mark> BarChart::markAt(QPoint pixel) {
    const QRect area = plot().area();
    const double position = plot().coordinatesOf(pixel).y();
    if (pixel.y() < area.top() || pixel.y() > area.bottom() || pixel.x() > area.right() ||
        position < 0 || position >= static_cast<double>(bars_.size())) {
        return std::nullopt;
    }
    const auto index = static_cast<std::size_t>(position);
    const Bar& bar = bars_[index];
    const QStringList text{bar.label, title_ + ": " + amountWithShare(bar.amount)};
    const QRectF row(0, static_cast<double>(index), plot().coordinatesOf(area.topRight()).x(), 1);
    return Mark{row, text + bar.details, [this, index] { Q_EMIT barClicked(index); }};
}

QPoint BarChart::step(std::optional<QPoint> from, QPoint direction) {
    std::size_t bar = firstVisible();
    if (from) {
        const double next = plot().coordinatesOf(*from).y() + direction.x() + direction.y();
        bar =
            static_cast<std::size_t>(std::clamp(next, 0.0, static_cast<double>(bars_.size() - 1)));
    }
    const std::size_t lowestFirst = bar + 1 - std::min(bar + 1, rowsThatFit());
    scrolled_ = std::clamp(firstVisible(), lowestFirst, bar);
    redraw();
    return pixelOf(bar);
}

void BarChart::wheelEvent(QWheelEvent* event) {
    const std::size_t first = firstVisible();
    const int turn = event->angleDelta().y();
    scrolled_ = turn > 0 ? first - std::min<std::size_t>(first, 1) : first + (turn < 0 ? 1 : 0);
    event->setAccepted(firstVisible() != first);
    if (event->isAccepted()) {
        redraw();
    }
}

std::size_t BarChart::rowsThatFit() const {
    const int line = fontMetrics().height();
    return std::max(1, (height() - 3 * line) / (line + 2));
}

std::size_t BarChart::firstVisible() const {
    return std::min(scrolled_, bars_.size() - std::min(bars_.size(), rowsThatFit()));
}

QString BarChart::amountWithShare(std::uint64_t amount) const {
    const double share = total_ > 0 ? static_cast<double>(amount) / total_ : 0;
    return QString::fromStdString(formatQuantity(amount, unit_) + " (" + formatPercent(share) +
                                  ")");
}

} // namespace perfscope
