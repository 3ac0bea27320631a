#include "ui/views/charts/plot.h"

#include "ui/views/common/theme.h"

// The header is written with the Qt keywords that this project turns off.
#define signals Q_SIGNALS
#define foreach(variable, container) \
    for (variable : container) // NOLINT(bugprone-macro-parentheses)
#include <qcustomplot.h>
#undef foreach
#undef signals

#include <QFont>
#include <QFontMetrics>
#include <QPen>
#include <QSharedPointer>
#include <QWidget>

#include <utility>

namespace perfscope {
namespace {

constexpr int kPlotPadding = 4;
constexpr int kPointDiameter = 6;
constexpr int kColorScaleWidth = 10;
constexpr int kCharactersPerTick = 9;

QColor fadedColor(QColor color, double opacity) {
    color.setAlphaF(static_cast<float>(opacity));
    return color;
}

QCPColorGradient heatGradient() {
    constexpr int kStops = 8;
    // Even the least must stand out from an empty cell.
    constexpr double kFaintest = 0.2;
    QCPColorGradient gradient;
    for (int stop = 0; stop <= kStops; ++stop) {
        const double share = static_cast<double>(stop) / kStops;
        gradient.setColorStopAt(share, theme().sequential(kFaintest + (1 - kFaintest) * share));
    }
    gradient.setNanHandling(QCPColorGradient::nhTransparent);
    return gradient;
}

} // namespace

struct Plot::State {
    QCustomPlot* plot = nullptr;
    /// Holds the legend or the colour scale, beside the axes or below them.
    QCPLayoutElement* side = nullptr;
    QCPItemRect* highlight = nullptr;
    std::vector<QCPPlottableLegendItem*> legendEntries;

    QFont font() const { return plot->parentWidget()->font(); }

    bool isNarrow() const { return plot->width() < plot->height(); }

    void clear();
    void setAxis(QCPAxis& axis, const PlotAxis& wanted) const;
    void addBars(const PlotBars& bars);
    QCPLegend* addLegend();
    void addCells(const PlotCells& cells);
    void addPoints(const std::vector<QPointF>& points) const;
    void addRule(const PlotRule& rule) const;
    QCPItemText* addLabel(const PlotLabel& label) const;
};

void Plot::State::clear() {
    legendEntries.clear();
    plot->clearPlottables();
    plot->clearItems();
    if (side != nullptr) {
        plot->plotLayout()->remove(std::exchange(side, nullptr));
        plot->plotLayout()->simplify();
    }
    highlight = new QCPItemRect(plot);
    highlight->setLayer(QStringLiteral("overlay"));
    highlight->setPen(theme().accent);
    highlight->setBrush(theme().selection);
    highlight->setVisible(false);
}

void Plot::State::setAxis(QCPAxis& axis, const PlotAxis& wanted) const {
    const QFontMetrics metrics(font());
    const int room = axis.orientation() == Qt::Horizontal
                         ? plot->width() * 3 / 4 / (metrics.averageCharWidth() * kCharactersPerTick)
                         : (plot->height() / metrics.height() - 3) / (wanted.dense ? 1 : 2);
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    if (wanted.ticks) {
        for (const ChartTick& tick : wanted.ticks(wanted.low, wanted.high, std::max(room, 2))) {
            ticker->addTick(tick.position, tick.label);
        }
    }
    const QColor text = theme().text;
    axis.setTicker(ticker);
    // The default format would typeset the "e" of a label as a power of ten.
    axis.setNumberFormat(QStringLiteral("f"));
    axis.setRange(wanted.low, wanted.high);
    axis.setRangeReversed(wanted.reversed);
    axis.setLabel(wanted.title);
    axis.setLabelFont(font());
    axis.setLabelColor(theme().mutedText);
    axis.setLabelPadding(2);
    axis.setTickLabelFont(font());
    axis.setTickLabelColor(text);
    axis.setTickLabelPadding(3);
    axis.setTickLength(0, 3);
    axis.setSubTicks(false);
    axis.setBasePen(fadedColor(text, 0.5));
    axis.setTickPen(fadedColor(text, 0.5));
    axis.grid()->setVisible(wanted.hasGrid);
    axis.grid()->setPen(theme().grid);
    axis.grid()->setZeroLinePen(Qt::NoPen);
}

QCPLegend* Plot::State::addLegend() {
    auto* holder = new QCPLayoutInset;
    auto* legend = new QCPLegend;
    plot->plotLayout()->addElement(isNarrow() ? 1 : 0, isNarrow() ? 0 : 1, holder);
    holder->addElement(legend, Qt::AlignTop | Qt::AlignLeft);
    side = holder;
    const int lineHeight = QFontMetrics(font()).height();
    legend->setLayer(QStringLiteral("legend"));
    legend->setFont(font());
    legend->setTextColor(theme().text);
    legend->setBrush(Qt::NoBrush);
    legend->setBorderPen(Qt::NoPen);
    legend->setIconSize(lineHeight, lineHeight);
    legend->setIconTextPadding(2);
    legend->setRowSpacing(0);
    legend->setColumnSpacing(kPlotPadding);
    legend->setMargins({0, kPlotPadding, kPlotPadding, 0});
    constexpr int kLinesPerEntryWidth = 8;
    legend->setFillOrder(isNarrow() ? QCPLayoutGrid::foColumnsFirst : QCPLayoutGrid::foRowsFirst);
    legend->setWrap(std::max(1, isNarrow() ? plot->width() / (kLinesPerEntryWidth * lineHeight)
                                           : (plot->height() - kPlotPadding) / lineHeight));
    return legend;
}

void Plot::State::addBars(const PlotBars& bars) {
    QCPLegend* legend = bars.hasLegend ? addLegend() : nullptr;
    const bool upright = bars.growth == Qt::Vertical;
    QCPBars* below = nullptr;
    for (std::size_t index = 0; index < bars.series.size(); ++index) {
        const ChartSeries& series = bars.series[index];
        auto* drawn =
            upright ? new QCPBars(plot->xAxis, plot->yAxis) : new QCPBars(plot->yAxis, plot->xAxis);
        double middle = bars.first + 0.5;
        for (const double length : bars.lengths[index]) {
            drawn->addData(middle++, length);
        }
        drawn->setName(series.name);
        drawn->setWidth(bars.thickness);
        drawn->setPen(Qt::NoPen);
        drawn->setBrush(series.color.isValid() ? series.color : theme().accent);
        drawn->setStackingGap(0);
        drawn->setAntialiased(false);
        drawn->moveAbove(std::exchange(below, drawn));
        if (legend != nullptr) {
            legendEntries.push_back(new QCPPlottableLegendItem(legend, drawn));
            legend->addItem(legendEntries.back());
        }
    }
    if (legend != nullptr) {
        const QSize size = legend->minimumOuterSizeHint();
        side->setMinimumSize(isNarrow() ? QSize(0, size.height()) : QSize(size.width(), 0));
        side->setMaximumSize(isNarrow() ? QSize(QWIDGETSIZE_MAX, size.height())
                                        : QSize(size.width(), QWIDGETSIZE_MAX));
    }
}

void Plot::State::addCells(const PlotCells& cells) {
    auto* scale = new QCPColorScale(plot);
    plot->plotLayout()->addElement(0, 1, scale);
    side = scale;
    scale->setBarWidth(kColorScaleWidth);
    scale->setRangeDrag(false);
    scale->setRangeZoom(false);
    scale->setGradient(heatGradient());
    scale->setDataRange({cells.scale.low, cells.scale.high});
    scale->setAutoMargins(QCP::msLeft | QCP::msRight);
    scale->setMargins({0, 2 * kPlotPadding, 0, 2 * (QFontMetrics(font()).height() + kPlotPadding)});
    scale->setMinimumMargins({0, 0, kPlotPadding, 0});
    setAxis(*scale->axis(), cells.scale);

    // QCPColorMap places cells by their centres, which takes two of them in each direction.
    const int columnRepeat = cells.columns == 1 ? 2 : 1;
    const int rowRepeat = cells.rows == 1 ? 2 : 1;
    const int columns = cells.columns * columnRepeat;
    const int rows = cells.rows * rowRepeat;
    const double halfWidth = cells.area.width() / columns / 2;
    const double halfHeight = cells.area.height() / rows / 2;
    auto* map = new QCPColorMap(plot->xAxis, plot->yAxis);
    map->data()->setSize(columns, rows);
    map->data()->setRange({cells.area.left() + halfWidth, cells.area.right() - halfWidth},
                          {cells.area.top() + halfHeight, cells.area.bottom() - halfHeight});
    for (int column = 0; column < columns; ++column) {
        const double* levels = &cells.levels[column / columnRepeat * cells.rows];
        for (int row = 0; row < rows; ++row) {
            map->data()->setCell(column, row, levels[row / rowRepeat]);
        }
    }
    map->setInterpolate(false);
    map->setColorScale(scale);
}

void Plot::State::addPoints(const std::vector<QPointF>& points) const {
    QCPGraph* graph = plot->addGraph();
    for (const QPointF& point : points) {
        graph->addData(point.x(), point.y());
    }
    graph->setPen(Qt::NoPen);
    graph->setLineStyle(QCPGraph::lsNone);
    graph->setAdaptiveSampling(false);
    graph->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssCircle, QPen(Qt::NoPen),
                                           fadedColor(theme().accent, 0.8), kPointDiameter));
}

void Plot::State::addRule(const PlotRule& rule) const {
    auto* line = new QCPItemStraightLine(plot);
    const bool upright = rule.direction == Qt::Vertical;
    line->point1->setCoords(upright ? QPointF(rule.at, 0) : QPointF(0, rule.at));
    line->point2->setCoords(upright ? QPointF(rule.at, 1)
                                    : QPointF(plot->xAxis->range().upper + 1, rule.at));
    line->setPen(QPen(fadedColor(theme().text, 0.6), 1, Qt::DashLine));
    line->setAntialiased(false);
}

QCPItemText* Plot::State::addLabel(const PlotLabel& label) const {
    auto* text = new QCPItemText(plot);
    auto* place = new QCPItemTracer(plot);
    place->setStyle(QCPItemTracer::tsNone);
    place->position->setCoords(label.at);
    text->position->setParentAnchor(place->position);
    text->position->setCoords(0, label.line * QFontMetrics(font()).height());
    text->setPositionAlignment(label.anchor);
    text->setText(label.text);
    text->setFont(font());
    text->setColor(theme().text);
    text->setPadding({kPlotPadding, 0, kPlotPadding, 0});
    if (label.hasBackground) {
        text->setBrush(fadedColor(theme().background, 0.75));
    }
    return text;
}

Plot::Plot(QWidget* parent) : state_(std::make_unique<State>()) {
    QCustomPlot* plot = state_->plot = new QCustomPlot(parent);
    plot->setAttribute(Qt::WA_TransparentForMouseEvents);
    plot->setFocusPolicy(Qt::NoFocus);
    plot->setAutoAddPlottableToLegend(false);
    plot->plotLayout()->setColumnSpacing(0);
    plot->plotLayout()->setRowSpacing(0);
    plot->axisRect()->setMinimumMargins({kPlotPadding, 2 * kPlotPadding, 4 * kPlotPadding, 0});
    state_->clear();
}

Plot::~Plot() = default;

QWidget* Plot::widget() const {
    return state_->plot;
}

void Plot::show(const PlotScene& scene) {
    QCustomPlot* plot = state_->plot;
    state_->clear();
    plot->setBackground(theme().background);
    state_->setAxis(*plot->xAxis, scene.x);
    state_->setAxis(*plot->yAxis, scene.y);
    plot->xAxis->setVisible(scene.message.isEmpty());
    plot->yAxis->setVisible(scene.message.isEmpty());
    if (!scene.message.isEmpty()) {
        const QPointF middle(plot->xAxis->range().center(), plot->yAxis->range().center());
        state_->addLabel({middle, scene.message, Qt::AlignCenter})->setColor(theme().mutedText);
    }
    state_->addBars(scene.bars);
    if (scene.cells) {
        state_->addCells(*scene.cells);
    }
    for (const PlotRule& rule : scene.rules) {
        state_->addRule(rule);
    }
    for (const PlotLabel& label : scene.labels) {
        state_->addLabel(label);
    }
    state_->addPoints(scene.points);
    plot->replot(QCustomPlot::rpQueuedRefresh);
}

void Plot::highlight(const std::optional<QRectF>& area) {
    QCPItemRect& shade = *state_->highlight;
    if (!area && !shade.visible()) {
        return;
    }
    shade.setVisible(area.has_value());
    if (area) {
        shade.topLeft->setCoords(area->topLeft());
        shade.bottomRight->setCoords(area->bottomRight());
    }
    shade.layer()->replot();
}

QRect Plot::area() const {
    return state_->plot->axisRect()->rect();
}

QPointF Plot::coordinatesOf(QPointF pixel) const {
    return {state_->plot->xAxis->pixelToCoord(pixel.x()),
            state_->plot->yAxis->pixelToCoord(pixel.y())};
}

QPointF Plot::pixelOf(QPointF coordinates) const {
    return {state_->plot->xAxis->coordToPixel(coordinates.x()),
            state_->plot->yAxis->coordToPixel(coordinates.y())};
}

std::optional<std::size_t> Plot::legendEntryAt(QPoint pixel) const {
    for (std::size_t index = 0; index < state_->legendEntries.size(); ++index) {
        if (state_->legendEntries[index]->outerRect().contains(pixel)) {
            return index;
        }
    }
    return std::nullopt;
}

} // namespace perfscope
