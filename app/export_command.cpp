// `perfscope export`: the selection in another tool's format.
#include "app/command.h"
#include "core/base/errors.h"
#include "core/export/export.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

ExportBaseline loadExportBaseline(Arguments arguments, const ExportSource& current) {
    const Trace& trace = *current.profile.trace;
    if (const auto event =
            current.selection.event ? current.selection.event : defaultEvent(trace)) {
        arguments.event = trace.events[*event].name;
    }
    arguments.time = arguments.baselineTime;
    ExportBaseline baseline{
        .profile = current.profile,
        .compareBy = arguments.compare == "absolute" ? CompareBy::Absolute : CompareBy::Share};
    if (arguments.baseline.empty()) {
        baseline.label = "the time " + formatTimeRange(*arguments.time);
    } else {
        Progress progress;
        baseline.profile = loadTrace(arguments.baseline, arguments.load, progress)
                               .named(NameDepth::Lines, progress);
        baseline.label = arguments.baseline.filename().string();
    }
    try {
        baseline.selection = selectionFrom(arguments, *baseline.profile.trace);
    } catch (const UsageError& error) {
        throw UsageError(std::string("In the baseline: ") + error.what());
    }
    return baseline;
}

void mentionChosenEvent(const Trace& trace, const Selection& selection) {
    const bool countsAnEvent = selection.weight == "period" || selection.weight == "samples";
    const auto sampled =
        trace.eventsWhere([](const Event& event) { return event.sampleCount > 0; });
    if (!selection.event && countsAnEvent && sampled.size() > 1) {
        printMessage(fmt::format("Exported the event {}; --event chooses another.",
                                 trace.events[*defaultEvent(trace)].name));
    }
}

ExitStatus runExport(const Arguments& arguments) {
    const ExportFormat& format = exportFormatNamed(arguments.to);
    const bool compares = !arguments.baseline.empty() || arguments.baselineTime;
    if (compares && !format.compares) {
        throw UsageError(fmt::format("{} cannot show a baseline; --to svg can.", format.name));
    }
    Progress progress;
    const LoadedTrace loaded = loadTrace(arguments.file, arguments.load, progress);
    const Selection selection = selectionFrom(arguments, *loaded.trace);
    ExportSource source{loaded.named(NameDepth::Lines, progress), selection};
    if (compares) {
        source.baseline = loadExportBaseline(arguments, source);
    }
    std::error_code absent;
    // OutputFile knows a trace by its first bytes, which a compressed one does not have.
    const bool targetIsBaseline = equivalent(arguments.output, arguments.baseline, absent);
    OutputFile out(arguments.output, targetIsBaseline ? arguments.baseline : arguments.file);
    const ExportResult result = format.write(source, out, {});
    out.commit();

    mentionChosenEvent(*loaded.trace, selection);
    if (result.isEmpty) {
        printMessage("The selection is empty.");
    }
    if (!result.remark.empty()) {
        printMessage(result.remark);
    }
    const ExitStatus status = finishWithNotices(source.profile);
    return arguments.baseline.empty()
               ? status
               : std::max(status, finishWithNotices(source.baseline->profile, "In the baseline: "));
}

const Registration<Command> kExportCommand(
    {.rank = 40,
     .name = "export",
     .description = "Write folded stacks, a pprof profile, a Perfetto timeline or a flame graph",
     .options = {Option::To, Option::Output, Option::Weight, Option::Baseline, Option::Compare},
     .run = runExport});

} // namespace
} // namespace perfscope
