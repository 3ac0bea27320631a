#include "ui/views/timeline/timeline_view.h"

#include "ui/views/timeline/legend_bar.h"
#include "ui/views/timeline/overview_bar.h"
#include "ui/views/timeline/time_ruler.h"
#include "ui/views/timeline/track_area.h"

#include <QAction>
#include <QActionGroup>
#include <QBoxLayout>
#include <QGridLayout>
#include <QHBoxLayout>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>

#include <array>

namespace perfscope {

namespace {

constexpr std::array<std::pair<TrackOrder, const char*>, 5> kTrackOrders{{
    {TrackOrder::BusiestThreads, "Busiest &threads first"},
    {TrackOrder::Busiest, "Busiest &CPUs and threads first"},
    {TrackOrder::Name, "By &name"},
    {TrackOrder::Number, "By n&umber"},
    {TrackOrder::Start, "By &first sample"},
}};

constexpr std::array<std::pair<TrackGrouping, const char*>, 3> kTrackGroupings{{
    {TrackGrouping::Process, "Group by &process"},
    {TrackGrouping::Command, "Group by co&mmand"},
    {TrackGrouping::Ancestry, "Show &who started whom"},
}};

template <typename Choice, std::size_t Count>
void addArrangementChoices(QMenu& menu, TrackScene& scene, Choice TrackArrangement::* member,
                           const std::array<std::pair<Choice, const char*>, Count>& choices) {
    auto* group = new QActionGroup(&menu);
    for (const auto& [choice, text] : choices) {
        QAction* action = menu.addAction(text, &scene, [&scene, member, chosen = choice] {
            TrackArrangement arrangement = scene.arrangement();
            arrangement.*member = chosen;
            scene.setArrangement(std::move(arrangement));
        });
        action->setCheckable(true);
        action->setChecked(choice == scene.arrangement().*member);
        group->addAction(action);
    }
    menu.addSeparator();
}

QToolButton* flatButton(const QString& text, const QString& purpose, QWidget* parent) {
    auto* button = new QToolButton(parent);
    button->setText(text);
    button->setToolTip(purpose);
    button->setAccessibleName(purpose);
    button->setAutoRaise(true);
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

} // namespace

TimelineView::TimelineView(Session& session, QWidget* parent)
    : QWidget(parent),
      session_(session),
      viewport_(std::make_unique<TimeViewport>(session)),
      scene_(std::make_unique<TrackScene>(session, *this)) {
    setAccessibleName("Timeline");
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setSpacing(0);
    grid->addWidget(makeTrackTools(), 0, 0);
    grid->addWidget(new OverviewBar(*scene_, *viewport_, this), 0, 1);
    grid->addWidget(new TimeRuler(session, *viewport_, this), 1, 0, 1, 2);
    auto* scrollBar = new QScrollBar(Qt::Vertical, this);
    scrollBar->setAccessibleName("Scroll the tracks");
    tracks_ = new TrackArea(*scene_, *viewport_, *scrollBar, this);
    grid->addWidget(tracks_, 2, 0, 1, 2);
    grid->addWidget(scrollBar, 2, 2);
    grid->addWidget(makeFooter(), 3, 0, 1, 3);
    grid->setColumnStretch(1, 1);
    grid->setRowStretch(2, 1);
    setFocusProxy(tracks_);
    setFocusPolicy(Qt::ClickFocus);

    session.onChange(Change::CurrentSample, this, [this] { followCurrentSample(); });
    connect(&session, &Session::revealRequested, this, [this](const Moment& place) {
        viewport_->reveal(place.range);
        tracks_->showAnyOf(tracksOfMoment(session_.profile(), place));
    });
}

TimelineView::~TimelineView() {
    // They refer to the scene and the viewport, which would otherwise go first.
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

QSize TimelineView::sizeHint() const {
    constexpr int kWidth = 900;
    constexpr std::size_t kRowHeight = 26;
    constexpr std::size_t kChrome = 96;
    constexpr std::size_t kTallest = 340;
    const Trace& trace = session_.trace();
    const bool hasCpus =
        !trace.eventsWhere([](const Event& event) { return event.carries(SampleBit::Cpu); })
             .empty();
    const std::size_t rows =
        (trace.tasks.threads.size() + 1 + (hasCpus ? trace.host.cpusOnline.value_or(1) : 0)) *
            (trace.decoded.pairs ? 3 : 1) +
        (trace.decoded.counters ? trace.events.size() + 2 : 0);
    return {kWidth, static_cast<int>(std::min(kChrome + rows * kRowHeight, kTallest))};
}

QWidget* TimelineView::makeTrackTools() {
    auto* tools = new QWidget(this);
    tools->setFixedWidth(trackHeaderWidth(font()));
    search_ = new QLineEdit(tools);
    search_->setObjectName("Find tracks");
    search_->setAccessibleName("Find tracks");
    search_->setPlaceholderText("Find tracks");
    search_->setToolTip("Show the CPUs, processes and threads whose name or number has this (T)");
    search_->setClearButtonEnabled(true);
    connect(search_, &QLineEdit::textChanged, this, [this](const QString& text) {
        TrackArrangement arrangement = scene_->arrangement();
        arrangement.search = text.toStdString();
        scene_->setArrangement(std::move(arrangement));
    });
    connect(search_, &QLineEdit::returnPressed, this, [this] { tracks_->setFocus(); });

    QToolButton* button = flatButton("Tracks", "Group, sort, open and hide tracks", tools);
    button->setMenu(new QMenu(button));
    button->setPopupMode(QToolButton::InstantPopup);
    fillTrackMenu(*button->menu());

    auto* row = new QHBoxLayout(tools);
    row->setContentsMargins(4, 3, 2, 3);
    row->setSpacing(2);
    row->addWidget(search_);
    row->addWidget(button);
    return tools;
}

void TimelineView::fillTrackMenu(QMenu& menu) {
    addArrangementChoices(menu, *scene_, &TrackArrangement::grouping, kTrackGroupings);
    addArrangementChoices(menu, *scene_, &TrackArrangement::order, kTrackOrders);
    menu.addAction("&Hide tracks without matching samples", this,
                   [this](bool hides) {
                       TrackArrangement arrangement = scene_->arrangement();
                       arrangement.hidesEmpty = hides;
                       scene_->setArrangement(std::move(arrangement));
                   })
        ->setCheckable(true);
    menu.addAction("&Open all processes", this, [this] { scene_->setAllProcessesOpen(true); });
    menu.addAction("C&lose all processes", this, [this] { scene_->setAllProcessesOpen(false); });

    connect(scene_.get(), &TrackScene::lanesArrived, &menu, [this, &menu] {
        for (const LaneProvider* provider : scene_->providers()) {
            provider->addOptions(menu, [this] { scene_->followLanes(); });
        }
    });
}

QWidget* TimelineView::makeFooter() {
    auto* footer = new QWidget(this);
    auto* row = new QHBoxLayout(footer);
    row->setContentsMargins(0, 2, 0, 0);
    row->setSpacing(0);
    row->addWidget(new LegendBar(*scene_, footer), 1);
    const auto addButton = [&](const QString& text, const QString& purpose, auto run) {
        QToolButton* button = flatButton(text, purpose, footer);
        button->setFixedHeight(fontMetrics().height() + 4);
        connect(button, &QToolButton::clicked, this, run);
        row->addWidget(button, 0, Qt::AlignTop);
    };
    addButton("−", "Zoom out (S)", [this] { viewport_->zoomAtFocus(2); });
    addButton("+", "Zoom in (W)", [this] { viewport_->zoomAtFocus(1.0 / 2); });
    addButton("Fit", "Fit the selection (F)", [this] { viewport_->fitSelection(); });
    addButton("All", "Show the whole trace (0)", [this] { viewport_->showAll(); });
    return footer;
}

void TimelineView::followCurrentSample() {
    const Trace& trace = session_.trace();
    const std::optional<SampleIndex> sample = session_.currentSample();
    if (!sample || trace.samples.time[*sample] == kNoTime) {
        return;
    }
    viewport_->reveal({trace.samples.time[*sample], trace.samples.time[*sample]});
    tracks_->showAnyOf(tracksOfSample(trace, *sample));
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_T && event->modifiers() == Qt::NoModifier) {
        search_->setFocus();
        search_->selectAll();
    } else if (event->key() == Qt::Key_Escape && search_->hasFocus()) {
        search_->clear();
        tracks_->setFocus();
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace perfscope
