// A lane for the absences of each virtual CPU, from the POWER dispatch trace log.
#include "core/decoders/dtl/dispatch_log.h"
#include "core/export/trace_lanes.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

void appendAbsence(const LaneSource& source, const DispatchLog& log, const DispatchEntry& entry,
                   const EventLane& lane, std::string& out) {
    const TimeRange steal = log.stealOf(entry);
    const std::string arguments = fmt::format(
        R"("preempt_reason":{},"dispatch_reason":{},"processor_id":{})",
        jsonString(reasonName(ReasonKind::Preempt, entry.preemptReason)),
        jsonString(reasonName(ReasonKind::Dispatch, entry.dispatchReason)), entry.processor);
    const auto append = [&](std::string_view name, TimeRange range) {
        if (source.clipped(range).duration() > 0) {
            lane.appendSlice(out, name, source.clipped(range), arguments);
        }
    };
    append(entry.preemptReason == kCedeReason ? R"("Ceded")" : R"("Waiting")",
           {entry.time, steal.begin});
    append(R"("Steal")", steal);
}

} // namespace

void writeHypervisorLanes(const LaneSource& source, TraceEventFile& file) {
    const Trace& trace = source.trace();
    const DispatchLog* log = timedDispatchLog(trace);
    if (log == nullptr) {
        return;
    }
    // Without the range, because an absence that began before it may reach into it.
    const SampleSet samples = selectSamples(
        source.profile(), {.event = log->event, .filter = source.selection.filter}, source.stop);
    std::vector<std::vector<const DispatchEntry*>> entriesByCpu(log->cpus.size());
    for (std::size_t position = 0; position < samples.size(); ++position) {
        const DispatchEntry& entry = log->entryOf(trace, samples[position]);
        if (entry.time != kNoTime && log->absenceOf(entry).overlap(source.range()) > 0) {
            entriesByCpu[trace.samples.cpu[samples[position]]].push_back(&entry);
        }
    }
    std::optional<LaneGroup> group;
    for (std::size_t cpu = 0; cpu < entriesByCpu.size(); ++cpu) {
        const std::vector<const DispatchEntry*>& entries = entriesByCpu[cpu];
        if (entries.empty()) {
            continue;
        }
        group = group ? group : file.addGroup("Hypervisor");
        const EventLane lane = file.addLane(*group, fmt::format("vCPU {}", cpu), cpu);
        file.writeEvents(entries.size(), [&](std::size_t index, std::string& out) {
            appendAbsence(source, *log, *entries[index], lane, out);
        });
    }
}

} // namespace perfscope
