// Weighs stacks by the latency of their sampled accesses.
#include "core/query/weighting.h"

#include <algorithm>

namespace perfscope {
namespace {

constexpr const char* kLatencyField = "mem.latency";

std::optional<EventId> busiestLatencyEvent(const Trace& trace) {
    return std::ranges::max(trace.fields.find(kLatencyField)->events, {},
                            [&](EventId event) { return trace.events[event].sampleCount; });
}

Costs latencyCosts(const Profile& profile, const Selection& wanted, CostSplit split,
                   const std::stop_token& stop) {
    const Trace& trace = *profile.trace;
    const Field* latency = trace.fields.find(kLatencyField);
    Selection selection = wanted;
    selection.event = wanted.event ? wanted.event : busiestLatencyEvent(trace);
    if (!latency->appliesTo(*selection.event)) {
        return {.unit = Unit::Cycles,
                .remark =
                    "The samples of " + trace.events[*selection.event].name + " have no latency."};
    }
    return {sumByStack(profile, selectSamples(profile, selection, stop), latency, split, stop),
            Unit::Cycles};
}

const Registration<Weighting> kLatencyWeighting(
    {.rank = 30,
     .name = "latency",
     .title = "Memory latency",
     .description = "The cycles that the sampled memory accesses took, as perf mem report counts",
     .field = kLatencyField,
     .isAvailable = [](const Trace& trace) { return trace.fields.find(kLatencyField) != nullptr; },
     .preferredEvent = busiestLatencyEvent,
     .costs = latencyCosts});

} // namespace
} // namespace perfscope
