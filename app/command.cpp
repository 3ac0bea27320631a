#include "app/command.h"

#include "core/base/descriptor.h"
#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/query/describe.h"
#include "core/query/filter.h"
#include "core/query/weighting.h"
#include "core/query/within.h"
#include "core/store/span_table.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

namespace perfscope {
namespace {

void mentionIfLacking(const Field& field) {
    if (!field.exists()) {
        printMessage(fmt::format("No sample of this trace has the field {}.", field.name));
    }
}

void checkFilter(const std::string& text, const FieldRegistry& fields,
                 std::string_view option = "the filter") {
    try {
        const Filter filter(text, fields);
        for (const Field* field : filter.fields()) {
            mentionIfLacking(*field);
        }
    } catch (const FilterError& error) {
        throw UsageError(
            fmt::format("In {}, at column {}: {}", option, error.position() + 1, error.what()));
    }
}

void mentionIfMissed(const Trace& trace, const std::optional<TimeRange>& range,
                     const std::string& prefix = {}) {
    if (range && !trace.hasTime) {
        throw UsageError("The trace has no timestamps, so a time range cannot apply.");
    }
    if (const std::string reason = range ? explainMissedRange(trace, *range) : "";
        !reason.empty()) {
        printMessage(prefix + reason);
    }
}

void mentionIfNoSpanMatches(const Profile& profile, const Selection& selection,
                            const std::string& prefix) {
    if (spanCountOf(profile, selection) == 0) {
        printMessage(fmt::format(
            "{}No span matches {}. `perfscope report --table spans` lists their kinds and names.",
            prefix, selection.within));
    }
}

/// Also when the output goes through `head` or a pager.
std::optional<std::size_t> terminalWidth() {
    std::size_t columns = 0;
    if (const char* text = std::getenv("COLUMNS");
        text != nullptr && absl::SimpleAtoi(text, &columns) && columns > 0) {
        return columns;
    }
    struct stat output{};
    const bool isPiped = fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode);
    winsize size{};
    return ioctl(isPiped ? STDERR_FILENO : STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0
               ? std::optional(size.ws_col)
               : std::nullopt;
}

/// Reads the trace once more if files were downloaded that its stacks need.
Profile namedWithBestStacks(const LoadedTrace& loaded, const LoadOptions& options, NameDepth depth,
                            Progress& progress) {
    const Profile profile = loaded.named(depth, progress);
    const std::filesystem::path& path = profile.trace->file.path;
    return profile.names->outdatesStacks && canLoadAgain(path)
               ? loadTrace(path, options, progress).named(depth, progress)
               : profile;
}

ExitStatus printNotices(const Profile& profile, const std::string& prefix) {
    for (const Notice& notice : allNotices(profile)) {
        printMessage(prefix + notice.describe());
    }
    return profile.trace->notices.hasDamage() ? ExitStatus::Damaged : ExitStatus::Done;
}

} // namespace

Selection selectionFrom(const Arguments& arguments, const Trace& trace, FilterReach reach) {
    const Table& table = requireTable(trace, arguments.report.table);
    checkFilter(arguments.filter,
                reach == FilterReach::AnyTable ? trace.fieldsOfAnyTable() : table.fields());
    checkFilter(arguments.within, trace.fieldsOfAnyTable(), "--within");
    checkFilter(arguments.baselineWithin, trace.fieldsOfAnyTable(), "--baseline-within");
    Selection selection{.filter = bothFilters(arguments.filter, arguments.furtherFilter),
                        .within = arguments.within};
    if (arguments.time) {
        selection.range = arguments.time->in(trace);
    }
    mentionIfMissed(trace, selection.range);
    if (!arguments.event.empty() && arguments.event != kAllEventsName) {
        selection.event = findEvent(trace, arguments.event);
    }
    if (!arguments.weight.empty()) {
        selection.weight =
            table.holdsSamples() ? findWeighting(trace, arguments.weight).name : arguments.weight;
    }
    return selection;
}

Scope openScope(const Arguments& arguments, const NeedsOfCommand& needs, FilterReach reach) {
    Progress progress;
    const LoadedTrace loaded = loadTrace(arguments.file, arguments.load, progress);
    Scope scope{.selection = selectionFrom(arguments, *loaded.trace, reach),
                .shape = arguments.shape,
                .compareBy = arguments.compareBy()};
    const NameDepth depth =
        std::max({needs(*loaded.trace, scope.selection),
                  needsOfSelection(*loaded.trace, {.within = arguments.baselineWithin}),
                  needsOfSelection(*loaded.trace, scope.selection)});
    scope.profile = namedWithBestStacks(loaded, arguments.load, depth, progress);
    if (scope.profile.trace != loaded.trace) {
        // What `needs` has kept refers to the trace that it saw.
        needs(scope.trace(), scope.selection);
    }
    if (arguments.hasBaseline()) {
        const Profile other =
            arguments.baseline.empty()
                ? scope.profile
                : namedWithBestStacks(loadTrace(arguments.baseline, arguments.load, progress),
                                      arguments.load, depth, progress);
        scope.baseline = baselineFor(scope.profile, scope.selection, other, arguments.baselineTime,
                                     arguments.baselineWithin);
        inTheBaseline([&] {
            mentionIfMissed(*other.trace, scope.baseline->selection.range, kInTheBaseline);
            mentionIfNoSpanMatches(other, scope.baseline->selection, kInTheBaseline);
        });
    }
    mentionIfNoSpanMatches(scope.profile, scope.selection, {});
    return scope;
}

NameDepth needsOfFields(std::span<const Field> fields) {
    NameDepth depth = NameDepth::None;
    for (const Field& field : fields) {
        mentionIfLacking(field);
        depth = std::max(depth, field.needs);
    }
    return depth;
}

TableStyle styleFrom(const Arguments& arguments) {
    const std::string& name = arguments.format;
    if (name == "table" || (name.empty() && isatty(STDOUT_FILENO) != 0)) {
        return {TableFormat::Table, terminalWidth()};
    }
    if (name == "json") {
        return {TableFormat::Json};
    }
    return {name == "csv" ? TableFormat::Csv : TableFormat::Tsv};
}

void printTable(const ResultTable& table, const Arguments& arguments) {
    OutputFile out("-", {});
    writeRows(table, styleFrom(arguments), [&](std::string_view bytes) { out.write(bytes); });
    out.commit();
    if (!table.remark.empty()) {
        printMessage(table.remark);
    }
}

void mentionIfWithoutSpans(const Trace& trace, std::string_view table) {
    const SpanTable* spans = findSpanTable(trace, table);
    if (spans != nullptr && spans->sources().empty()) {
        printMessage(table == kCountersTable
                         ? "The trace has no counters. Record with `perf stat record -I 100`, or "
                           "with -e power:cpu_frequency, power:cpu_idle or kmem:rss_stat."
                         : "The trace has no spans. For the states of threads, record with "
                           "--switch-events; for system calls, with `perf trace record`.");
    }
}

void printMessage(std::string_view text) {
    writeAll(STDERR_FILENO, "perfscope: " + escaped(text) + "\n");
}

ExitStatus finishWithNotices(const Scope& scope) {
    const ExitStatus status = printNotices(scope.profile, {});
    const bool hasOtherTrace =
        scope.baseline && scope.baseline->profile.trace != scope.profile.trace;
    return hasOtherTrace ? std::max(status, printNotices(scope.baseline->profile, kInTheBaseline))
                         : status;
}

} // namespace perfscope
