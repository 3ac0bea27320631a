// What the pages share, and those that are a single table.
#include "ui/views/dispatch/dispatch_pages.h"

#include "ui/views/common/result_view.h"

#include <QEvent>
#include <QSplitter>

namespace perfscope {

namespace {

class PaletteWatcher : public QObject {
public:
    PaletteWatcher(QWidget& widget, std::function<void()> react)
        : QObject(&widget), react_(std::move(react)) {
        widget.installEventFilter(this);
    }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::PaletteChange) {
            react_();
        }
        return false;
    }

private:
    std::function<void()> react_;
};

} // namespace

void onRowPicked(ResultView& view, const std::function<void(std::size_t row)>& choose) {
    QObject::connect(&view, &ResultView::rowActivated, &view, choose);
    QObject::connect(&view, &ResultView::clicked, &view, [&view, choose] {
        if (const std::optional<std::size_t> row = view.currentRow()) {
            choose(*row);
        }
    });
}

void showWhenUpdated(SessionModel& model, QWidget& page, const std::function<void()>& show) {
    QObject::connect(&model, &SessionModel::updated, &page, show);
    new PaletteWatcher(page, show);
    show();
}

QWidget* splitPage(Qt::Orientation orientation,
                   const std::vector<std::pair<QWidget*, int>>& parts) {
    constexpr int kLargerThanAnyScreen = 10'000;
    auto* splitter = new QSplitter(orientation);
    QList<int> sizes;
    for (const auto& [widget, share] : parts) {
        splitter->addWidget(widget);
        sizes.push_back(share * kLargerThanAnyScreen);
    }
    splitter->setSizes(sizes);
    return splitter;
}

QWidget* makeWorstPage(DispatchModel& model) {
    auto* table = new ResultView(model.session(), "Worst dispatches");
    showWhenUpdated(model, *table, [&model, table] {
        table->setTable(model.report().worst, "No time was stolen in the selection.");
    });
    const auto jump = [&model](std::size_t row) {
        const SingleDispatch& dispatch = model.report().summary.worst[row];
        model.session().reveal(chooseDispatch(model.session(), dispatch.cpu, dispatch.position));
    };
    QObject::connect(table, &ResultView::rowChosen, table, jump);
    QObject::connect(table, &ResultView::rowActivated, table, jump);
    return table;
}

QWidget* makeVcpuPage(DispatchModel& model) {
    auto* table = new ResultView(model.session(), "Steal by vCPU");
    showWhenUpdated(model, *table,
                    [&model, table] { table->setTable(model.report().cpus, kNoDispatches); });
    onRowPicked(*table, [&model](std::size_t row) {
        const CpuNumber cpu = model.report().summary.cpus[row].cpu;
        filterDispatches(model.session(), "cpu == " + std::to_string(cpu));
        revealVcpu(model.session(), cpu);
    });
    return table;
}

} // namespace perfscope
