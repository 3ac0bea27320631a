#include "ui/models/session.h"

#include <QCoreApplication>
#include <QEventLoop>
#include <Qt>

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::size_t kLongestHistory = 500;

template <typename Value>
bool assignIfDifferent(Value& target, const Value& value) {
    if (target == value) {
        return false;
    }
    target = value;
    return true;
}

} // namespace

FunctionKey functionKey(const Profile& profile, FunctionId function) {
    const Function& named = profile.names->functions[function];
    return {functionLabel(*profile.trace, named),
            named.binary ? profile.trace->spaces.binaries[*named.binary].path : std::string()};
}

Session::Session() = default;
Session::~Session() = default;

Scope Session::scope() const {
    return {profile_, selection(), shape(), baseline(), compareBy_, samples_};
}

void Session::setSelection(const Selection& selection) {
    if (!hasTrace() || selection == this->selection()) {
        return;
    }
    try {
        needsOfSelection(trace(), selection);
    } catch (const UsageError& error) {
        reportFailure(QString::fromUtf8(error.what()));
        return;
    }
    push({selection, shape()});
}

void Session::setRange(std::optional<TimeRange> range) {
    Selection next = selection();
    next.range = range;
    setSelection(next);
}

void Session::setFilter(const std::string& filter) {
    Selection next = selection();
    next.filter = filter;
    setSelection(next);
}

void Session::setWithin(const std::string& within) {
    Selection next = selection();
    next.within = within;
    setSelection(next);
}

void Session::narrow(const std::string& condition, std::optional<EventId> event) {
    Selection next = selection();
    next.event = event;
    // The second half of a double click must not add it again.
    if (next.filter != condition && !next.filter.ends_with(" && " + condition)) {
        next.filter = bothFilters(next.filter, condition);
    }
    setSelection(next);
}

void Session::setCompareBy(CompareBy by) {
    if (assignIfDifferent(compareBy_, by)) {
        Q_EMIT changed(Change::Baseline);
    }
}

void Session::setShape(const StackShape& shape) {
    if (shape != this->shape()) {
        push({selection(), shape});
    }
}

void Session::addTransform(const StackTransform& transform) {
    StackShape next = shape();
    if (!std::ranges::contains(next.transforms, transform)) {
        next.transforms.push_back(transform);
    }
    setShape(next);
}

void Session::goBack() {
    if (canGoBack()) {
        announceStep(history_[place_--]);
    }
}

void Session::goForward() {
    if (canGoForward()) {
        announceStep(history_[place_++]);
    }
}

void Session::push(Step step) {
    history_.resize(place_ + 1);
    if (history_.size() == kLongestHistory) {
        history_.erase(history_.begin());
    }
    history_.push_back(std::move(step));
    place_ = history_.size() - 1;
    announceStep(history_[place_ - 1]);
}

void Session::announceStep(const Step& previous) {
    Changes changes;
    changes.setFlag(Change::Event, previous.selection.event != selection().event);
    changes.setFlag(Change::Range, previous.selection.range != selection().range);
    changes.setFlag(Change::Filter, previous.selection.filter != selection().filter ||
                                        previous.selection.within != selection().within);
    changes.setFlag(Change::Weight, previous.selection.weight != selection().weight);
    changes.setFlag(Change::Shape, previous.shape != shape());
    if (changes.testAnyFlags(kSampleChanges)) {
        renewSamples();
    }
    Q_EMIT changed(changes);
}

void Session::renewSamples() {
    releaseInBackground(std::exchange(samples_, std::make_shared<SharedSamples>()));
}

void Session::setCurrentSample(std::optional<SampleIndex> sample) {
    // The same sample again counts, since the inspector may have turned to something else.
    if (assignIfDifferent(currentSample_, sample) || sample) {
        Q_EMIT changed(Change::CurrentSample);
    }
}

void Session::setCurrentFunction(const std::optional<FunctionKey>& function) {
    if (assignIfDifferent(currentFunction_, function)) {
        Q_EMIT changed(Change::CurrentFunction);
    }
}

void Session::setMoment(const std::optional<Moment>& moment) {
    if (assignIfDifferent(moment_, moment) || (moment && moment->span)) {
        Q_EMIT changed(Change::Moment);
    }
}

void Session::showSource(const FunctionKey& function) {
    setCurrentFunction(function);
    showTab("source");
}

void Session::whenSettled(QObject* context, const std::function<void()>& act) {
    if (isSettled()) {
        act();
        return;
    }
    auto* waiter = new QObject(context);
    const auto check = [this, waiter, act, isDone = std::make_shared<bool>()] {
        if (isSettled() && !std::exchange(*isDone, true)) {
            waiter->deleteLater();
            act();
        }
    };
    connect(&activity_, &Activity::becameIdle, waiter, check);
    connect(this, &Session::loadingChanged, waiter, check, Qt::QueuedConnection);
}

void Session::onChange(Changes changes, const QObject* context, std::function<void()> react) const {
    connect(this, &Session::changed, context, [changes, react = std::move(react)](Changes found) {
        if (found.testAnyFlags(changes)) {
            react();
        }
    });
}

void waitUntilSettled(Session& session) {
    // Events that are already posted, such as a layout's, can start further work.
    QCoreApplication::processEvents();
    while (!session.isSettled()) {
        while (!session.isSettled()) {
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        }
        QCoreApplication::processEvents();
    }
}

} // namespace perfscope
