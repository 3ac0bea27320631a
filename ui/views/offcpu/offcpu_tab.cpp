#include "ui/views/offcpu/offcpu_tab.h"

#include "core/decoders/offcpu/offcpu_samples.h"
#include "core/query/describe.h"
#include "core/query/spans/span_tables.h"
#include "core/query/waits/wait_description.h"
#include "core/query/waits/wait_tables.h"
#include "core/query/waits/wait_weightings.h"
#include "ui/models/navigation.h"
#include "ui/views/charts/histogram_chart.h"
#include "ui/views/common/menu_command.h"
#include "ui/views/common/named_view.h"
#include "ui/views/common/result_view.h"
#include "ui/views/common/tab_type.h"
#include "ui/views/common/theme.h"
#include "ui/views/common/widgets.h"
#include "ui/views/spans/futex_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QEvent>
#include <QHBoxLayout>
#include <QPalette>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>
#include <QVBoxLayout>

#include <fmt/format.h>

namespace perfscope {
namespace {

constexpr Changes kWaitChanges = Change::Range | Change::Filter | Change::Names;

bool hasBlockingStacks(const Trace& trace) {
    const std::optional<EventId> event = eventOfWaits(trace);
    return event && trace.events[*event].carries(SampleBit::Callchain);
}

QString whyNoWaits(const Trace& trace) {
    if (trace.span.duration() == 0) {
        return "The program only slept or waited while perf was recording. No thread ran, so the "
               "trace does not even say how long that was.";
    }
    return trace.decoded.schedule && trace.decoded.schedule->sources.missesCpus
               ? "Only some CPUs were recorded, so no time is known to have been a wait."
               : "No waits in the selection.";
}

NamedView* viewOfWaits(Session& session, const QString& title, const char* name) {
    return new NamedView(session, title, name, whyNoWaits(session.trace()), kWaitChanges);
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
      summary_(session, kWaitChanges, summarizeWaits),
      lengths_(session, kWaitChanges, waitLengths),
      pageBar_(new QTabBar(this)),
      pages_(new QStackedWidget(this)),
      stacks_(viewOfWaits(session, "Waits by stack", "waits-by-stack")),
      threads_(viewOfWaits(session, "Waits by thread", "waits-by-thread")),
      longest_(viewOfWaits(session, "Longest waits", "longest-waits")),
      wakers_(new ResultView(session, "Chain of wakers")),
      pairs_(new NamedView(session, "Who wakes whom", "who-wakes-whom",
                           "No wake-ups in the selection.", kWaitChanges)),
      runs_(new NamedView(session, "Longest runs", "longest-runs",
                          "No thread ran in the selection.", kWaitChanges)),
      histogram_(new HistogramChart("Length of wait", Unit::Nanoseconds, "Waits", this)),
      headline_(new ElidedLabel(this)),
      caveat_(new ElidedLabel(this)),
      allLengths_(new QPushButton("List all lengths", this)) {
    layOut();
    connectTables();
    connect(pageBar_, &QTabBar::currentChanged, this,
            [this](int page) { showPage(static_cast<Page>(page)); });
    connect(histogram_, &HistogramChart::rangeSelected, this, [this](ValueRange lengths) {
        listLengths(lengths);
        showPage(Longest);
    });
    connect(allLengths_, &QPushButton::clicked, this, [this] { listLengths(std::nullopt); });
    connect(&lengths_, &SessionModel::updated, this, &OffCpuTab::showHistogram);
    onPaletteChange(*this, [this] { showHistogram(); });
    connect(&summary_, &SessionModel::updated, this, [this] {
        headline_->setText(toQString(summary_.result().headline));
        caveat_->setText(toQString(summary_.result().caveat));
        caveat_->setVisible(!summary_.result().caveat.empty());
    });
    session.onChange(Change::Moment | Change::Names, this, [this] { showChain(); });

    const auto* schedule = session.trace().decoded.schedule.get();
    pageBar_->setTabVisible(Longest, schedule != nullptr);
    pageBar_->setTabVisible(Wakers, schedule != nullptr && schedule->sources.wakeups);
    pageBar_->setTabVisible(Pairs, pageBar_->isTabVisible(Wakers));
    pageBar_->setTabVisible(Runs, schedule != nullptr && schedule->sources.hasSwitches());
    pageBar_->setTabVisible(Futexes, hasFutexWaits(session.trace()));
    const bool missesCpus = schedule != nullptr && schedule->sources.missesCpus;
    showPage(hasBlockingStacks(session.trace()) && !missesCpus ? Stacks : Threads);
    showChain();
    activateWhileShown(summary_, *this);
    activateWhileShown(lengths_, *histogram_);
}

void OffCpuTab::layOut() {
    constexpr int kMargin = 6;
    for (const auto& [title, view] : std::initializer_list<std::pair<const char*, ResultView*>>{
             {"By stack", stacks_},
             {"By thread", threads_},
             {"Longest", longest_},
             {"Wakers", wakers_},
             {"Who wakes whom", pairs_},
             {"Runs", runs_},
             {"By futex", makeFutexView(session_)}}) {
        pageBar_->addTab(title);
        pages_->addWidget(view);
    }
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
    splitter_ = splitBetween(Qt::Vertical, {{pages_, 2}, {histogram_, 1}});

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 2, 0, 0);
    layout->setSpacing(0);
    layout->addLayout(top);
    layout->addWidget(splitter_, 1);
    layout->addWidget(caveat_);
}

void OffCpuTab::connectTables() {
    connect(stacks_, &ResultView::rowChosen, this,
            [this](std::size_t row) { choosePlace(session_, stacks_->linkOf(row)); });
    connect(stacks_, &ResultView::rowActivated, this,
            [this](std::size_t row) { revealPlace(session_, stacks_->linkOf(row)); });
    connect(threads_, &ResultView::rowChosen, this,
            [this](std::size_t row) { session_.reveal(*threads_->linkOf(row).moment); });
    connect(threads_, &ResultView::rowActivated, this,
            [this](std::size_t row) { session_.addFilter(threads_->linkOf(row).filter); });
    for (ResultView* view : std::array<ResultView*, 4>{longest_, wakers_, pairs_, runs_}) {
        connect(view, &ResultView::rowChosen, this,
                [this, view](std::size_t row) { revealPlace(session_, view->linkOf(row)); });
    }
    wakers_->setCommand([this] {
        return TableCommand{{"report", "--show", "wakers"}, false, false, false, Selection()}.add(
            "--of", chainStart_ ? subjectOfWait(session_.trace(), *chainStart_) : "");
    });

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
    const auto* schedule = session_.trace().decoded.schedule.get();
    histogram_->setVisible(schedule != nullptr && page < Pairs &&
                           (page != Threads || !schedule->sources.hasSwitches()));
}

void OffCpuTab::resizeEvent(QResizeEvent* event) {
    // In a narrower tab, the histogram beside the tables would cut their stacks short.
    constexpr int kWidthForBoth = 1'400;
    splitter_->setOrientation(width() >= kWidthForBoth ? Qt::Horizontal : Qt::Vertical);
    QWidget::resizeEvent(event);
}

void OffCpuTab::listLengths(std::optional<ValueRange> lengths) {
    listed_ = lengths;
    longest_->setSubject(lengths ? fmt::format("{}ns,{}ns", lengths->low, lengths->high) : "");
    allLengths_->setVisible(lengths.has_value());
    histogram_->setSelectedRange(lengths);
}

void OffCpuTab::showHistogram() {
    std::vector<ChartSeries> series;
    for (std::size_t index = 0; index < kThreadStateCount; ++index) {
        const auto state = static_cast<ThreadState>(index);
        series.push_back({toQString(stateName(state)), theme().of(tintOfState(state))});
    }
    series[indexOf(ThreadState::Unknown)] = {"Blocked or queued", theme().neutral};
    const Distribution& lengths = lengths_.result();
    histogram_->setData(lengths.histogram, lengths.summary,
                        lengths.summary.count > 0 ? std::move(series) : std::vector<ChartSeries>());
    histogram_->setSelectedRange(listed_);
}

/// The chain stays while the user moves along it.
void OffCpuTab::showChain() {
    const std::optional<Wait> wait = currentWait(session_);
    const std::vector<Wait> chain =
        chainStart_ ? chainOfWakers(session_.trace(), *chainStart_) : std::vector<Wait>();
    std::size_t row = std::ranges::find_if(
                          chain, [&](const Wait& link) { return wait && link.isSameAs(*wait); }) -
                      chain.begin();
    if (row == chain.size()) {
        chainStart_ = wait;
        row = 0;
    }
    wakers_->setTable(chainStart_ ? wakersOf(session_.profile(), *chainStart_) : ResultTable(),
                      "Click a wait, in the timeline or among the longest, to see who ended it and "
                      "what that thread had waited for.");
    wakers_->setCurrentRow(wait ? std::optional(row) : std::nullopt);
}

} // namespace perfscope
