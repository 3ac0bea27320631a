#include "ui/views/dispatch/dispatch_pages.h"

#include "core/decoders/dtl/dispatch_log.h"
#include "core/query/dispatch/dispatch_tables.h"
#include "ui/models/navigation.h"
#include "ui/views/calls/call_controls.h"
#include "ui/views/charts/bar_chart.h"
#include "ui/views/charts/histogram_chart.h"
#include "ui/views/common/named_view.h"
#include "ui/views/common/theme.h"
#include "ui/views/common/widgets.h"
#include "ui/views/dispatch/steal_map.h"

#include <QAbstractItemView>
#include <QComboBox>

#include <fmt/format.h>

namespace perfscope {
namespace {

constexpr const char* kNoDispatches = "No dispatch entries in the selection.";

void followLink(Session& session, const RowLink& link) {
    session.narrow(link.filter, link.event);
    if (link.moment && link.moment->range.duration() == 0) {
        session.reveal(*link.moment);
    }
}

/// Calls `pick` with the link of a row at a click or Enter. The arrow keys only move.
void onRowPicked(ResultView& view, const std::function<void(RowLink)>& pick) {
    const auto pickCurrent = [&view, pick] {
        if (const std::optional<std::size_t> row = view.currentRow()) {
            pick(view.linkOf(*row));
        }
    };
    QObject::connect(&view, &ResultView::rowActivated, &view, pickCurrent);
    QObject::connect(&view, &ResultView::clicked, &view, pickCurrent);
}

/// A table whose rows filter.
NamedView* filteringView(Session& session, const QString& title, const char* name) {
    auto* view = new NamedView(session, title, name, kNoDispatches, kDispatchChanges);
    onRowPicked(*view, [&session](const RowLink& link) { followLink(session, link); });
    return view;
}

BarChart* chartOfReasons(Session& session, NamedView& view, const char* title, Unit unit) {
    auto* chart = new BarChart(title, unit);
    chart->setObjectName(title);
    chart->setEmptyText(kNoDispatches);
    const auto show = [&view, chart, title] {
        const ResultTable& table = view.table();
        std::vector<Bar> bars;
        for (std::size_t position = 0; position < table.size(); ++position) {
            const RowIndex row = table.rowAt(position);
            const ResultColumn& reason = table.columns.front();
            bars.push_back({toQString(reason.displayAt(row)),
                            table.column(title).valueAt(row).value_or(0),
                            {toQString(table.columns.back().displayAt(row))},
                            theme().of(reason.swatch(row))});
        }
        chart->setData(std::move(bars));
    };
    QObject::connect(&view, &NamedView::tableShown, chart, show);
    onPaletteChange(*chart, show);
    QObject::connect(chart, &BarChart::barClicked, chart,
                     [&session, &view](std::size_t row) { followLink(session, view.linkOf(row)); });
    return chart;
}

} // namespace

QWidget* makeStealPage(Session& session) {
    return splitBetween(Qt::Horizontal,
                        {{makeStealMap(session), 3},
                         {filteringView(session, "Steal by task", "steal-by-task"), 2}});
}

QWidget* makeVcpuPage(Session& session) {
    return filteringView(session, "Steal by vCPU", "steal-by-vcpu");
}

QWidget* makeWorstPage(Session& session) {
    auto* view = new NamedView(session, "Worst dispatches", "worst-dispatches",
                               "No time was stolen in the selection.", kDispatchChanges);
    for (const auto signal : {&ResultView::rowChosen, &ResultView::rowActivated}) {
        QObject::connect(view, signal, view, [&session, view](std::size_t row) {
            revealPlace(session, view->linkOf(row));
        });
    }
    return view;
}

QWidget* makeReasonPage(Session& session, ReasonKind kind) {
    const bool isPreempt = kind == ReasonKind::Preempt;
    NamedView* view = filteringView(session, isPreempt ? "Preempt reasons" : "Dispatch reasons",
                                    "steal-by-reason");
    view->setSubject(isPreempt ? "preempt" : "dispatch");
    QWidget* charts = splitBetween(
        Qt::Horizontal, {{chartOfReasons(session, *view, "Entries", Unit::Count), 1},
                         {chartOfReasons(session, *view, "Steal", Unit::Nanoseconds), 1}});
    return splitBetween(Qt::Vertical, {{view, 1}, {charts, 1}});
}

QWidget* makeMatrixPage(Session& session) {
    auto* measures = new QComboBox;
    measures->setAccessibleName("What the matrix shows");
    measures->addItems({"Entries", "Steal", "Waiting"});
    auto* view =
        new NamedView(session, "Reason matrix", "reason-matrix", kNoDispatches, kDispatchChanges);
    view->setSelectionBehavior(QAbstractItemView::SelectItems);
    QObject::connect(measures, &QComboBox::currentIndexChanged, view, [view](int measure) {
        view->setSubject(std::string(kMatrixMeasures[measure]));
    });
    onRowPicked(*view, [&session, view](RowLink link) {
        if (const int column = view->currentIndex().column(); column > 0) {
            link.filter += fmt::format(" && {} == {}", reasonField(ReasonKind::Dispatch),
                                       quoteForFilter(view->table().columns[column].title));
        }
        followLink(session, link);
    });

    QHBoxLayout* top = controlRow();
    top->addWidget(measures);
    top->addWidget(plainLabel("by preempt reason (rows) and dispatch reason (columns)"), 1);
    auto* page = new QWidget;
    QVBoxLayout* layout = tightColumn(page);
    layout->addLayout(top);
    layout->addWidget(view);
    return page;
}

QWidget* makeIntervalPage(Session& session) {
    auto* view = new ResultView(session, "Intervals");
    view->setCommand(
        [] { return TableCommand::plain({"report", "--show", "dispatch-intervals"}); });
    view->setToolTip("Click a row to filter to the entries from its p99 up");
    onRowPicked(*view, [&session](const RowLink& link) { followLink(session, link); });
    auto* model =
        new QueryModel<std::vector<Distribution>>(session, kDispatchChanges, intervalLengths, view);
    QObject::connect(model, &SessionModel::updated, view, [&session, model, view] {
        view->setTable(intervalTable(session.trace(), model->result()),
                       model->errorOr(kNoDispatches));
    });

    std::vector<std::pair<QWidget*, int>> charts;
    for (const DispatchInterval& interval : kDispatchIntervals) {
        auto* chart = new HistogramChart(toQString(interval.title), Unit::Nanoseconds, "Entries");
        chart->setObjectName(toQString(interval.title));
        chart->setEmptyText(kNoDispatches);
        QObject::connect(model, &SessionModel::updated, chart,
                         [model, chart, index = charts.size()] {
                             const Distribution lengths =
                                 model->result().empty() ? Distribution() : model->result()[index];
                             chart->setData(lengths.histogram, lengths.summary);
                         });
        QObject::connect(chart, &HistogramChart::rangeSelected, chart,
                         [&session, &interval](ValueRange lengths) {
                             session.narrow(rangeFilter(interval.durationField, lengths),
                                            session.trace().decoded.dispatches->event);
                         });
        charts.emplace_back(chart, 1);
    }
    QWidget* page =
        splitBetween(Qt::Vertical, {{splitBetween(Qt::Horizontal, charts), 2}, {view, 1}});
    activateWhileShown(*model, *page);
    return page;
}

} // namespace perfscope
