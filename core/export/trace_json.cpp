// Trace-event JSON: the selection on a timeline.
#include "core/base/errors.h"
#include "core/export/export.h"
#include "core/export/trace_lanes.h"

#include <algorithm>

namespace perfscope {

void LaneSource::appendStackArgument(std::string& out, StackId stack) const {
    if (const std::optional<CallPath> path = paths.pathOf(stack); path && stack != kEmptyStack) {
        out += R"(,"stack":")";
        appendFoldedPath(out, *path, foldedNames);
        out += '"';
    }
}

ExportResult writeTraceJson(const Scope& source, OutputFile& out, const std::stop_token& stop) {
    if (!source.profile.trace->hasTime) {
        throw Error("The trace has no timestamps, so it cannot be exported as a timeline.");
    }
    const CallPaths paths(source.profile, source.shape, {}, stop);
    const LaneSource lanes{paths, source.selection, stop,
                           labelTexts(paths.labels(), [](const std::string& name) {
                               const std::string json = jsonString(foldedName(name));
                               return json.substr(1, json.size() - 2);
                           })};
    TraceEventFile file(source.profile.trace->tasks, out, stop);
    writeSpanLanes(lanes, file);
    writeCounterLanes(lanes, file);
    const std::size_t untimed = writeSampleLanes(lanes, file);
    file.finish();
    return {
        !file.hasEvents(),
        untimed == 0 ? "" : "Leaves out " + formatCount(untimed, "sample") + " without a time."};
}

} // namespace perfscope
