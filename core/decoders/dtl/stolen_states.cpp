#include "core/decoders/dtl/stolen_states.h"

#include "core/base/parallel.h"

namespace perfscope {
namespace {

/// `spans` ends with the run, which lasts until `end`.
void cutRun(const DispatchLog& log, Nanoseconds end, std::vector<StateSpan>& spans) {
    const StateSpan run = spans.back();
    const VcpuLog& vcpu = log.cpus[run.cpu];
    for (std::size_t position = vcpu.firstFrom(run.begin);
         position < vcpu.entries.size() && vcpu.entries[position].time < end; ++position) {
        const TimeRange steal =
            log.stealOf(vcpu.entries[position]).clippedTo({spans.back().begin, end});
        if (steal.duration() > 0) {
            spans.back().doubts.openEnd = false;
            spans.push_back(
                {steal.begin, *log.sampleOf(run.cpu, position), run.cpu, ThreadState::Stolen, {}});
            spans.push_back({steal.end, kNoSample, run.cpu, ThreadState::Running,
                             SpanDoubts{.openEnd = run.doubts.openEnd}});
        }
    }
}

} // namespace

void addStolenStates(const DispatchLog& log, Schedule& schedule) {
    parallelFor(schedule.threads.size(), [&](std::size_t thread) {
        ThreadStates& states = schedule.threads[static_cast<ThreadId>(thread)];
        std::vector<StateSpan> spans;
        spans.reserve(states.size());
        for (std::size_t index = 0; index < states.size(); ++index) {
            spans.push_back(states[index]);
            if (states[index].state == ThreadState::Running &&
                states[index].cpu < log.cpus.size()) {
                cutRun(log, states.rangeOf(index).end, spans);
            }
        }
        states.spans = std::move(spans);
    });
}

} // namespace perfscope
