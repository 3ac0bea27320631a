#include "ui/views/window/status_bar.h"

#include "core/query/describe.h"
#include "ui/views/common/widgets.h"
#include "ui/views/info/symbol_dialog.h"

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::chrono::milliseconds kProgressInterval{100};
/// Quicker queries would only make the status bar flicker.
constexpr int kPollsBeforeBusyShows = 3;
constexpr int kAnnouncementMilliseconds = 8000;
constexpr int kProgressSteps = 1000;
constexpr int kProgressWidth = 160;

} // namespace

StatusBar::StatusBar(Session& session, QWidget* parent)
    : QStatusBar(parent),
      session_(session),
      selected_(session),
      trace_(plainLabel()),
      selection_(plainLabel()),
      notices_(new QToolButton),
      symbols_(new QToolButton),
      stage_(plainLabel()),
      progress_(new QProgressBar),
      cancel_(new QToolButton) {
    setSizeGripEnabled(false);
    trace_->setObjectName("traceSummary");
    selection_->setObjectName("selectionSummary");
    trace_->setIndent(6);
    selection_->setIndent(18);
    notices_->setObjectName("noticeCount");
    notices_->setAutoRaise(true);
    notices_->setToolTip(tr("Show them in Info"));
    symbols_->setText(tr("Custom symbol paths"));
    symbols_->setToolTip(tr("Names come from files that you chose. Click to see which."));
    symbols_->setAutoRaise(true);
    progress_->setAccessibleName(tr("Progress"));
    progress_->setTextVisible(false);
    progress_->setFixedSize(kProgressWidth, fontMetrics().height());
    cancel_->setObjectName("cancel");
    cancel_->setText(tr("Cancel"));
    setMinimumHeight(cancel_->sizeHint().height() + 5);
    addWidget(trace_);
    addWidget(selection_);
    for (QWidget* widget :
         std::initializer_list<QWidget*>{stage_, progress_, cancel_, symbols_, notices_}) {
        addPermanentWidget(widget);
    }

    connect(notices_, &QToolButton::clicked, this, [this] { session_.showTab("info"); });
    connect(symbols_, &QToolButton::clicked, this,
            [this] { editSymbolSettings(session_, window()); });
    connect(cancel_, &QToolButton::clicked, &session, &Session::cancelLoading);
    connect(&session, &Session::announced, this,
            [this](const QString& message) { showMessage(message, kAnnouncementMilliseconds); });
    connect(&session, &Session::loadingChanged, this, &StatusBar::showProgress);
    connect(&session.activity(), &Activity::becameBusy, &poll_, qOverload<>(&QTimer::start));
    connect(&session.activity(), &Activity::becameIdle, this, &StatusBar::showProgress);
    connect(&poll_, &QTimer::timeout, this, [this] {
        ++busyPolls_;
        showProgress();
    });
    connect(&selected_, &SessionModel::updated, this, &StatusBar::showSelection);
    session.onChange(Change::Trace | Change::Names, this, [this] { showTrace(); });
    session.onChange(kSampleChanges | Change::Trace, this, [this] { showSelection(); });
    selected_.setActive(true);
    poll_.start(kProgressInterval);
    showTrace();
    showProgress();
}

void StatusBar::showTrace() {
    if (!session_.hasTrace()) {
        trace_->clear();
        notices_->hide();
        symbols_->hide();
        return;
    }
    const Trace& trace = session_.trace();
    trace_->setText(
        toQString(formatCount(trace.samples.size(), "sample") + ", " +
                  (trace.hasTime ? formatDuration(trace.span.duration()) : "no timestamps")));
    // They may be remembered ones, which the user did not give this time.
    symbols_->setVisible(session_.source()->options().symbols != SymbolOptions());
    const std::vector<Notice> notices = allNotices(session_.profile());
    const bool warns = !notices.empty() && notices.front().severity != Severity::Note;
    notices_->setText((warns ? "⚠ " : "") + toQString(formatCount(notices.size(), "notice")));
    notices_->setVisible(!notices.empty());
}

void StatusBar::showSelection() {
    if (!session_.hasTrace()) {
        selection_->clear();
        return;
    }
    QStringList parts;
    if (const std::optional<std::size_t> count = selected_.count()) {
        parts << toQString(formatCount(*count, "sample"));
    } else {
        parts << (selected_.error().isEmpty() ? QStringLiteral("…") : tr("unknown"));
    }
    if (const std::optional<TimeRange> range = session_.selection().range) {
        parts << describeRange(session_.trace(), *range);
    }
    selection_->setText(tr("Selected: %1").arg(parts.join(", ")));
}

void StatusBar::showProgress() {
    if (session_.isSettled()) {
        poll_.stop();
        busyPolls_ = 0;
    }
    const bool isLoading = session_.isLoading();
    Progress::State state{.stage = "Updating"};
    if (isLoading && session_.source()->isWorking()) {
        state = session_.source()->progress();
    } else if (isLoading) {
        state = session_.baselineSource()->progress();
        state.stage = "Baseline: " + state.stage;
    }
    stage_->setText(toQString(state.stage));
    progress_->setMaximum(state.fraction ? kProgressSteps : 0);
    progress_->setValue(static_cast<int>(state.fraction.value_or(0) * kProgressSteps));
    const bool shows = isLoading || busyPolls_ >= kPollsBeforeBusyShows;
    stage_->setVisible(shows);
    progress_->setVisible(shows);
    cancel_->setVisible(isLoading);
}

} // namespace perfscope
