#include "ui/models/inspector/inspector_model.h"

#include "core/query/describe.h"
#include "core/query/grouping.h"
#include "ui/models/qt_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::size_t kMostSummaryRows = 8;

DetailSection selectionFacts(const Snapshot& now, const SampleSet& samples) {
    const Trace& trace = *now.profile.trace;
    const TimeRange range = now.selection.range.value_or(trace.span);
    DetailSection facts{"Selection", {{"Samples", formatCount(samples.size())}}};
    if (trace.hasTime && range.overlap(trace.span) > 0) {
        facts.rows.push_back({"Duration", formatDuration(range.overlap(trace.span))});
        facts.rows.push_back(
            {"From", formatTimestamp(std::max(range.begin, trace.span.begin)) + " s"});
        facts.rows.push_back(
            {"To", formatTimestamp(std::min(range.end, trace.span.end) - 1) + " s"});
    }
    if (!now.selection.filter.empty()) {
        facts.rows.push_back({"Filter", now.selection.filter});
    }
    return facts;
}

/// `groups` are those of one event, by one field.
DetailSection eventSummary(const Profile& profile, const Field& comm,
                           std::span<const Group> groups) {
    const Event& event = profile.trace->events[groups.front().event];
    std::uint64_t period = 0;
    for (const Group& group : groups) {
        period += group.period;
    }
    DetailSection section{
        event.name + " by command",
        {{"All", formatQuantity(period, event.periodUnit), "The sum of the periods"}}};
    for (const Group& group : groups.first(std::min(groups.size(), kMostSummaryRows))) {
        const double share = static_cast<double>(group.period) / std::max<double>(period, 1);
        section.rows.push_back(
            {group.keys[0] ? comm.plain(profile, *group.keys[0]) : "unknown",
             fmt::format("{}  ({})", formatQuantity(group.period, event.periodUnit),
                         formatPercent(share)),
             formatCount(group.samples, "sample")});
    }
    if (groups.size() > kMostSummaryRows) {
        section.rows.push_back({"…", formatCount(groups.size() - kMostSummaryRows) + " more"});
    }
    return section;
}

std::vector<DetailSection> describeSelection(const Snapshot& now, const std::stop_token& stop) {
    const SampleSet& samples = now.samples(stop);
    std::vector<DetailSection> sections = {selectionFacts(now, samples)};
    const Field comm = now.profile.trace->fields.require("comm");
    const std::vector<Group> groups = groupSamples(now.profile, samples, {&comm, 1}, {}, stop);
    for (auto first = groups.begin(); first != groups.end();) {
        const auto last = std::ranges::upper_bound(groups, first->event, {}, &Group::event);
        sections.push_back(eventSummary(now.profile, comm, {first, last}));
        first = last;
    }
    return sections;
}

} // namespace

InspectorModel::InspectorModel(Session& session, QObject* parent)
    : SessionModel(session, {}, parent) {
    connect(&session, &Session::changed, this, [this, &session](Changes changes) {
        if (changes.testFlag(Change::CurrentSample)) {
            turnTo(session.currentSample() ? Subject::Sample : Subject::Selection);
        } else if (changes.testAnyFlags(showsSelection() ? kSampleChanges : Change::Names)) {
            invalidate();
        }
    });
    connect(&session, &Session::inspectRequested, this, [this](const auto& details) {
        given_ = details;
        turnTo(details.empty() ? Subject::Selection : Subject::Given);
    });
}

void InspectorModel::showSelection() {
    session().setCurrentSample(std::nullopt);
    session().setMoment(std::nullopt);
    turnTo(Subject::Selection);
}

void InspectorModel::turnTo(Subject subject) {
    subject_ = subject;
    invalidate();
}

void InspectorModel::refresh() {
    const std::optional<SampleIndex> sample =
        subject_ == Subject::Sample ? session().currentSample() : std::nullopt;
    query(
        [sample, given = subject_ == Subject::Given ? given_ : std::vector<DetailSection>()](
            const Snapshot& now, const std::stop_token& stop) {
            if (sample) {
                return describeSample(now.profile, *sample);
            }
            return given.empty() ? describeSelection(now, stop) : given;
        },
        [this, sample](std::vector<DetailSection> sections) {
            sections_ = std::move(sections);
            shownSample_ = sample;
        });
}

} // namespace perfscope
