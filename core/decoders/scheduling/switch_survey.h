// What has to be known of a trace's switches before they are replayed: whom and when they cover.
#pragma once

#include "core/decoders/decoder.h"
#include "core/decoders/scheduling/scheduler_events.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

namespace perfscope {

inline bool isSwitchRecord(const SideBandRecord& record) {
    return record.type == RecordType::Switch || record.type == RecordType::SwitchCpuWide;
}

/// Whether the recording asked for switch records, even if no thread then switched.
bool asksForSwitchRecords(const Trace& trace);

struct SwitchSurvey {
    ScheduleSources sources;
    /// The trace's span, stretched over the records of tasks and switches.
    TimeRange span;
    /// Unless system-wide: the tids whose switches were recorded.
    absl::flat_hash_set<std::int32_t> tracedTids;
    /// Inside a pid namespace: the trace's tid for each of the kernel's that the samples reveal.
    absl::flat_hash_map<std::int32_t, std::int32_t> localTids;
    /// How many CPUs the switches were recorded on, if not on all.
    std::optional<std::size_t> fewerCpus;
};

SwitchSurvey surveySwitches(const DecodeContext& context, const SchedulerEvents& events);

} // namespace perfscope
