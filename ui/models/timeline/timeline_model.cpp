#include "ui/models/timeline/timeline_model.h"

#include "core/query/timeline/function_samples.h"

namespace perfscope {

namespace {

RowSet samplesOfAllTime(const Scope& scope, bool isFiltered, const std::stop_token& stop) {
    Selection selection = isFiltered ? scope.selection : Selection{scope.selection.event};
    selection.range.reset();
    return scope.rows(scope.trace().sampleRows(), selection, stop);
}

} // namespace

TimelineModel::TimelineModel(Session& session)
    : TrackModel(session, Change::Event | Change::Filter) {}

void TimelineModel::refresh() {
    query(
        [kept = indexes_ ? *indexes_ : Indexes(), commands = hasCommands()](
            const Scope& scope, const std::stop_token& stop) {
            const Trace& trace = *scope.profile.trace;
            auto next = std::make_shared<Indexes>(kept);
            if (!next->gaps) {
                next->gaps = std::make_shared<GapIndex>(trace);
            }
            if (!next->ofEvent || next->event != scope.selection.event ||
                next->hasCommands != commands) {
                next->hasCommands = commands;
                next->event = scope.selection.event;
                next->ofEvent = std::make_shared<TrackIndex>(
                    trace, samplesOfAllTime(scope, false, stop), stop, commands);
            }
            next->matches = !scope.selection.isFiltered()
                                ? next->ofEvent
                                : std::make_shared<TrackIndex>(
                                      trace, samplesOfAllTime(scope, true, stop), stop, commands);
            return next;
        },
        [this](std::shared_ptr<const Indexes> next) {
            releaseInBackground(std::exchange(indexes_, std::move(next)));
        });
}

HighlightModel::HighlightModel(Session& session)
    : TrackModel(session,
                 Change::Event | Change::Filter | Change::CurrentFunction | Change::Names) {
    session.onChange(Change::Event | Change::Filter | Change::CurrentFunction, this,
                     [this] { drop(); });
}

void HighlightModel::drop() {
    if (index_) {
        releaseInBackground(std::exchange(index_, nullptr));
        Q_EMIT updated();
    }
}

void HighlightModel::refresh() {
    if (!session().currentFunction()) {
        return;
    }
    query(
        [function = *session().currentFunction(), commands = hasCommands()](
            const Scope& scope, const std::stop_token& stop) {
            const auto samples =
                samplesInFunction(scope.profile, samplesOfAllTime(scope, true, stop),
                                  function.label, function.binary, stop);
            return std::make_shared<const TrackIndex>(*scope.profile.trace, samples, stop,
                                                      commands);
        },
        [this](std::shared_ptr<const TrackIndex> next) {
            releaseInBackground(std::exchange(index_, std::move(next)));
        });
}

} // namespace perfscope
