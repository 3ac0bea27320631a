// The samples of `perf record --off-cpu`, once they are decoded.
#pragma once

#include "core/store/trace.h"

#include <algorithm>

namespace perfscope {

inline constexpr std::string_view kOffCpuField = "offcpu_ns";

/// A sample's period is the time waited. A direct sample is one wait,
/// which ends at its time; a total sums the shorter waits of a thread and stack, and has no time.
struct OffCpuSamples {
    EventId event{};
    /// In time order.
    std::vector<SampleIndex> direct;
    std::vector<SampleIndex> totals;
};

inline TimeRange waitOfDirectSample(const Trace& trace, SampleIndex sample) {
    const Nanoseconds end = trace.samples.time[sample];
    return {end - std::min(end, trace.period(sample)), end};
}

/// The `offcpu_ns` field, for the events whose samples stand for waits.
Field offCpuField(std::vector<EventId> events, FieldReader read);

} // namespace perfscope
