// The half of Session that opens, names and closes traces.
#include "core/query/calls/usual_shape.h"
#include "core/query/filter.h"
#include "core/query/weighting.h"
#include "ui/models/qt_text.h"
#include "ui/models/session.h"

#include <Qt>

#include <algorithm>

namespace perfscope {
namespace {

/// A source may be dropped by a slot of its own signal, so the event loop destroys it.
void retire(std::shared_ptr<TraceSource>& source, Session& session) {
    if (source == nullptr) {
        return;
    }
    source->disconnect(&session);
    source->cancel();
    QMetaObject::invokeMethod(&session, [last = std::move(source)] {}, Qt::QueuedConnection);
}

} // namespace

void Session::open(OpenRequest request) {
    close();
    request_ = std::move(request);
    keepsShape_ = false;
    history_.front().shape = request_.shape;
    source_ =
        std::make_shared<TraceSource>(activity_, request_.path, request_.options, request_.depths);
    connect(source_.get(), &TraceSource::published, this, &Session::takeProfile);
    connect(source_.get(), &TraceSource::workChanged, this, &Session::loadingChanged);
    connect(source_.get(), &TraceSource::failed, this, [this](const QString& message) {
        if (!hasTrace()) {
            close();
        }
        reportFailure(message);
    });
    Q_EMIT loadingChanged();
}

void Session::reopen(const LoadOptions& options, bool remakesStacks) {
    if (!canReload()) {
        return;
    }
    const std::string eventName =
        selection().event ? eventArgument(trace(), *selection().event) : "";
    OpenRequest request = request_;
    request.options = options;
    request.remakesStacks = remakesStacks;
    request.select = [kept = selection(), eventName](const Trace& trace) {
        Selection next = kept;
        if (kept.event) {
            try {
                next.event = findEvent(trace, eventName);
            } catch (const UsageError&) {
                next.event = defaultEvent(trace);
            }
        }
        if (kept.range && kept.range->overlap(trace.span) == 0) {
            next.range.reset();
        }
        return next;
    };
    request.shape = shape();
    const auto baselinePath = baselineSource_ ? baselineSource_->path() : std::filesystem::path();
    const std::optional<TimeBounds> keptTime = baselineTime_;
    const std::string keptWithin = baselineWithin_;
    open(std::move(request));
    keepsShape_ = true;
    setBaseline(baselinePath, keptTime, keptWithin);
}

bool Session::canReload() const {
    return hasTrace() && canLoadAgain(path());
}

void Session::close() {
    const bool hadTrace = hasTrace();
    if (hadTrace) {
        Q_EMIT aboutToClose();
    }
    retire(source_, *this);
    retire(baselineSource_, *this);
    baselineTime_.reset();
    baselineWithin_.clear();
    profile_ = {};
    history_.assign(1, {});
    place_ = 0;
    renewSamples();
    currentSample_.reset();
    currentFunction_.reset();
    moment_.reset();
    if (hadTrace) {
        Q_EMIT changed(Change::Trace);
    }
    Q_EMIT loadingChanged();
}

void Session::cancelLoading() {
    if (!hasTrace()) {
        close();
        return;
    }
    if (baselineSource_ && baselineSource_->awaitsNames()) {
        clearBaseline();
    } else if (baselineSource_) {
        baselineSource_->cancel();
    }
    source_->cancel();
}

void Session::setSymbolOptions(const SymbolOptions& symbols) {
    request_.remakesStacks = false;
    for (const auto& source : {source_, baselineSource_}) {
        if (source) {
            source->rename(symbols);
        }
    }
}

std::filesystem::path Session::path() const {
    return source_ ? source_->path() : std::filesystem::path();
}

bool Session::awaitsNames() const {
    return (source_ && source_->awaitsNames()) ||
           (baselineSource_ && baselineSource_->awaitsNames());
}

bool Session::isLoading() const {
    return (source_ && source_->isWorking()) || (baselineSource_ && baselineSource_->isWorking());
}

void Session::takeProfile() {
    if (!hasTrace()) {
        takeFirstProfile();
        return;
    }
    profile_ = *source_->profile();
    Changes changes = Change::Names;
    if (needsOfSelection(trace(), selection()) != NameDepth::None) {
        changes |= Change::Filter;
        renewSamples();
    }
    Q_EMIT changed(changes);
    remakeOutdatedStacks();
}

void Session::remakeOutdatedStacks() {
    const auto isOutdated = [](const std::shared_ptr<TraceSource>& source) {
        return source && source->profile() && source->profile()->names->outdatesStacks &&
               canLoadAgain(source->path());
    };
    if (!canReload() || request_.remakesStacks ||
        !(isOutdated(source_) || isOutdated(baselineSource_))) {
        return;
    }
    // From the event loop, since reloading destroys the source whose signal this is.
    const auto remake = [this, source = QPointer(source_.get()),
                         busy = std::make_shared<Activity::Token>(activity_)] {
        if (source == source_.get() && source != nullptr) {
            reopen(LoadOptions(source->options()), true);
        }
    };
    QMetaObject::invokeMethod(this, remake, Qt::QueuedConnection);
}

void Session::takeFirstProfile() {
    profile_ = *source_->profile();
    Selection first{.event = defaultEvent(trace())};
    QString refusal;
    try {
        if (request_.select) {
            const Selection wanted = request_.select(trace());
            needsOfSelection(trace(), wanted);
            findWeighting(trace(), wanted.weight);
            first = wanted;
        }
    } catch (const Error& error) {
        refusal = QString::fromUtf8(error.what());
    }
    history_.front().selection = first;
    if (!keepsShape_) {
        const StackShape usual = usualShape(trace());
        history_.front().shape.group = request_.group.value_or(usual.group);
        history_.front().shape.hidesIdle = request_.hidesIdle.value_or(usual.hidesIdle);
    }
    if (baselineTime_ && !baselineSource_ &&
        baselineTime_->in(trace()).overlap(trace().span) == 0) {
        refusal = tr("The baseline: %1")
                      .arg(toQString(explainMissedRange(trace(), baselineTime_->in(trace()))));
        baselineTime_.reset();
    }
    Q_EMIT changed(Change::Trace);
    if (!refusal.isEmpty()) {
        reportFailure(refusal);
    }
}

std::optional<Baseline> Session::baseline() const {
    const std::optional<Profile> other = baselineSource_ ? baselineSource_->profile() : profile_;
    if (!hasTrace() || !other || (!baselineSource_ && !baselineTime_ && baselineWithin_.empty())) {
        return std::nullopt;
    }
    return baselineFor(profile_, selection(), *other, baselineTime_, baselineWithin_);
}

void Session::setBaseline(const std::filesystem::path& path, const std::optional<TimeBounds>& time,
                          const std::string& within) {
    if (!source_ || (path.empty() && !time && within.empty() && !baselineSource_ &&
                     !baselineTime_ && baselineWithin_.empty())) {
        return;
    }
    retire(baselineSource_, *this);
    baselineTime_ = time;
    baselineWithin_ = within;
    compareBy_ = within.empty() && compareBy_ == CompareBy::PerSpan ? CompareBy::Share : compareBy_;
    if (!path.empty()) {
        const LoadOptions options{.symbols = source_->options().symbols,
                                  .pairs = source_->options().pairs};
        baselineSource_ = std::make_shared<TraceSource>(activity_, path, options, request_.depths);
        const TraceSource* source = baselineSource_.get();
        connect(source, &TraceSource::published, this, [this] {
            Q_EMIT changed(Change::Baseline);
            remakeOutdatedStacks();
        });
        connect(source, &TraceSource::workChanged, this, &Session::loadingChanged);
        connect(source, &TraceSource::failed, this, [this](const QString& message) {
            clearBaseline();
            reportFailure(tr("The baseline: %1").arg(message));
        });
    }
    Q_EMIT changed(Change::Baseline);
    Q_EMIT loadingChanged();
}

} // namespace perfscope
