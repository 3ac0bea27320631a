// The Dispatch tab's page on the lengths of the three intervals of an absence.
#include "ui/views/charts/histogram_chart.h"
#include "ui/views/common/result_view.h"
#include "ui/views/common/widgets.h"
#include "ui/views/dispatch/dispatch_pages.h"

#include <fmt/format.h>

namespace perfscope {

namespace {

void filterToLengths(Session& session, const DispatchInterval& interval, ValueRange lengths) {
    filterDispatches(session, fmt::format("{0} >= {1} && {0} <= {2}", interval.durationField,
                                          lengths.low, lengths.high));
}

} // namespace

QWidget* makeIntervalPage(Session& session) {
    auto* table = new ResultView(session, "Intervals");
    auto* model = new IntervalsModel(session);
    showWhenUpdated(*model, *table, [model, table] {
        std::vector<Summary> summaries;
        for (const IntervalDistribution& distribution : model->distributions()) {
            summaries.push_back(distribution.summary);
        }
        table->setTable(intervalTable(summaries), kNoDispatches);
    });
    table->setToolTip("Click a row to filter to the entries from its p99 up");
    onRowPicked(*table, [&session, model](std::size_t row) {
        const Summary& summary = model->distributions()[row].summary;
        filterToLengths(session, kDispatchIntervals[row], {summary.p99, summary.max});
    });

    std::vector<std::pair<QWidget*, int>> charts;
    for (std::size_t index = 0; index < kDispatchIntervals.size(); ++index) {
        const QString title = toQString(kDispatchIntervals[index].title);
        auto* chart = new HistogramChart(title, Unit::Nanoseconds, "Entries");
        chart->setObjectName(title);
        chart->setEmptyText(kNoDispatches);
        showWhenUpdated(*model, *chart, [model, chart, index] {
            const IntervalDistribution& distribution = model->distributions()[index];
            chart->setData(distribution.histogram, distribution.summary);
        });
        QObject::connect(chart, &HistogramChart::rangeSelected, chart,
                         [&session, index](ValueRange lengths) {
                             filterToLengths(session, kDispatchIntervals[index], lengths);
                         });
        charts.emplace_back(chart, 1);
    }
    QWidget* page = splitPage(Qt::Vertical, {{splitPage(Qt::Horizontal, charts), 2}, {table, 1}});
    model->setParent(page);
    activateWhileShown(*model, *page);
    return page;
}

} // namespace perfscope
