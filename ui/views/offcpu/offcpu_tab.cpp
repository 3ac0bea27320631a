#include "ui/views/offcpu/offcpu_tab.h"

#include "core/decoders/offcpu/offcpu_samples.h"
#include "core/query/describe.h"
#include "ui/models/offcpu/wait_navigation.h"
#include "ui/views/charts/histogram_chart.h"
#include "ui/views/common/menu_command.h"
#include "ui/views/common/result_view.h"
#include "ui/views/common/tab_type.h"
#include "ui/views/common/widgets.h"
#include "ui/views/offcpu/state_colors.h"

#include <QAction>
#include <QBoxLayout>
#include <QEvent>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>

namespace perfscope {
namespace {

bool hasBlockingStacks(const Trace& trace) {
    const Field* field = trace.fields.find(kOffCpuField);
    return field != nullptr && trace.events[field->events.front()].carries(SampleBit::Callchain);
}

const Registration<TabType> offCpuTab({
    .rank = 50,
    .name = "offcpu",
    .title = "Off-CPU",
    .isAvailable = hasWaits,
    .recordHint =
        "perf record -g --switch-events -e cpu-clock,sched:sched_switch,sched:sched_waking",
    .create = createTab<OffCpuTab>,
});

const Registration<MenuCommand> followWakerCommand({
    .rank = 450,
    .menu = Menu::View,
    .text = "Go to the &Waker",
    .shortcut = kFollowWakerShortcut,
    .run = [](Session& session, QWidget* /*window*/) { followWaker(session); },
});

const Registration<ShortcutHelp> offCpuHelp({
    .rank = 50,
    .view = "Off-CPU",
    .entries = {{"Click a wait", "Show its length, blocking stack and waker"},
                {"Enter on a stack or a wait", "Show the wait in the timeline"},
                {"Enter on a thread", "Filter to the thread"},
                {"Drag in the histogram", "List the waits of those lengths"}},
});

} // namespace

OffCpuTab::OffCpuTab(Session& session, QWidget* parent)
    : QWidget(parent),
      session_(session),
      model_(session),
      pageBar_(new QTabBar(this)),
      pages_(new QStackedWidget(this)),
      stacks_(addPage("By stack", "Waits by stack")),
      threads_(addPage("By thread", "Waits by thread")),
      longest_(addPage("Longest", "Longest waits")),
      wakers_(addPage("Wakers", "Chain of wakers")),
      histogram_(new HistogramChart("Length of wait", Unit::Nanoseconds, "Waits", this)),
      headline_(new ElidedLabel(this)),
      caveat_(new ElidedLabel(this)),
      allLengths_(new QPushButton("List all lengths", this)) {
    layOut();
    connectTables();
    connect(pageBar_, &QTabBar::currentChanged, this,
            [this](int page) { showPage(static_cast<Page>(page)); });
    connect(histogram_, &HistogramChart::rangeSelected, this, [this](ValueRange lengths) {
        model_.setListedLengths(lengths);
        showPage(Longest);
    });
    connect(allLengths_, &QPushButton::clicked, this,
            [this] { model_.setListedLengths(std::nullopt); });
    connect(&model_, &SessionModel::updated, this, &OffCpuTab::showReport);
    session.onChange(Change::Moment | Change::Names, this, [this] { showChain(); });

    const auto* schedule = session.trace().extension<Schedule>();
    pageBar_->setTabVisible(Longest, schedule != nullptr);
    pageBar_->setTabVisible(Wakers, schedule != nullptr && schedule->sources.wakeups);
    showPage(hasBlockingStacks(session.trace()) ? Stacks : Threads);
    showChain();
    activateWhileShown(model_, *this);
}

ResultView* OffCpuTab::addPage(const QString& title, const QString& name) {
    auto* view = new ResultView(session_, name, pages_);
    pageBar_->addTab(title);
    pages_->addWidget(view);
    return view;
}

void OffCpuTab::layOut() {
    constexpr int kMargin = 6;
    constexpr int kTableStretch = 2;
    constexpr int kStartingUnit = 1'000;
    pageBar_->setAccessibleName("Off-CPU tables");
    pageBar_->setDrawBase(false);
    pageBar_->setUsesScrollButtons(false);
    headline_->setObjectName("headline");
    caveat_->setObjectName("caveat");
    caveat_->setForegroundRole(QPalette::PlaceholderText);
    caveat_->setContentsMargins(kMargin, 2, kMargin, 2);
    allLengths_->hide();
    histogram_->setEmptyText("No single waits in the selection.");

    auto* top = new QHBoxLayout;
    top->setSpacing(2 * kMargin);
    top->addWidget(pageBar_);
    top->addWidget(headline_, 1);
    top->addWidget(allLengths_);
    splitter_ = new QSplitter(Qt::Vertical, this);
    splitter_->addWidget(pages_);
    splitter_->addWidget(histogram_);
    splitter_->setSizes({kTableStretch * kStartingUnit, kStartingUnit});
    failure_ = new EmptyState(pages_);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 2, 0, 0);
    layout->setSpacing(0);
    layout->addLayout(top);
    layout->addWidget(splitter_, 1);
    layout->addWidget(caveat_);
}

void OffCpuTab::connectTables() {
    connect(stacks_, &ResultView::rowChosen, this,
            [this](std::size_t row) { choosePlace(row, false); });
    connect(stacks_, &ResultView::rowActivated, this,
            [this](std::size_t row) { choosePlace(row, true); });
    connect(threads_, &ResultView::rowActivated, this, &OffCpuTab::filterToThread);
    connect(threads_, &ResultView::rowChosen, this, [this](std::size_t row) {
        const Moment place{.range = session_.selection().range.value_or(session_.trace().span),
                           .thread = model_.report().threads[row]};
        session_.reveal(place);
    });
    connect(longest_, &ResultView::rowChosen, this, [this](std::size_t row) {
        revealWait(session_, model_.report().lengths.longest[row].wait);
    });
    connect(wakers_, &ResultView::rowChosen, this,
            [this](std::size_t row) { revealWait(session_, Wait(chain_[row].wait)); });

    auto* flame = new QAction("Show Off-CPU Time as a Flame Graph", stacks_);
    stacks_->addAction(flame);
    connect(flame, &QAction::triggered, this, [this] {
        Selection selection = session_.selection();
        selection.weight = "offcpu";
        session_.setSelection(selection);
        session_.showTab("flame");
    });
}

void OffCpuTab::showPage(Page page) {
    pageBar_->setCurrentIndex(page);
    pages_->setCurrentIndex(page);
    // The table of thread states needs the whole width.
    const auto* schedule = session_.trace().extension<Schedule>();
    histogram_->setVisible(schedule != nullptr &&
                           (page != Threads || !schedule->sources.hasSwitches()));
}

void OffCpuTab::resizeEvent(QResizeEvent* event) {
    // In a narrower tab, the histogram beside the tables would cut their stacks short.
    constexpr int kWidthForBoth = 1'400;
    splitter_->setOrientation(width() >= kWidthForBoth ? Qt::Horizontal : Qt::Vertical);
    QWidget::resizeEvent(event);
}

void OffCpuTab::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        showHistogram();
    }
    QWidget::changeEvent(event);
}

void OffCpuTab::showReport() {
    const OffCpuReport& report = model_.report();
    failure_->setMessage(model_.error());
    headline_->setText(toQString(report.headline));
    caveat_->setText(toQString(report.caveat).trimmed());
    caveat_->setVisible(!report.caveat.empty());
    const QString nothing = session_.trace().span.duration() == 0 && !session_.selection().range &&
                                    session_.selection().filter.empty()
                                ? "No thread ran or switched while perf was recording, so the "
                                  "trace does not even say how long that was."
                                : "No waits in the selection.";
    stacks_->setTable(report.placeTable, nothing);
    threads_->setTable(report.threadTable, nothing);
    longest_->setTable(report.longestTable, nothing);
    allLengths_->setVisible(model_.listedLengths().has_value());
    showHistogram();
}

void OffCpuTab::showHistogram() {
    std::vector<ChartSeries> series;
    for (std::size_t index = 0; index < kThreadStateCount; ++index) {
        const auto state = static_cast<ThreadState>(index);
        series.push_back({toQString(stateName(state)), colorOfState(state)});
    }
    const WaitLengths& lengths = model_.report().lengths;
    histogram_->setData(lengths.histogram, lengths.summary, std::move(series));
    histogram_->setSelectedRange(model_.listedLengths());
}

/// The chain stays while the user moves along it.
void OffCpuTab::showChain() {
    const std::optional<Wait> wait = currentWait(session_);
    const auto link = std::ranges::find_if(
        chain_, [&](const ClippedWait& entry) { return wait && entry.wait.isSameAs(*wait); });
    std::size_t row = link - chain_.begin();
    if (link == chain_.end()) {
        chain_.clear();
        row = 0;
        for (const Wait& next :
             wait ? chainOfWakers(session_.trace(), *wait) : std::vector<Wait>()) {
            chain_.push_back({next, next.range.duration()});
        }
    }
    wakers_->setTable(waitTable(session_.profile(), chain_),
                      "Click a wait, in the timeline or among the longest, to see who ended it "
                      "and what that thread had waited for.");
    wakers_->setCurrentRow(wait ? std::optional(row) : std::nullopt);
}

void OffCpuTab::choosePlace(std::size_t row, bool reveals) {
    const WaitPlace& place = model_.report().places[row];
    const std::optional<Wait> wait =
        place.sum.count > 0 ? waitAt(session_.trace(), place.sum.longestThread, place.sum.longestAt)
                            : std::nullopt;
    if (!wait) {
        session_.inspect({describeStack(session_.profile(), place.stack)});
    } else if (reveals) {
        revealWait(session_, *wait);
    } else {
        chooseWait(session_, *wait);
    }
}

void OffCpuTab::filterToThread(std::size_t row) {
    const Thread& thread = session_.trace().tasks.threads[model_.report().threads[row]];
    session_.addFilter("tid == " + std::to_string(thread.tid));
}

} // namespace perfscope
