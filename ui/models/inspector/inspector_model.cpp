#include "ui/models/inspector/inspector_model.h"

#include "core/query/describe.h"
#include "core/query/report.h"
#include "core/query/spans/operation.h"
#include "core/query/within.h"
#include "ui/models/qt_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::size_t kMostSummaryRows = 8;

DetailSection selectionFacts(const Scope& now, const RowSet& samples) {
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
    if (!now.selection.within.empty()) {
        facts.rows.push_back({"Within",
                              formatCount(*spanCountOf(now.profile, now.selection), "span"),
                              now.selection.within});
    }
    return facts;
}

std::vector<DetailSection> describeSelection(const Scope& now, const std::stop_token& stop) {
    std::vector<DetailSection> sections = {selectionFacts(now, now.samples(stop))};
    Scope scope = now;
    scope.selection.weight = Selection().weight;
    scope.baseline.reset();
    const ResultTable table = makeReport(scope, {.by = {"comm"}}, stop);
    const ResultColumn& period = table.column("period");
    for (std::size_t begin = 0, end = 0; begin < table.size(); begin = end) {
        const RowIndex first = table.rowAt(begin);
        DetailSection section{table.column("event").displayAt(first) + " by command", {{}}};
        std::uint64_t total = 0;
        for (; end < table.size() &&
               table.section->valueAt(table.rowAt(end)) == table.section->valueAt(first);
             ++end) {
            const RowIndex row = table.rowAt(end);
            total += *period.valueAt(row);
            if (end - begin < kMostSummaryRows) {
                section.rows.push_back(
                    {table.column("comm").displayAt(row),
                     fmt::format("{}  ({})", period.displayAt(row),
                                 formatPercent(table.share->numberAt(row))),
                     formatCount(*table.column("samples").valueAt(row), "sample")});
            }
        }
        section.rows.front() = {"All", period.display(first, total), "The sum of the periods"};
        if (end - begin > kMostSummaryRows) {
            section.rows.push_back({"…", formatCount(end - begin - kMostSummaryRows) + " more"});
        }
        sections.push_back(std::move(section));
    }
    return sections;
}

} // namespace

InspectorModel::InspectorModel(Session& session, QObject* parent)
    : SessionModel(session, {}, parent) {
    connect(&session, &Session::changed, this, [this, &session](Changes changes) {
        if (changes.testFlag(Change::CurrentSample)) {
            turnTo(session.currentSample() ? Subject::Sample : Subject::Selection);
        } else if (changes.testFlag(Change::Moment) && session.moment() && session.moment()->span) {
            turnTo(Subject::Operation);
        } else if (changes.testFlag(Change::Moment) && subject_ == Subject::Operation) {
            turnTo(Subject::Selection);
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
    const std::optional<RowIndex> operation =
        subject_ == Subject::Operation ? session().moment()->span : std::nullopt;
    query(
        [sample, operation,
         given = subject_ == Subject::Given ? given_ : std::vector<DetailSection>()](
            const Scope& now, const std::stop_token& stop) {
            if (sample) {
                return describeSample(now.profile, *sample);
            }
            if (operation) {
                return Operation(now.profile, *operation).describe(stop);
            }
            return given.empty() ? describeSelection(now, stop) : given;
        },
        [this, sample](std::vector<DetailSection> sections) {
            sections_ = std::move(sections);
            shownSample_ = sample;
        });
}

} // namespace perfscope
