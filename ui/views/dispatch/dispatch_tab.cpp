// The Dispatch tab: who lost time to the hypervisor, when, why, and which task paid.
#include "ui/views/common/menu_command.h"
#include "ui/views/common/tab_type.h"
#include "ui/views/common/widgets.h"
#include "ui/views/dispatch/dispatch_pages.h"

#include <QBoxLayout>
#include <QStackedWidget>
#include <QTabBar>

namespace perfscope {

namespace {

struct DispatchPage {
    const char* title;
    QWidget* (*make)(DispatchModel& model);
};

constexpr std::array<DispatchPage, 7> kDispatchPages{{
    {"Steal", makeStealPage},
    {"Why stopped",
     [](DispatchModel& model) { return makeReasonPage(model, ReasonKind::Preempt); }},
    {"Why resumed",
     [](DispatchModel& model) { return makeReasonPage(model, ReasonKind::Dispatch); }},
    {"Reason matrix", makeMatrixPage},
    {"Intervals", [](DispatchModel& model) { return makeIntervalPage(model.session()); }},
    {"Worst dispatches", makeWorstPage},
    {"vCPUs", makeVcpuPage},
}};

class DispatchTab : public QWidget {
public:
    DispatchTab(Session& session, QWidget* parent)
        : QWidget(parent),
          model_(session),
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
        auto* layout = new QVBoxLayout(this);
        layout->setContentsMargins({});
        layout->setSpacing(0);
        layout->addWidget(finding_);
        layout->addLayout(top);
        layout->addWidget(stack_, 1);

        connect(bar, &QTabBar::currentChanged, this, [this](int page) { showPage(page); });
        connect(&model_, &SessionModel::updated, this, [this] {
            failure_->setMessage(model_.error());
            finding_->setText(toQString(model_.report().finding));
            caveat_->setText(toQString(model_.report().caveat));
            scrollToVictim();
        });
        failure_->setMessage("Adding up the dispatch entries…");
        showPage(0);
        activateWhileShown(model_, *this);
    }

    /// The pages refer to the model, which would otherwise go first.
    ~DispatchTab() override { delete stack_; }

private:
    /// Only at the first result, so that the timeline shows the vCPU that the finding names.
    void scrollToVictim() {
        const std::vector<VcpuTotals>& cpus = model_.report().summary.cpus;
        if (!std::exchange(hasScrolled_, true) && !cpus.empty()) {
            revealVcpu(model_.session(), cpus.front().cpu);
        }
    }

    void showPage(int number) {
        QWidget*& page = pages_[number];
        if (page == nullptr) {
            page = kDispatchPages[number].make(model_);
            stack_->addWidget(page);
        }
        stack_->setCurrentWidget(page);
        failure_->raise();
    }

    DispatchModel model_;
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
    .opensFirst = true,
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
