#include "ui/models/dispatch/dispatch_models.h"

#include "core/query/filter.h"

#include <fmt/format.h>

namespace perfscope {

namespace {

constexpr Changes kDispatchChanges = Change::Range | Change::Filter;

} // namespace

DispatchModel::DispatchModel(Session& session) : SessionModel(session, kDispatchChanges) {}

void DispatchModel::refresh() {
    query(
        [](const Snapshot& snapshot, const std::stop_token& stop) {
            const DispatchSelection selection(snapshot.profile, snapshot.selection, stop);
            DispatchReport report{.summary = summarizeDispatches(selection, stop)};
            report.finding = dispatchFinding(selection, report.summary);
            report.caveat = dispatchCaveat(selection, report.summary);
            report.threads = threadStealTable(selection, report.summary);
            report.cpus = vcpuTable(selection, report.summary);
            report.worst = worstDispatchTable(selection, report.summary);
            return report;
        },
        [this](DispatchReport report) { report_ = std::move(report); });
}

StealMapModel::StealMapModel(Session& session) : SessionModel(session, kDispatchChanges) {}

void StealMapModel::setWindow(const HeatWindow& window) {
    if (window != window_) {
        window_ = window;
        invalidate();
    }
}

void StealMapModel::refresh() {
    query(
        [window = window_](const Snapshot& snapshot, const std::stop_token& stop) {
            return stealGrid({snapshot.profile, snapshot.selection, stop}, window, stop);
        },
        [this](StealGrid grid) { grid_ = std::move(grid); });
}

IntervalsModel::IntervalsModel(Session& session) : SessionModel(session, kDispatchChanges) {}

void IntervalsModel::refresh() {
    query(
        [](const Snapshot& snapshot, const std::stop_token& stop) {
            const DispatchSelection selection(snapshot.profile, snapshot.selection, stop);
            Distributions found;
            for (std::size_t index = 0; index < found.size(); ++index) {
                found[index] = distributionOf(selection, kDispatchIntervals[index], stop);
            }
            return found;
        },
        [this](Distributions found) { distributions_ = std::move(found); });
}

void filterDispatches(Session& session, const std::string& condition) {
    Selection selection = session.selection();
    selection.event = timedDispatchLog(session.trace())->event;
    // The second half of a double click must not add it again.
    if (selection.filter != condition && !selection.filter.ends_with(" && " + condition)) {
        selection.filter = bothFilters(selection.filter, condition);
    }
    session.setSelection(selection);
}

std::string reasonFilter(ReasonKind kind, ReasonCode reason) {
    return fmt::format("{} == {}", reasonField(kind), quoteForFilter(reasonName(kind, reason)));
}

void revealVcpu(Session& session, CpuNumber cpu) {
    session.reveal({.range = {kNoTime, kNoTime}, .cpu = cpu});
}

Moment chooseDispatch(Session& session, CpuNumber cpu, std::size_t position) {
    const DispatchLog& log = *timedDispatchLog(session.trace());
    const Moment absence{.range = log.absenceOf(log.cpus[cpu].entries[position]), .cpu = cpu};
    session.setCurrentSample(log.sampleOf(session.trace(), cpu, position));
    session.setMoment(absence);
    return absence;
}

} // namespace perfscope
