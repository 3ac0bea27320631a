// The half of Session that opens, names and closes traces.
#include "core/base/units.h"
#include "core/query/filter.h"
#include "core/query/weighting.h"
#include "ui/models/session.h"

#include <algorithm>

namespace perfscope {
namespace {

std::optional<EventId> eventNamed(const Trace& trace, const std::string& name) {
    const auto found = trace.eventsWhere([&](const Event& event) { return event.name == name; });
    if (!found.empty()) {
        return found.front();
    }
    try {
        return findEvent(trace, name);
    } catch (const UsageError&) {
        return std::nullopt;
    }
}

bool filterTestsNames(const std::string& filter, const Trace& trace) {
    return !filter.empty() &&
           std::ranges::any_of(Filter(filter, trace.fields).fields(),
                               [](const Field* field) { return field->needs != NameDepth::None; });
}

/// Stack dumps are unwound, and jitdump files mapped, while the records are read.
bool readsBinariesAtLoad(const Trace& trace) {
    const auto hasDumps = [](const Event& event) {
        return event.attr.samples(SampleBit::StackUser);
    };
    const auto isJitDump = [](const Binary& binary) { return binary.path.ends_with(".dump"); };
    return std::ranges::any_of(trace.events, hasDumps) ||
           std::ranges::any_of(trace.spaces.binaries, isJitDump);
}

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

void Session::reload(const LoadOptions& options) {
    if (!canReload()) {
        return;
    }
    const std::string eventName = selection().event ? trace().events[*selection().event].name : "";
    OpenRequest request = request_;
    request.options = options;
    request.select = [kept = selection(), eventName](const Trace& trace) {
        Selection next = kept;
        if (kept.event) {
            next.event = eventNamed(trace, eventName);
            next.event = next.event ? next.event : defaultEvent(trace);
        }
        if (kept.range && kept.range->overlap(trace.span) == 0) {
            next.range.reset();
        }
        return next;
    };
    const StackShape keptShape = shape();
    const auto baselinePath = baselineSource_ ? baselineSource_->path() : std::filesystem::path();
    const std::optional<TimeRange> keptRange = baselineRange_;
    open(std::move(request));
    history_.front().shape = keptShape;
    baselineRange_ = keptRange;
    if (!baselinePath.empty()) {
        openBaseline(baselinePath);
    }
}

bool Session::canReload() const {
    std::error_code ignored;
    return hasTrace() && path() != "-" && !std::filesystem::is_other(path(), ignored);
}

void Session::close() {
    const bool hadTrace = hasTrace();
    if (hadTrace) {
        Q_EMIT aboutToClose();
    }
    retire(source_, *this);
    retire(baselineSource_, *this);
    baselineRange_.reset();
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
    if (canReload() && readsBinariesAtLoad(trace())) {
        // From the event loop, since the caller may be a view that reloading destroys.
        const auto reloadNow =
            [this, options = LoadOptions{symbols, source_->options().recordedHere},
             busy = std::make_shared<Activity::Token>(activity_)] { reload(options); };
        QMetaObject::invokeMethod(this, reloadNow, Qt::QueuedConnection);
        return;
    }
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
    if (filterTestsNames(selection().filter, trace())) {
        changes |= Change::Filter;
        renewSamples();
    }
    Q_EMIT changed(changes);
}

void Session::takeFirstProfile() {
    profile_ = *source_->profile();
    Selection first{.event = defaultEvent(trace())};
    QString refusal;
    try {
        if (request_.select) {
            const Selection wanted = request_.select(trace());
            filterTestsNames(wanted.filter, trace());
            findWeighting(trace(), wanted.weight);
            first = wanted;
        }
    } catch (const Error& error) {
        refusal = QString::fromUtf8(error.what());
    }
    history_.front().selection = first;
    if (baselineRange_ && baselineRange_->overlap(trace().span) == 0) {
        baselineRange_.reset();
    }
    Q_EMIT changed(Change::Trace);
    if (!refusal.isEmpty()) {
        reportFailure(refusal);
    }
}

std::optional<Baseline> Session::baseline() const {
    if (!hasTrace()) {
        return std::nullopt;
    }
    Selection same = selection();
    same.range = baselineRange_;
    if (baselineRange_) {
        return Baseline{profile_, same,
                        formatDuration(baselineRange_->duration()) + " from " +
                            formatTimestamp(baselineRange_->begin)};
    }
    if (!baselineSource_ || !baselineSource_->profile()) {
        return std::nullopt;
    }
    const Profile& other = *baselineSource_->profile();
    const std::optional<EventId> event = same.event ? same.event : defaultEvent(trace());
    same.event = event ? eventNamed(*other.trace, trace().events[*event].name) : std::nullopt;
    return Baseline{other, same, baselineSource_->path().filename().string()};
}

void Session::openBaseline(const std::filesystem::path& path) {
    if (!source_) {
        return;
    }
    clearBaseline();
    const LoadOptions options{.symbols = source_->options().symbols};
    baselineSource_ = std::make_shared<TraceSource>(activity_, path, options, request_.depths);
    const TraceSource* source = baselineSource_.get();
    connect(source, &TraceSource::published, this, [this] { Q_EMIT changed(Change::Baseline); });
    connect(source, &TraceSource::workChanged, this, &Session::loadingChanged);
    connect(source, &TraceSource::failed, this, [this](const QString& message) {
        clearBaseline();
        reportFailure(tr("The baseline: %1").arg(message));
    });
    Q_EMIT loadingChanged();
}

void Session::setBaselineRange(TimeRange range) {
    retire(baselineSource_, *this);
    baselineRange_ = range;
    Q_EMIT changed(Change::Baseline);
    Q_EMIT loadingChanged();
}

void Session::clearBaseline() {
    if (!baselineSource_ && !baselineRange_) {
        return;
    }
    retire(baselineSource_, *this);
    baselineRange_.reset();
    Q_EMIT changed(Change::Baseline);
    Q_EMIT loadingChanged();
}

} // namespace perfscope
