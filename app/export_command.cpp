// `perfscope export`: the selection in another tool's format.
#include "app/command.h"
#include "core/base/errors.h"
#include "core/export/export.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

void mentionChosenEvent(const Trace& trace, const Selection& selection) {
    const Weighting weighting = findWeighting(trace, selection.weight);
    const Field* field = weighting.countsTheEvent ? nullptr : trace.fields.find(weighting.field);
    const auto eventCount = std::ranges::count_if(sampledEvents(trace), [&](EventId event) {
        return field == nullptr || field->appliesTo(event);
    });
    if (!selection.event && !weighting.ofTime && eventCount > 1) {
        printMessage(fmt::format("Exported the event {}; --event chooses another.",
                                 eventArgument(trace, *weighting.eventFor(trace, {}))));
    }
}

ExitStatus runExport(const Arguments& arguments) {
    const ExportFormat& format = exportFormatNamed(arguments.to);
    if (arguments.hasBaseline() && !format.compares) {
        throw UsageError(fmt::format("{} cannot show a baseline; --to svg can.", format.name));
    }
    const Scope source = openScope(
        arguments, [](const Trace&, const Selection&) { return NameDepth::Lines; },
        format.readsSpans ? FilterReach::AnyTable : FilterReach::OwnTable);
    std::error_code absent;
    // OutputFile knows a trace by its first bytes, which a compressed one does not have.
    const bool targetIsBaseline = equivalent(arguments.output, arguments.baseline, absent);
    OutputFile out(arguments.output, targetIsBaseline ? arguments.baseline : arguments.file);
    const ExportResult result = format.write(source, out, {});
    out.commit();

    mentionChosenEvent(source.trace(), source.selection);
    if (result.isEmpty) {
        printMessage("The selection is empty.");
    }
    if (!result.remark.empty()) {
        printMessage(result.remark);
    }
    return finishWithNotices(source);
}

const Registration<Command> kExportCommand(
    {.rank = 40,
     .name = "export",
     .description = "Write folded stacks, a pprof profile, a Perfetto timeline or a flame graph",
     .options = {Option::To, Option::Output, Option::Weight, Option::Baseline, Option::Transforms,
                 Option::Group},
     .run = runExport});

} // namespace
} // namespace perfscope
