#include "ui/views/memory/memory_charts.h"

#include "core/query/memory/memory_selection.h"
#include "ui/views/charts/histogram_chart.h"
#include "ui/views/common/theme.h"
#include "ui/views/common/widgets.h"
#include "ui/views/memory/access_heat_map.h"
#include "ui/views/memory/memory_pages.h"

#include <QEvent>
#include <QTabBar>
#include <QVBoxLayout>

#include <algorithm>

namespace perfscope {
MemoryCharts::MemoryCharts(Session& session, QWidget* parent)
    : QWidget(parent),
      session_(session),
      distribution_(session, kSampleChanges, latencyDistribution),
      layout_(new QVBoxLayout(this)),
      switcher_(new QTabBar),
      summary_(new ElidedLabel) {
    layout_->setContentsMargins({});
    layout_->setSpacing(1);
    switcher_->setObjectName("memoryChartSwitcher");
    switcher_->setAccessibleName(tr("Memory charts"));
    switcher_->setExpanding(false);
    switcher_->setDocumentMode(true);
    layout_->addWidget(switcher_);

    const MemoryFacts& facts = memoryTableOf(session.trace()).facts;
    if (facts.hasLatency()) {
        addHistogram();
    }
    if (facts.hasLatency() && session.trace().hasTime) {
        addChart(new AccessHeatMap(session, AccessHeatMap::Kind::Latency), "latencyMap",
                 tr("Latency over time"));
    }
    if (facts.hasAddress && session.trace().hasTime) {
        addChart(new AccessHeatMap(session, AccessHeatMap::Kind::Address), "addressMap",
                 tr("Addresses over time"));
    }
    summary_->setObjectName("memorySummary");
    summary_->setContentsMargins(fontMetrics().averageCharWidth(), 0, 0, 0);
    layout_->addWidget(summary_);
    connect(switcher_, &QTabBar::currentChanged, this, &MemoryCharts::arrange);
    connect(&distribution_, &SessionModel::updated, this, &MemoryCharts::showDistribution);
    activateWhileShown(distribution_, *this);
    arrange();
}

// Being resized is what hides charts, so those that are shown must not hold the size up.
QSize MemoryCharts::minimumSizeHint() const {
    return QSize(16, 9) * fontMetrics().height();
}

bool MemoryCharts::event(QEvent* event) {
    if (event->type() == QEvent::Resize) {
        arrange();
    } else if (event->type() == QEvent::PaletteChange && !distribution_.isPending()) {
        showDistribution();
    }
    return QWidget::event(event);
}

void MemoryCharts::addChart(QWidget* chart, const QString& name, const QString& title) {
    chart->setObjectName(name);
    chart->setAccessibleName(title);
    charts_.push_back(chart);
    layout_->addWidget(chart, 1);
    switcher_->addTab(title);
}

void MemoryCharts::addHistogram() {
    histogram_ = new HistogramChart(tr("Latency"), Unit::Cycles, tr("Samples"));
    histogram_->setEmptyText({" "});
    addChart(histogram_, "latencyHistogram", tr("Latency histogram"));
    connect(histogram_, &HistogramChart::rangeSelected, this, [this](ValueRange range) {
        narrowToAccesses(session_, rangeFilter("mem.latency", range), false);
    });
    connect(histogram_, &HistogramChart::seriesClicked, this, [this](std::size_t level) {
        narrowToAccesses(session_, levelFilter(static_cast<MemoryLevel>(level)), false);
    });
}

void MemoryCharts::showDistribution() {
    const LatencyDistribution& distribution = distribution_.result();
    const Summary& latency = distribution.summary;
    QString text =
        toQString(formatCount(distribution.accesses, "sampled access", "sampled accesses"));
    if (memorySelection(session_.trace(), session_.selection()) != session_.selection()) {
        text += tr(" of other events");
    }
    if (latency.count > 0) {
        text += tr(", %1 with a latency: mean %2, longest %3")
                    .arg(quantityLabel(latency.count, Unit::Count),
                         quantityLabel(latency.mean(), Unit::Cycles),
                         quantityLabel(latency.max, Unit::Cycles));
    }
    summary_->setText(text);
    if (histogram_ == nullptr) {
        return;
    }
    std::vector<ChartSeries> series;
    if (memoryTableOf(session_.trace()).facts.hasSource) {
        for (std::size_t index = 0; index < kMemoryLevelCount; ++index) {
            const auto level = static_cast<MemoryLevel>(index);
            series.push_back({toQString(memoryLevelName(level)), theme().of(tintOfLevel(level))});
        }
    }
    histogram_->setData(distribution.histogram, latency, std::move(series));
    histogram_->setEmptyText(distribution_.errorOr(tr("No selected sample has a latency")));
}

void MemoryCharts::arrange() {
    constexpr int kLinesForAChart = 9;
    const bool showsAll =
        height() >= std::ssize(charts_) * kLinesForAChart * fontMetrics().height();
    switcher_->setVisible(!showsAll && charts_.size() > 1);
    for (int index = 0; index < std::ssize(charts_); ++index) {
        charts_[index]->setVisible(showsAll || index == switcher_->currentIndex());
    }
}

} // namespace perfscope
