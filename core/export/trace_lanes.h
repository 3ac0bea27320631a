// The lanes of a trace-event file: of samples, spans and counters.
#pragma once

#include "core/export/label_texts.h"
#include "core/export/trace_events.h"
#include "core/query/selection.h"

namespace perfscope {

struct LaneSource {
    const CallPaths& paths;
    const Selection& selection;
    std::stop_token stop;
    /// Each label as a frame of a folded stack inside a JSON string.
    LabelTexts foldedNames;

    const Profile& profile() const { return paths.labels().profile(); }
    const Trace& trace() const { return *profile().trace; }
    TimeRange clipped(TimeRange range) const {
        return range.clippedTo(selection.range.value_or(kAllTime));
    }
    /// `,"stack":"main;parse"`, or nothing when a transform drops the stack or it is empty.
    void appendStackArgument(std::string& out, StackId stack) const;
};

/// Within a process, a thread's lanes lie together, in this order.
enum class ThreadLane { States, Operations, Samples };
constexpr std::size_t sortIndexOf(ThreadId thread, ThreadLane lane) {
    return 3 * indexOf(thread) + indexOf(lane);
}

/// Returns the number of selected samples that have no time, and so no place.
std::size_t writeSampleLanes(const LaneSource& source, TraceEventFile& file);
void writeSpanLanes(const LaneSource& source, TraceEventFile& file);
void writeCounterLanes(const LaneSource& source, TraceEventFile& file);

} // namespace perfscope
