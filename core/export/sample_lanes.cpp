// A lane for each thread's samples: a flame chart for an event that profiles the CPU, and a mark
// with the stack for any other.
#include "core/base/errors.h"
#include "core/export/trace_lanes.h"
#include "core/query/calls/sample_spans.h"
#include "core/query/weighting.h"
#include "core/store/cpu_event.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

/// The idle task runs on every CPU at once, so it and samples without a task go by CPU.
struct LaneKey {
    std::optional<ThreadId> thread;
    CpuNumber cpu = kNoCpu;

    auto operator<=>(const LaneKey&) const = default;
};

struct LaneSamples {
    LaneKey key;
    std::vector<SampleIndex> samples;
};

/// A function that stayed on the stack through consecutive samples.
struct StackSlice {
    Label label{};
    /// Positions among the lane's samples; both are included.
    std::uint32_t first = 0;
    std::uint32_t last = 0;
};

LaneKey laneKeyOf(const Trace& trace, SampleIndex sample) {
    const TaskId id = trace.samples.task[sample];
    if (id == kNoTask) {
        return {{}, trace.samples.cpu[sample]};
    }
    const Task& task = trace.tasks.tasks[id];
    return {task.thread, task.tid == 0 ? trace.samples.cpu[sample] : kNoCpu};
}

std::vector<LaneSamples> splitIntoLanes(const Trace& trace, const RowSet& samples,
                                        std::size_t count) {
    absl::flat_hash_map<std::pair<std::optional<ThreadId>, CpuNumber>, std::size_t> placeOf;
    std::vector<LaneSamples> lanes;
    for (std::size_t position = 0; position < count; ++position) {
        const LaneKey key = laneKeyOf(trace, samples[position]);
        const auto [place, isNew] = placeOf.try_emplace({key.thread, key.cpu}, lanes.size());
        if (isNew) {
            lanes.push_back({key});
        }
        lanes[place->second].samples.push_back(samples[position]);
    }
    std::ranges::sort(lanes, {}, &LaneSamples::key);
    return lanes;
}

/// Eighths of a microsecond are exact as doubles and in nanoseconds alike, so however a reader
/// rounds, a slice never seems to outlast the one that holds it.
Nanoseconds onBinaryGrid(Nanoseconds time) {
    constexpr Nanoseconds kGrid = 125;
    return time - time % kGrid;
}

/// In the order in which they begin, callers first.
std::vector<StackSlice> joinStacks(const LaneSource& source, std::span<const SampleIndex> samples,
                                   std::span<const TimeRange> ranges) {
    std::vector<StackSlice> slices;
    std::vector<std::size_t> open;
    for (std::uint32_t position = 0; position < samples.size(); ++position) {
        throwIfStopped(source.stop);
        if (ranges[position].duration() == 0) {
            continue;
        }
        if (!open.empty() && ranges[slices[open.front()].last].end != ranges[position].begin) {
            open.clear();
        }
        const std::optional<CallPath> path =
            source.paths.pathOf(source.trace().samples.stack[samples[position]]);
        const std::uint32_t depthCount = path ? path->size() : 0;
        std::uint32_t depth = 0;
        for (; depth < std::min<std::size_t>(open.size(), depthCount) &&
               slices[open[depth]].label == path->fromRoot(depth);
             ++depth) {
            slices[open[depth]].last = position;
        }
        open.resize(depth);
        for (; depth < depthCount; ++depth) {
            open.push_back(slices.size());
            slices.push_back({path->fromRoot(depth), position, position});
        }
    }
    return slices;
}

void writeFlameChart(const LaneSource& source, std::span<const SampleIndex> samples,
                     const LabelTexts& names, const EventLane& lane, TraceEventFile& file) {
    const SampleSpans spans(source.trace(), samples);
    std::vector<TimeRange> ranges(samples.size());
    for (std::size_t position = 0; position < samples.size(); ++position) {
        const TimeRange range = source.clipped(spans.rangeAt(position));
        ranges[position] = {onBinaryGrid(range.begin), onBinaryGrid(range.end)};
    }
    const std::vector<StackSlice> slices = joinStacks(source, samples, ranges);
    file.writeEvents(slices.size(), [&](std::size_t index, std::string& out) {
        const StackSlice& slice = slices[index];
        lane.appendSlice(out, names[slice.label],
                         {ranges[slice.first].begin, ranges[slice.last].end});
    });
}

void writeMarks(const LaneSource& source, std::span<const SampleIndex> samples,
                const EventLane& lane, TraceEventFile& file) {
    const Trace& trace = source.trace();
    const std::string name =
        jsonString(trace.events[trace.wholeOf(trace.samples.event[samples.front()])].name);
    file.writeEvents(samples.size(), [&](std::size_t index, std::string& out) {
        const SampleIndex sample = samples[index];
        if (!source.paths.pathOf(trace.samples.stack[sample])) {
            return;
        }
        std::string arguments = fmt::format(R"("period":{})", trace.period(sample));
        if (trace.samples.cpu[sample] != kNoCpu) {
            arguments += fmt::format(R"(,"cpu":{})", trace.samples.cpu[sample]);
        }
        source.appendStackArgument(arguments, trace.samples.stack[sample]);
        lane.appendInstant(out, name, trace.samples.time[sample], arguments);
    });
}

EventLane addSampleLane(const TaskTable& tasks, LaneKey key, std::optional<LaneGroup>& ofNoTask,
                        TraceEventFile& file) {
    const std::string place = key.cpu == kNoCpu ? "" : fmt::format(" on CPU {}", key.cpu);
    if (!key.thread) {
        ofNoTask = ofNoTask ? ofNoTask : file.addGroup("Unknown process");
        return file.addLane(*ofNoTask, "Unknown thread" + place, key.cpu);
    }
    const Thread& thread = tasks.threads[*key.thread];
    return file.addLane(file.groupOf(thread.process), tasks.label(*key.thread) + place,
                        sortIndexOf(*key.thread, ThreadLane::Samples), thread.tid);
}

} // namespace

std::size_t writeSampleLanes(const LaneSource& source, TraceEventFile& file) {
    const Trace& trace = source.trace();
    Selection selection = source.selection;
    selection.event = findWeighting(trace, selection.weight).eventFor(trace, selection.event);
    if (!selection.event) {
        return 0;
    }
    const RowSet samples = selectSamples(source.profile(), selection, source.stop);
    std::size_t timed = samples.size();
    while (timed > 0 && trace.samples.time[samples[timed - 1]] == kNoTime) {
        --timed;
    }
    const bool isFlameChart = profilesTheCpu(trace.events[*selection.event]);
    const LabelTexts names =
        isFlameChart ? labelTexts(source.paths.labels(), jsonString) : LabelTexts();
    std::optional<LaneGroup> ofNoTask;
    for (const LaneSamples& lane : splitIntoLanes(trace, samples, timed)) {
        const EventLane added = addSampleLane(trace.tasks, lane.key, ofNoTask, file);
        if (isFlameChart) {
            writeFlameChart(source, lane.samples, names, added, file);
        } else {
            writeMarks(source, lane.samples, added, file);
        }
    }
    return samples.size() - timed;
}

} // namespace perfscope
