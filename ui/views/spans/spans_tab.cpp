// The Spans tab: operations by name, their durations, the slowest, and why they were slow.

#include "core/query/spans/operation.h"
#include "core/query/spans/span_tables.h"
#include "core/query/spans/why_tables.h"
#include "core/query/weighting.h"
#include "core/store/cpu_event.h"
#include "ui/models/navigation.h"
#include "ui/views/common/menu_command.h"
#include "ui/views/common/named_view.h"
#include "ui/views/common/tab_type.h"
#include "ui/views/common/widgets.h"
#include "ui/views/flame/flame_view.h"
#include "ui/views/spans/futex_view.h"
#include "ui/views/spans/span_charts.h"

#include <QHBoxLayout>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

namespace perfscope {
namespace {

/// Wall-clock time, where the trace has it.
std::string weightForSpans(const Trace& trace, const std::string& otherwise) {
    return std::ranges::contains(weightingsFor(trace, {}), "wall", &Weighting::name) ? "wall"
                                                                                     : otherwise;
}

class SpansTab : public QWidget {
public:
    SpansTab(Session& session, QWidget* parent)
        : QWidget(parent),
          session_(session),
          why_(session, kSpanChanges, {}),
          typical_(session.activity()),
          charts_(new SpanCharts(session, this)),
          flame_(new FlameModel(session, this)),
          names_(new NamedView(session, "Spans by name", "spans-by-name",
                               "No spans in the selection.", kSpanChanges)),
          slowest_(new NamedView(session, "Slowest spans", "slowest-spans",
                                 "No spans in the selection.", kSpanChanges)),
          parts_(new ResultView(session, "Where the time went")) {
        layOut();
        connectTables();
        connect(pageBar_, &QTabBar::currentChanged, this, [this](int page) {
            upper_->setCurrentIndex(page);
            beside_->setCurrentIndex(page == WhyPage ? 1 : 0);
        });
        connect(compare_, &QPushButton::clicked, this, [this] { compareWithTypical(); });
        connect(&typical_, &QueryRunner::failed, &session, &Session::reportFailure);
        connect(&why_, &SessionModel::updated, this, [this] { showWhy(); });
        session.onChange(Change::Moment | Change::Filter, this, [this] { followSubject(); });
        followSubject();
        if (!session.selection().within.empty()) {
            pageBar_->setCurrentIndex(WhyPage);
        }
        activateWhileShown(why_, *this);
        setFocusProxy(slowest_);
    }

private:
    enum Page { NamesPage, WhyPage, FutexPage };

    void layOut() {
        constexpr int kSpacing = 12;
        constexpr int kTableShare = 70;
        constexpr int kChartShare = 100 - kTableShare;
        pageBar_->addTab("By name");
        pageBar_->addTab("Why");
        upper_->addWidget(splitBetween(
            Qt::Horizontal, {{names_, kTableShare}, {charts_->histogram(), kChartShare}}));
        upper_->addWidget(parts_);
        if (hasFutexWaits(session_.trace())) {
            pageBar_->addTab("By futex");
            upper_->addWidget(makeFutexView(session_));
        }
        pageBar_->setAccessibleName("Span tables");
        pageBar_->setDrawBase(false);
        pageBar_->setUsesScrollButtons(false);
        auto* flame = new FlameView(*flame_);
        auto* noFlame = new EmptyState(flame);
        connect(flame_, &SessionModel::updated, noFlame, [this, noFlame] {
            const bool hasStacks =
                flame_->error().isEmpty() && flame_->graph()->costs().current().total > 0;
            noFlame->setMessage(hasStacks ? QString() : "No stacks were recorded in it.");
        });
        activateWhileShown(*flame_, *flame);
        beside_->addWidget(charts_->heatMap());
        beside_->addWidget(flame);
        headline_->setObjectName("headline");
        advice_->setForegroundRole(QPalette::PlaceholderText);
        advice_->setContentsMargins(kSpacing / 2, 2, kSpacing / 2, 2);
        compare_->setObjectName("compareWithTypical");
        compare_->setToolTip(
            "A flame graph of what each selected span did more than a typical one");

        auto* top = new QHBoxLayout;
        top->setContentsMargins(0, 2, 2, 0);
        top->setSpacing(kSpacing);
        top->addWidget(pageBar_);
        top->addWidget(headline_, 1);
        top->addWidget(compare_);
        QVBoxLayout* column = tightColumn(this);
        column->addLayout(top);
        column->addWidget(
            splitBetween(
                Qt::Vertical,
                {{upper_, 1},
                 {splitBetween(Qt::Horizontal, {{slowest_, kTableShare}, {beside_, kChartShare}}),
                  1}}),
            1);
        column->addWidget(advice_);
    }

    void connectTables() {
        connect(names_, &NamedView::tableShown, this, [this] { findGroup(); });
        connect(names_, &ResultView::rowChosen, this, [this](std::size_t row) {
            setGroup(names_->linkOf(row).filter == group_ ? "" : names_->linkOf(row).filter);
        });
        connect(names_, &ResultView::rowActivated, this, [this](std::size_t row) {
            setGroup(names_->linkOf(row).filter);
            session_.setWithin(group_);
        });
        connect(slowest_, &ResultView::rowChosen, this,
                [this](std::size_t row) { revealPlace(session_, slowest_->linkOf(row)); });
        connect(slowest_, &ResultView::rowActivated, this,
                [this](std::size_t row) { session_.setWithin(slowest_->linkOf(row).filter); });
        connect(parts_, &ResultView::rowChosen, this,
                [this](std::size_t row) { session_.reveal(*parts_->linkOf(row).moment); });
        parts_->setCommand([this] {
            return TableCommand::plain({"report", "--show", "why"})
                .add("--of",
                     operation_ ? Operation(session_.profile(), *operation_).subject() : "");
        });
    }

    void setGroup(const std::string& group) {
        group_ = group;
        hasChosenGroup_ = true;
        charts_->setGroup(group);
        slowest_->setSubject(group);
        findGroup();
    }

    /// At first, the user's own probes matter more than whatever took longest.
    void findGroup() {
        for (std::size_t row = 0; row < names_->table().size(); ++row) {
            const RowLink link = names_->linkOf(row);
            if (!hasChosenGroup_ &&
                Operation(session_.profile(), *link.moment->span).kind <= PairKind::Call) {
                setGroup(link.filter);
            }
            if (link.filter == group_) {
                names_->setCurrentRow(row);
                return;
            }
        }
        hasChosenGroup_ = true;
        names_->setCurrentRow(std::nullopt);
    }

    /// The spans that are explained: the one that was last pointed at, or else the selection's.
    std::string subject() const {
        return operation_ ? Operation(session_.profile(), *operation_).filter()
                          : session_.selection().within;
    }

    void followSubject() {
        const std::optional<RowIndex> pointed =
            session_.moment() ? session_.moment()->span : std::nullopt;
        // An interrupt has no parts to list.
        if (std::exchange(operation_, pointed) != pointed && pointed &&
            factsOf(Operation(session_.profile(), *pointed).kind).owner != PairOwner::Cpu) {
            pageBar_->setCurrentIndex(WhyPage);
        }
        const std::string spans = subject();
        compare_->setEnabled(!spans.empty());
        why_.setWork([operation = operation_](const Scope& scope, const std::stop_token& stop) {
            Why why = operation || !scope.selection.within.empty()
                          ? explainSpans(scope, operation, stop)
                          : Why();
            why.parts = forShowing(why.parts);
            return why;
        });
        flame_->narrowTo(spans.empty() ? "duration < 0" : spans,
                         weightForSpans(session_.trace(), Selection().weight));
    }

    void showWhy() {
        const Why& why = why_.result();
        const QString hint =
            "Click a span, or drag over the histogram, to see where the time went.";
        headline_->setText(why_.errorOr(why.headline.empty() ? hint : toQString(why.headline)));
        parts_->setTable(why.parts, headline_->text());
        advice_->setText(toQString(why.parts.remark));
        advice_->setVisible(!why.parts.remark.empty());
    }

    void compareWithTypical() {
        const std::string spans = subject();
        typical_.run(
            [scope = session_.scope(), spans](const std::stop_token& stop) {
                return typicalSpans(scope, spans, stop);
            },
            [this, spans](const std::string& typical) {
                if (typical.empty()) {
                    session_.announce(
                        "No other spans of the same name are typical enough to compare with.");
                    return;
                }
                Selection selection = session_.selection();
                selection.within = spans;
                selection.weight = weightForSpans(session_.trace(), selection.weight);
                session_.setSelection(selection);
                session_.setBaseline({}, {}, typical);
                session_.setCompareBy(CompareBy::PerSpan);
                session_.showTab("flame");
            });
    }

    Session& session_;
    QueryModel<Why> why_;
    QueryRunner typical_;
    SpanCharts* charts_;
    FlameModel* flame_;
    NamedView* names_;
    NamedView* slowest_;
    ResultView* parts_;
    QTabBar* pageBar_ = new QTabBar;
    QStackedWidget* upper_ = new QStackedWidget;
    QStackedWidget* beside_ = new QStackedWidget;
    ElidedLabel* headline_ = new ElidedLabel;
    ElidedLabel* advice_ = new ElidedLabel;
    QPushButton* compare_ = new QPushButton("Compare with Typical");
    /// The filter of the row of `names_` that the charts and the slowest are about; empty for all.
    std::string group_;
    bool hasChosenGroup_ = false;
    std::optional<RowIndex> operation_;
};

/// Interrupts beside a profile are there to explain it, and are not its subject.
bool isAboutOperations(const Trace& trace) {
    using enum PairKind;
    const bool hasProfile =
        std::ranges::any_of(trace.events, profilesTheCpu) || trace.decoded.dispatches;
    return !hasProfile ||
           std::ranges::any_of(std::array{Asked, Call, Work, Kvm, Syscall, Lock, Block},
                               [&](PairKind kind) { return hasPairs(trace, kind); });
}

const Registration<TabType> kSpansTab({
    .rank = 45,
    .name = "spans",
    .title = "Spans",
    .isAvailable = hasOperations,
    .recordHint = "perf trace record, or a probe with its return",
    .opensFirst = isAboutOperations,
    .create = createTab<SpansTab>,
});

const Registration<ShortcutHelp> kSpansHelp({
    .rank = 45,
    .view = "Spans",
    .entries = {{"Click a name", "Chart and list only those spans; again for all"},
                {"Click a span", "Show it in the timeline, and where its time went"},
                {"Enter on a name or a span", "Select what happened inside"},
                {"Drag in the histogram",
                 "Select what happened inside the spans of those durations"}},
});

} // namespace
} // namespace perfscope
