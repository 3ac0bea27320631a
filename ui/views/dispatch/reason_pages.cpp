// The Dispatch tab's pages on why vCPUs stopped and resumed.
#include "ui/views/charts/bar_chart.h"
#include "ui/views/common/result_view.h"
#include "ui/views/common/theme.h"
#include "ui/views/common/widgets.h"
#include "ui/views/dispatch/dispatch_pages.h"
#include "ui/views/dispatch/reason_colors.h"

#include <QBoxLayout>
#include <QComboBox>

#include <cmath>

namespace perfscope {

namespace {

std::vector<Bar> reasonBars(ReasonKind kind, std::span<const ReasonTotals> reasons,
                            const DispatchMeasure& measure) {
    std::vector<Bar> bars;
    for (const ReasonTotals& row : reasons) {
        bars.push_back({toQString(reasonName(kind, row.reason)),
                        {row.*measure.amount},
                        {toQString(reasonMeaning(kind, row.reason))},
                        reasonColor(kind, row.reason)});
    }
    return bars;
}

void colorReasons(ResultTable& table, ReasonKind kind, std::span<const ReasonTotals> reasons) {
    for (std::size_t row = 0; row < reasons.size(); ++row) {
        table.rows[row].front().swatch = reasonColor(kind, reasons[row].reason);
    }
}

} // namespace

QWidget* makeReasonPage(DispatchModel& model, ReasonKind kind) {
    const auto filterTo = [&model, kind](std::size_t row) {
        filterDispatches(model.session(),
                         reasonFilter(kind, model.report().summary.byReason(kind)[row].reason));
    };
    auto* table = new ResultView(
        model.session(), kind == ReasonKind::Preempt ? "Preempt reasons" : "Dispatch reasons");
    onRowPicked(*table, filterTo);
    showWhenUpdated(model, *table, [&model, kind, table] {
        const std::vector<ReasonTotals> reasons = model.report().summary.byReason(kind);
        ResultTable rows = reasonTable(kind, reasons);
        colorReasons(rows, kind, reasons);
        table->setTable(std::move(rows), kNoDispatches);
    });

    std::vector<std::pair<QWidget*, int>> charts;
    for (const DispatchMeasure& measure : std::span(kDispatchMeasures).first(2)) {
        auto* chart = new BarChart(measure.title, measure.unit);
        chart->setObjectName(measure.title);
        chart->setEmptyText(kNoDispatches);
        QObject::connect(chart, &BarChart::barClicked, chart, filterTo);
        showWhenUpdated(model, *chart, [&model, kind, chart, &measure] {
            chart->setData(reasonBars(kind, model.report().summary.byReason(kind), measure));
        });
        charts.emplace_back(chart, 1);
    }
    return splitPage(Qt::Vertical, {{table, 1}, {splitPage(Qt::Horizontal, charts), 1}});
}

QWidget* makeMatrixPage(DispatchModel& model) {
    auto* page = new QWidget;
    auto* measures = new QComboBox(page);
    measures->setAccessibleName("What the matrix shows");
    for (const DispatchMeasure& measure : kDispatchMeasures) {
        measures->addItem(measure.title);
    }
    auto* table = new ResultView(model.session(), "Reason matrix", page);
    table->setSelectionBehavior(QAbstractItemView::SelectItems);

    const auto show = [&model, measures, table] {
        const DispatchSummary& summary = model.report().summary;
        ResultTable cells = reasonMatrix(summary, kDispatchMeasures[measures->currentIndex()]);
        colorReasons(cells, ReasonKind::Preempt, summary.byReason(ReasonKind::Preempt));
        table->setTable(std::move(cells), kNoDispatches);
    };
    QObject::connect(measures, &QComboBox::currentIndexChanged, table, show);
    showWhenUpdated(model, *table, show);
    onRowPicked(*table, [&model, table](std::size_t row) {
        const DispatchSummary& summary = model.report().summary;
        std::string filter =
            reasonFilter(ReasonKind::Preempt, summary.byReason(ReasonKind::Preempt)[row].reason);
        if (const int column = table->currentIndex().column(); column > 0) {
            filter +=
                " && " + reasonFilter(ReasonKind::Dispatch,
                                      summary.byReason(ReasonKind::Dispatch)[column - 1].reason);
        }
        filterDispatches(model.session(), filter);
    });

    auto* top = new QHBoxLayout;
    top->setContentsMargins(4, 2, 4, 2);
    top->setSpacing(4);
    top->addWidget(measures);
    top->addWidget(plainLabel("by preempt reason (rows) and dispatch reason (columns)"), 1);
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(top);
    layout->addWidget(table);
    return page;
}

} // namespace perfscope
