#include "core/query/spans/operation.h"

#include "core/decoders/pairs/pair_sources.h"
#include "core/decoders/pairs/time_use.h"
#include "core/query/describe.h"
#include "core/query/time_text.h"
#include "core/query/timeline/track_list.h"
#include "core/query/waits/wait_description.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace perfscope {

const SpanTable& spanTableOf(const Trace& trace) {
    return *findSpanTable(trace, kSpansTable);
}

bool hasOperations(const Trace& trace) {
    return trace.decoded.pairs != nullptr;
}

RowSet operationRows(const Trace& trace) {
    return spanTableOf(trace).rowsOfSources(&SpanSource::isOfPairs);
}

TrackKey trackOfOwner(PairKind kind, std::uint32_t owner) {
    constexpr std::array kKinds{TrackKind::Thread, TrackKind::Cpu, TrackKind::Device};
    return {kKinds[indexOf(factsOf(kind).owner)], owner};
}

Tint tintOfUse(TimeUse use) {
    using enum ThreadState;
    constexpr std::array kStates{Unknown, Running, Preempted, Sleeping, Stolen};
    constexpr std::size_t kPink = 3;
    return use == TimeUse::Interrupted ? Tint{Tint::Category, kPink}
                                       : tintOfState(kStates[indexOf(use)]);
}

Operation::Operation(const Profile& profile, RowIndex row)
    : profile(profile),
      row(row),
      span(spanTableOf(*profile.trace).spanAt(row)),
      source(*spanTableOf(*profile.trace).sources()[span.source]),
      kind(pairKindOf(source)) {}

std::optional<ThreadTime> Operation::threadTime() const {
    const std::optional<ThreadId> thread = threadInside(*profile.trace, kind, span);
    return thread ? std::optional(ThreadTime{*thread, span.range()}) : std::nullopt;
}

TrackKey Operation::track() const {
    return trackOfOwner(kind, profile.trace->decoded.pairs->sets[kind].tracks[span.track].owner);
}

std::string Operation::filter() const {
    return fmt::format("kind == {} && time == {} && end == {} && {}", source.kind,
                       formatTimestamp(span.begin), formatTimestamp(span.range().end),
                       span.task != kNoTask
                           ? fmt::format("tid == {}", profile.trace->tasks.tasks[span.task].tid)
                           : fmt::format("cpu == {}", span.cpu));
}

std::string Operation::subject() const {
    return span.task == kNoTask ? ""
                                : fmt::format("{}@{}", profile.trace->tasks.tasks[span.task].tid,
                                              formatTimestamp(span.begin));
}

std::vector<DetailRow> Operation::summarize() const {
    const Trace& trace = *profile.trace;
    std::vector<DetailRow> rows{{"Duration", describeLength(span.length, span.doubts),
                                 std::string(describeDoubts(span.doubts))},
                                {"On", trackLabel(trace, track())},
                                {"From", formatTimestamp(span.begin) + " s"}};
    const auto add = [&](const char* title, const Field* field, RowIndex at) {
        if (const FieldValue value =
                field != nullptr && at != kNoSample ? field->valueOf(profile, at) : std::nullopt) {
            rows.push_back({title, field->display(profile, at, *value)});
        }
    };
    const FieldRegistry& fields = spanTableOf(trace).fields();
    add("Issued by", kind == PairKind::Block ? fields.find("thread") : nullptr, row);
    add("Wanted by", fields.find("caller"), row);
    add("Delayed for", fields.find("delay_ns"), row);
    add("Error", fields.find("error"), row);
    add("Began with", trace.fields.find("trace"), span.sample);
    add("Ended with", trace.fields.find("trace"), span.lastSample);
    // A probe without arguments prints nothing but its address, in brackets.
    std::erase_if(rows, [&](const DetailRow& each) {
        return kind == PairKind::Call && each.value.starts_with('(') && each.value.ends_with(')');
    });
    return rows;
}

std::vector<DetailSection> Operation::describe(const std::stop_token& stop) const {
    constexpr std::size_t kMostParts = 8;
    const Trace& trace = *profile.trace;
    std::vector<DetailSection> sections{{fmt::format("{} ({})", name(), source.kind), summarize()}};
    if (const std::optional<ThreadTime> time = threadTime();
        time && trace.decoded.schedule && span.length > 0) {
        const Explanation why = Explainer(profile, time->range, stop).explain({&*time, 1});
        DetailSection& section = sections.emplace_back("Where its time went");
        for (const TimePart& part :
             std::span(why.parts).first(std::min(why.parts.size(), kMostParts))) {
            section.rows.push_back({formatDuration(part.time), part.describe()});
        }
    }
    if (span.sample != kNoSample && trace.stacks[trace.samples.stack[span.sample]].size() > 1) {
        sections.push_back(describeStack(profile, trace.samples.stack[span.sample]));
    }
    return sections;
}

RowIndex findOperation(const Profile& profile, const std::string& subject) {
    const Trace& trace = *profile.trace;
    const SpanTable& table = spanTableOf(trace);
    const std::pair<std::string, std::string> parts = absl::StrSplit(subject, '@');
    if (!parts.second.empty()) {
        const Nanoseconds time = parseTimeBounds(parts.second).in(trace).begin;
        // One that begins right then, and otherwise the outermost.
        std::optional<std::pair<bool, Nanoseconds>> best;
        RowIndex found = 0;
        table.forEachOf(operationRows(trace), {}, [&](RowIndex row, const Span& span) {
            const std::pair rank(span.begin == time, span.length);
            if (span.range().contains(time) && span.task != kNoTask && rank > best &&
                std::to_string(trace.tasks.tasks[span.task].tid) == parts.first) {
                best = rank;
                found = row;
            }
        });
        if (best) {
            return found;
        }
    }
    throw UsageError("--of takes TID@TIME here: a thread, and a time at which it was in a span.");
}

} // namespace perfscope
