#include "core/query/spans/why_tables.h"

#include "core/base/registry.h"
#include "core/base/text.h"
#include "core/query/named_tables.h"
#include "core/query/spans/critical_path.h"
#include "core/query/spans/operation.h"
#include "core/query/within.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

/// Adds the columns that parts and steps have in common. `Row` has a `use`.
template <typename Row, typename TimeOf>
void addUseAndTime(TableOf<Row>& table, const TimeOf& timeOf) {
    table.add({"Part"}, [](const Row& row) { return titleOfUse(row.use); }).swatch =
        table.onRows([](const Row& row) { return tintOfUse(row.use); });
    table.add({"Time", Unit::Nanoseconds, {}, true}, timeOf);
}

RowLink linkToTime(ThreadTime time) {
    return {{.moment = Moment{time.range, time.thread}}};
}

std::vector<ThreadTime> timesWithin(const Scope& scope, const std::stop_token& stop) {
    std::vector<ThreadTime> times;
    const std::shared_ptr<const SpanWindows> windows =
        windowsOf(scope.profile, scope.selection, stop);
    for (const ThreadId thread : windows->threads.ids()) {
        for (const TimeRange range :
             windows->threads[thread].partsWithin(scope.selection.range.value_or(kAllTime))) {
            times.push_back({thread, range});
        }
    }
    return times;
}

ResultTable showWhy(const Scope& scope, const TableOptions& options, const std::stop_token& stop) {
    if (options.subject.empty() && scope.selection.within.empty()) {
        throw UsageError("--show why needs --within EXPR, or --of TID@TIME.");
    }
    Why why = explainSpans(scope,
                           options.subject.empty()
                               ? std::nullopt
                               : std::optional(findOperation(scope.profile, options.subject)),
                           stop);
    why.parts.remark = joinSentences(why.headline, why.parts.remark);
    return why.parts;
}

ResultTable showCriticalPath(const Scope& scope, const TableOptions& options,
                             const std::stop_token& /*stop*/) {
    const Trace& trace = scope.trace();
    const std::optional<ThreadTime> time =
        Operation(scope.profile, findOperation(scope.profile, options.subject)).threadTime();
    if (!time) {
        throw UsageError("No one thread spent that span's time in it, so it has no critical path.");
    }
    const std::vector<PathStep> steps = criticalPath(trace, *time);
    TableOf<PathStep> table(steps);
    table.add({"Began", Unit::Timestamp}, [](const PathStep& step) { return step.range.begin; });
    table.add({"Thread"},
              [&trace](const PathStep& step) { return trace.tasks.label(step.thread); });
    addUseAndTime(table, [](const PathStep& step) { return step.range.duration(); });
    table.linkOf = table.onRows(linkToTime);
    if (steps.back().range.end < time->range.end) {
        table.remark =
            fmt::format("The path is cut short after {}.", formatCount(steps.size(), "step"));
    }
    return table;
}

const Registration<NamedTable> kWhy(
    {.name = "why",
     .description = "Where the time went in the spans of --within, or in the one --of TID@TIME",
     .isAvailable = hasOperations,
     .make = showWhy});
const Registration<NamedTable> kCriticalPath(
    {.name = "critical-path",
     .description = "The threads that the span --of TID@TIME waited for, in time order",
     .needs = NameDepth::None,
     .isAvailable = hasOperations,
     .make = showCriticalPath});

} // namespace

Why explainSpans(const Scope& scope, std::optional<RowIndex> operation,
                 const std::stop_token& stop) {
    std::vector<ThreadTime> times;
    std::string subject;
    if (operation) {
        const Operation one(scope.profile, *operation);
        subject = one.name() + (one.span.doubts.isOpen() ? " took at least" : " took");
        const TaskTable& tasks = scope.trace().tasks;
        const std::string length = formatDuration(one.span.length);
        if (const std::optional<ThreadTime> own = one.threadTime()) {
            times = {*own};
        } else if (one.kind == PairKind::Block && one.span.task != kNoTask &&
                   !tasks.isIdle(one.span.task)) {
            times = {{tasks.tasks[one.span.task].thread, one.span.range()}};
            subject += fmt::format(" {}. Its issuer, {}, spent those", length,
                                   tasks.label(times.front().thread));
        } else {
            return {fmt::format("{} {}. No one thread spent that time in it.", subject, length)};
        }
    } else {
        times = timesWithin(scope, stop);
        subject = formatCount(*spanCountOf(scope.profile, scope.selection, stop), "span") + " took";
    }
    TimeRange reach{kNoTime, 0};
    for (const ThreadTime& time : times) {
        reach = {std::min(reach.begin, time.range.begin), std::max(reach.end, time.range.end)};
    }
    if (reach.begin >= reach.end) {
        return {"No thread spent any time in the selected spans."};
    }
    const Explanation explanation = Explainer(scope.profile, reach, stop).explain(times);
    const Nanoseconds total = explanation.total();
    TableOf<TimePart> table(explanation.parts);
    addUseAndTime(table, &TimePart::time);
    table.share = table.add({"Share", Unit::Share}, [total](const TimePart& part) {
        return realValue(fractionOf(part.time, total));
    });
    table.add({"Where", {}, "The innermost function first"}, &TimePart::where);
    table.add({"Cause",
               {},
               "Who held the CPU or ended the wait. Running time is shared out by its samples."},
              &TimePart::cause);
    table.linkOf = table.onRows([](const TimePart& part) { return linkToTime(part.longest); });
    table.remark = adviceOnExplaining(scope.trace());
    return {fmt::format("{} {}: {}.", subject, formatDuration(total), explanation.describeUses()),
            table};
}

} // namespace perfscope
