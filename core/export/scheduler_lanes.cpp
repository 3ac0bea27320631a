// A lane for who ran on each CPU, and one for the states of each thread.
#include "core/export/trace_lanes.h"
#include "core/query/waits/span_selection.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

using SpansByThread = IdVector<ThreadId, std::optional<SelectedSpans>>;

/// `,"doubt":"..."` for what the trace does not show of a span.
std::string_view doubtArgument(SpanDoubts doubts) {
    if (doubts.lost) {
        return R"(,"doubt":"records were lost during it")";
    }
    return doubts.isOpen() ? R"(,"doubt":"it may have been longer")" : "";
}

bool runIsSelected(const Task& task, Nanoseconds time, const SpansByThread& selected) {
    const std::optional<SelectedSpans>& spans = selected[task.thread];
    const std::optional<std::size_t> index = spans ? spans->states.indexAt(time) : std::nullopt;
    return index && *index >= spans->begin && *index < spans->end && spans->has(*index);
}

void writeCpuLanes(const LaneSource& source, const Schedule& schedule,
                   const SpansByThread& selected, TraceEventFile& file) {
    const TaskTable& tasks = source.trace().tasks;
    std::optional<LaneGroup> group;
    for (std::size_t cpu = 0; cpu < schedule.cpus.size(); ++cpu) {
        const CpuRuns& runs = schedule.cpus[cpu];
        if (runs.empty()) {
            continue;
        }
        group = group ? group : file.addGroup("Scheduler");
        const EventLane lane = file.addLane(*group, fmt::format("CPU {}", cpu), cpu);
        file.writeEvents(runs.size(), [&](std::size_t index, std::string& out) {
            const TimeRange range = source.clipped(runs.rangeOf(index));
            if (range.duration() == 0 || runs[index].task == kNoTask) {
                return;
            }
            const Task& task = tasks.tasks[runs[index].task];
            if (task.tid != 0 &&
                (source.selection.filter.empty() || runIsSelected(task, range.begin, selected))) {
                lane.appendSlice(out, jsonString(task.comm.value_or(tasks.label(task.thread))),
                                 range,
                                 fmt::format(R"("pid":{},"tid":{}{})", task.pid, task.tid,
                                             doubtArgument(runs[index].doubts)));
            }
        });
    }
}

std::string stateArguments(const LaneSource& source, const SelectedSpans& spans,
                           std::size_t index) {
    const Trace& trace = source.trace();
    const StateSpan& span = spans.states[index];
    std::string arguments(doubtArgument(span.doubts));
    if (span.cpu != kNoCpu) {
        arguments += fmt::format(R"(,"cpu":{})", span.cpu);
    }
    if (span.state == ThreadState::Queued) {
        if (const auto waker = wakerOf(trace, waitOfSpan(spans.states, spans.thread, index))) {
            arguments += R"(,"woken by":)" + jsonString(trace.tasks.label(*waker));
        }
    } else if (span.cause != kNoCause) {
        source.appendStackArgument(arguments, trace.samples.stack[span.cause]);
    }
    return arguments.erase(0, 1);
}

void writeStateLane(const LaneSource& source, const SelectedSpans& spans, TraceEventFile& file) {
    std::vector<std::size_t> shown;
    for (std::size_t index = spans.begin; index < spans.end; ++index) {
        if (spans.has(index) && spans.states[index].state != ThreadState::Unknown &&
            spans.states.rangeOf(index).overlap(source.range()) > 0) {
            shown.push_back(index);
        }
    }
    if (shown.empty()) {
        return;
    }
    const TaskTable& tasks = source.trace().tasks;
    const EventLane lane = file.addLane(file.groupOf(tasks.threads[spans.thread].process),
                                        tasks.label(spans.thread) + " state",
                                        sortIndexOf(spans.thread, ThreadLane::States));
    file.writeEvents(shown.size(), [&](std::size_t position, std::string& out) {
        const std::size_t index = shown[position];
        lane.appendSlice(out, jsonString(stateName(spans.states[index].state)),
                         source.clipped(spans.states.rangeOf(index)),
                         stateArguments(source, spans, index));
    });
}

} // namespace

void writeSchedulerLanes(const LaneSource& source, TraceEventFile& file) {
    const auto* schedule = source.trace().extension<Schedule>();
    if (schedule == nullptr) {
        return;
    }
    SpansByThread selected(source.trace().tasks.threads.size());
    forEachSelectedThread(
        source.profile(), source.selection, source.stop,
        [&](const SelectedSpans& spans) { selected[spans.thread].emplace(spans); });
    writeCpuLanes(source, *schedule, selected, file);
    for (const std::optional<SelectedSpans>& spans : selected) {
        if (spans) {
            writeStateLane(source, *spans, file);
        }
    }
}

} // namespace perfscope
