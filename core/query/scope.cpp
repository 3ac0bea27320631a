#include "core/query/scope.h"

#include "core/query/filter.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>

#include <tuple>

namespace perfscope {
namespace {

void pairEvent(const Trace& trace, std::optional<EventId> event, Baseline& baseline) {
    baseline.selection.event =
        event ? counterpartOf(trace, *event, *baseline.profile.trace) : std::nullopt;
    baseline.lacksEvent = event && !baseline.selection.event;
}

} // namespace

Baseline baselineFor(const Profile& profile, const Selection& selection, const Profile& other,
                     const std::optional<TimeBounds>& time, const std::string& within) {
    const Trace& trace = *other.trace;
    Baseline baseline{other, selection, trace.file.path.filename().string()};
    baseline.selection.range = time ? std::optional(time->in(trace)) : std::nullopt;
    if (time) {
        const TimeRange range = baseline.selection.range->clippedTo(trace.span);
        baseline.label =
            fmt::format("{}{} from {}", other.trace == profile.trace ? "" : baseline.label + ", ",
                        formatDuration(range.duration()), formatTimestamp(range.begin));
    }
    if (!within.empty()) {
        baseline.selection.within = within;
        baseline.label = (other.trace == profile.trace && !time ? "" : baseline.label + ", ") +
                         "spans with " + within;
    }
    pairEvent(*profile.trace, selection.event, baseline);
    return baseline;
}

RowSet SharedSamples::get(const Profile& profile, const Selection& selection,
                          const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (!finished_.wait(lock, stop, [this] { return !isSelecting_; })) {
        throw Cancelled();
    }
    if (!samples_) {
        // When this query is stopped, the next one that waits takes over.
        isSelecting_ = true;
        lock.unlock();
        const absl::Cleanup handOver = [&] {
            lock.lock();
            isSelecting_ = false;
            finished_.notify_all();
        };
        samples_ = selectSamples(profile, selection, stop);
    }
    return *samples_;
}

RowSet Scope::rows(const Table& table, const Selection& wanted, const std::stop_token& stop) const {
    if (shared && table.holdsSamples() &&
        std::tie(wanted.event, wanted.range, wanted.filter, wanted.within) ==
            std::tie(selection.event, selection.range, selection.filter, selection.within)) {
        return shared->get(profile, selection, stop);
    }
    return selectRows(profile, table, wanted, stop);
}

void requireEventInBaseline(const Scope& scope) {
    if (scope.baseline && scope.baseline->lacksEvent) {
        throw UsageError(fmt::format(
            "The baseline has no samples of {}, and costs of different events cannot be compared.",
            scope.trace().events[*scope.selection.event].name));
    }
}

Scope Scope::narrowed(const std::string& condition, std::optional<EventId> event) const {
    Scope scope = *this;
    scope.selection.filter = bothFilters(selection.filter, condition);
    scope.selection.event = event ? event : selection.event;
    if (scope.selection != selection) {
        scope.shared.reset();
    }
    if (scope.baseline) {
        scope.baseline->selection.filter = scope.selection.filter;
        pairEvent(trace(), scope.selection.event, *scope.baseline);
    }
    return scope;
}

} // namespace perfscope
