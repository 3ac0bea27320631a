// The Dispatch tab: who lost time to the hypervisor, when, why, and which task paid.
#include "core/query/dispatch/dispatch_summary.h"
#include "ui/models/query_model.h"
#include "ui/views/common/menu_command.h"
#include "ui/views/common/tab_type.h"
#include "ui/views/common/widgets.h"
#include "ui/views/dispatch/dispatch_pages.h"

#include <QBoxLayout>
#include <QHBoxLayout>
#include <QPalette>
#include <QStackedWidget>
#include <QTabBar>

namespace perfscope {

namespace {

struct DispatchPage {
    const char* title;
    QWidget* (*make)(Session& session);
};

constexpr std::array<DispatchPage, 7> kDispatchPages{{
    {"Steal", makeStealPage},
    {"Why stopped", [](Session& session) { return makeReasonPage(session, ReasonKind::Preempt); }},
    {"Why resumed", [](Session& session) { return makeReasonPage(session, ReasonKind::Dispatch); }},
    {"Reason matrix", makeMatrixPage},
    {"Intervals", makeIntervalPage},
    {"Worst dispatches", makeWorstPage},
    {"vCPUs", makeVcpuPage},
}};

class DispatchTab : public QWidget {
public:
    DispatchTab(Session& session, QWidget* parent)
        : QWidget(parent),
          model_(session, kDispatchChanges, summarizeDispatches),
          finding_(new ElidedLabel(this)),
          caveat_(new ElidedLabel(this)),
          stack_(new QStackedWidget(this)),
          failure_(new EmptyState(stack_)) {
        constexpr int kMargin = 6;
        auto* bar = new QTabBar(this);
        bar->setAccessibleName("Dispatch pages");
        bar->setObjectName("Dispatch pages");
        bar->setDrawBase(false);
        for (const DispatchPage& page : kDispatchPages) {
            bar->addTab(page.title);
        }
        finding_->setObjectName("finding");
        finding_->setContentsMargins(kMargin, kMargin / 2, kMargin, kMargin / 2);
        caveat_->setObjectName("caveat");
        caveat_->setForegroundRole(QPalette::PlaceholderText);

        auto* top = new QHBoxLayout;
        top->setSpacing(2 * kMargin);
        top->addWidget(bar);
        top->addWidget(caveat_, 1);
        QVBoxLayout* layout = tightColumn(this);
        layout->addWidget(finding_);
        layout->addLayout(top);
        layout->addWidget(stack_, 1);

        connect(bar, &QTabBar::currentChanged, this, [this](int page) { showPage(page); });
        connect(&model_, &SessionModel::updated, this, [this] {
            failure_->setMessage(model_.error());
            finding_->setText(toQString(model_.result().finding));
            caveat_->setText(toQString(model_.result().caveat));
            scrollToVictim();
        });
        failure_->setMessage("Adding up the dispatch entries…");
        showPage(0);
        activateWhileShown(model_, *this);
    }

private:
    /// Only at the first result, so that the timeline shows the vCPU that the finding names.
    void scrollToVictim() {
        const std::optional<CpuNumber> victim = model_.result().victim;
        if (!std::exchange(hasScrolled_, true) && victim) {
            model_.session().reveal({.range = {kNoTime, kNoTime}, .cpu = victim});
        }
    }

    void showPage(int number) {
        QWidget*& page = pages_[number];
        if (page == nullptr) {
            page = kDispatchPages[number].make(model_.session());
            stack_->addWidget(page);
        }
        stack_->setCurrentWidget(page);
        failure_->raise();
    }

    QueryModel<DispatchSummary> model_;
    ElidedLabel* finding_;
    ElidedLabel* caveat_;
    QStackedWidget* stack_;
    EmptyState* failure_;
    bool hasScrolled_ = false;
    /// Each is made when it is first shown.
    std::array<QWidget*, kDispatchPages.size()> pages_{};
};

const Registration<TabType> kDispatchTab{{
    .rank = 70,
    .name = "dispatch",
    .title = "Dispatch",
    .isAvailable = [](const Trace& trace) { return timedDispatchLog(trace) != nullptr; },
    .recordHint = "perf record -a -e sched:sched_switch,vpa_dtl/dtl_all/ -c 10000000, on a "
                  "shared-processor POWER partition",
    .needs = NameDepth::Symbols,
    .opensFirst = [](const Trace&) { return true; },
    .create = createTab<DispatchTab>,
}};

const Registration<ShortcutHelp> kDispatchShortcuts{{
    .rank = 70,
    .view = "Dispatch",
    .entries = {{"Click or Enter on a row, bar or matrix cell", "Filter to it"},
                {"Click the heat map, or a worst dispatch", "Show it in the timeline"},
                {"Drag in a histogram", "Filter to those lengths"}},
}};

} // namespace

} // namespace perfscope
