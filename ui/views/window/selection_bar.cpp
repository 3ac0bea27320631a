#include "ui/views/window/selection_bar.h"

#include "core/query/weighting.h"
#include "ui/views/common/widgets.h"
#include "ui/views/window/banner.h"
#include "ui/views/window/filter_edit.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QHBoxLayout>

namespace perfscope {
namespace {

constexpr int kAllEvents = -1;
constexpr int kWidestChooser = 330;
constexpr int kWidestBaselineLabel = 170;

QComboBox* addChooser(QHBoxLayout& row, const QString& label, const QString& name) {
    auto* chooser = new QComboBox;
    chooser->setObjectName(name);
    chooser->setAccessibleName(name);
    chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    chooser->setMaximumWidth(kWidestChooser);
    auto* caption = plainLabel(label);
    row.addWidget(caption);
    row.addWidget(chooser);
    caption->setBuddy(chooser);
    return chooser;
}

QToolButton* addClearButton(QHBoxLayout& row, const QString& name) {
    auto* chip = new QToolButton;
    chip->setObjectName(name);
    chip->setAccessibleName(name);
    row.addWidget(chip);
    return chip;
}

} // namespace

SelectionBar::SelectionBar(Session& session, QWidget* parent) : QWidget(parent), session_(session) {
    QVBoxLayout* column = tightColumn(this);
    auto* row = new QHBoxLayout;
    column->addLayout(row);
    row->setContentsMargins(8, 4, 6, 4);
    row->setSpacing(6);
    events_ = addChooser(*row, tr("Eve&nt"), tr("Event"));
    weights_ = addChooser(*row, tr("&Weight"), tr("Weight"));
    filter_ = new FilterEdit(session);
    row->addWidget(filter_, 1);
    range_ = addClearButton(*row, tr("Clear the time range"));
    within_ = addClearButton(*row, tr("Clear the selected spans"));
    baseline_ = addClearButton(*row, tr("Clear the baseline"));
    back_ = addHistoryButton(Qt::LeftArrow, tr("Back"), &Session::goBack);
    forward_ = addHistoryButton(Qt::RightArrow, tr("Forward"), &Session::goForward);
    row->addWidget(back_);
    row->addWidget(forward_);
    auto* error = new Banner("filterError", Severity::Damage);
    column->addWidget(error);

    connect(filter_, &FilterEdit::errorChanged, error,
            [error](const QString& message) { error->setMessage(message); });
    connect(events_, &QComboBox::activated, this, &SelectionBar::chooseEvent);
    connect(weights_, &QComboBox::activated, this, &SelectionBar::chooseWeight);
    connect(range_, &QToolButton::clicked, this, [this] { session_.setRange(std::nullopt); });
    connect(within_, &QToolButton::clicked, this, [this] { session_.setWithin({}); });
    connect(baseline_, &QToolButton::clicked, &session, &Session::clearBaseline);
    session.onChange(Change::Trace, this, [this] { listChoices(); });
    session.onChange(Change::Trace | Change::Event | Change::Weight, this,
                     [this] { listWeights(); });
    session.onChange(kCostChanges | Change::Trace, this, [this] { showSelection(); });
}

void SelectionBar::focusFilter() {
    filter_->setFocus(Qt::ShortcutFocusReason);
    filter_->selectAll();
}

QToolButton* SelectionBar::addHistoryButton(Qt::ArrowType arrow, const QString& name,
                                            void (Session::*go)()) {
    auto* button = new QToolButton;
    button->setArrowType(arrow);
    button->setObjectName(name);
    button->setAccessibleName(name);
    button->setToolTip(tr("%1 through the selections").arg(name));
    connect(button, &QToolButton::clicked, &session_, go);
    return button;
}

void SelectionBar::listChoices() {
    events_->clear();
    if (!session_.hasTrace()) {
        return;
    }
    const Trace& trace = session_.trace();
    const auto add = [&](EventId id) {
        const Event& event = trace.events[id];
        if (event.sampleCount > 0 || id == session_.selection().event) {
            events_->addItem(
                toQString(eventArgument(trace, id) + " (" + formatCount(event.sampleCount) + ")"),
                static_cast<int>(id));
        }
    };
    for (const EventId id : trace.eventsWhere([](const Event& event) { return !event.whole; })) {
        add(id);
        std::ranges::for_each(trace.events[id].parts, add);
    }
    if (sampledEvents(trace).size() != 1 || !session_.selection().event) {
        events_->addItem(tr("All events (%1)").arg(toQString(formatCount(trace.samples.size()))),
                         kAllEvents);
    }
    events_->view()->setMinimumWidth(
        std::min(events_->view()->sizeHintForColumn(0), 2 * kWidestChooser));
}

void SelectionBar::listWeights() {
    weights_->clear();
    if (!session_.hasTrace()) {
        return;
    }
    std::vector<Weighting> weightings = weightingsFor(session_.trace(), session_.selection().event);
    if (!std::ranges::contains(weightings, session_.selection().weight, &Weighting::name)) {
        weightings.push_back(findWeighting(session_.trace(), session_.selection().weight));
    }
    for (const Weighting& weighting : weightings) {
        weights_->addItem(toQString(weighting.title), toQString(weighting.name));
        weights_->setItemData(weights_->count() - 1, plainToolTip(toQString(weighting.description)),
                              Qt::ToolTipRole);
    }
}

void SelectionBar::showSelection() {
    const Selection& selection = session_.selection();
    events_->setCurrentIndex(
        events_->findData(selection.event ? static_cast<int>(*selection.event) : kAllEvents));
    events_->setToolTip(
        plainToolTip(tr("%1\nThe event, and its number of samples").arg(events_->currentText())));
    weights_->setCurrentIndex(weights_->findData(toQString(selection.weight)));
    weights_->setToolTip(weights_->currentData(Qt::ToolTipRole).toString());
    back_->setEnabled(session_.canGoBack());
    forward_->setEnabled(session_.canGoForward());

    range_->setVisible(selection.range.has_value());
    if (selection.range && session_.hasTrace()) {
        range_->setText(tr("%1  ×").arg(describeRange(session_.trace(), *selection.range)));
        range_->setToolTip(tr("Click to select the whole trace again"));
    }
    within_->setVisible(!selection.within.empty());
    within_->setText(tr("Within spans  ×"));
    within_->setToolTip(plainToolTip(
        tr("Only what happened inside the spans with %1\nClick to select everything again")
            .arg(toQString(selection.within))));
    const std::optional<Baseline> baseline = session_.baseline();
    baseline_->setVisible(baseline.has_value());
    if (baseline) {
        const QString label = toQString(baseline->label);
        baseline_->setText(tr("Baseline: %1  ×")
                               .arg(plainMenuText(fontMetrics().elidedText(label, Qt::ElideRight,
                                                                           kWidestBaselineLabel))));
        baseline_->setToolTip(plainToolTip(tr("%1\nClick to stop comparing").arg(label)));
    }
}

void SelectionBar::chooseEvent() {
    Selection next = session_.selection();
    const int chosen = events_->currentData().toInt();
    next.event = chosen == kAllEvents ? std::nullopt : std::optional(static_cast<EventId>(chosen));
    // A field of the last event would leave every view of this one empty.
    if (!std::ranges::contains(weightingsFor(session_.trace(), next.event), next.weight,
                               &Weighting::name)) {
        next.weight = Selection().weight;
    }
    session_.setSelection(next);
}

void SelectionBar::chooseWeight() {
    Selection next = session_.selection();
    next.weight = weights_->currentData().toString().toStdString();
    session_.setSelection(next);
}

} // namespace perfscope
