#include "core/query/waits/thread_times.h"

#include <algorithm>
#include <mutex>
#include <tuple>

namespace perfscope {
namespace {

void countRun(const SelectedSpans& spans, std::size_t index, ThreadTimes& times) {
    const ThreadStates& states = spans.states;
    const StateSpan& run = states[index];
    if (!run.doubts.openEnd && states.rangeOf(index).end <= spans.range.end) {
        ++times.switches;
        times.preemptions +=
            index + 1 < states.size() && states[index + 1].state == ThreadState::Preempted;
    }
    if (run.cpu != kNoCpu) {
        // A wait remembers the CPU that the thread left.
        const CpuNumber before = index > 0 ? states[index - 1].cpu : kNoCpu;
        times.migrations = times.migrations.value_or(0) + (before != kNoCpu && before != run.cpu &&
                                                           spans.range.contains(run.begin));
    }
}

ThreadTimes timesOf(const SelectedSpans& spans) {
    ThreadTimes times;
    times.thread = spans.thread;
    std::vector<Nanoseconds> delays;
    for (std::size_t index = spans.begin; index < spans.end; ++index) {
        if (!spans.has(index)) {
            continue;
        }
        const StateSpan& span = spans.states[index];
        const Nanoseconds length = spans.states.rangeOf(index).overlap(spans.range);
        times.states[indexOf(span.state)] += length;
        if (span.state == ThreadState::Running) {
            countRun(spans, index, times);
        } else if (isRunnable(span.state) && !span.doubts.isOpen()) {
            delays.push_back(length);
        }
    }
    times.delays = summarize(delays);
    return times;
}

} // namespace

std::vector<ThreadTimes> threadTimes(const Profile& profile, const Selection& selection,
                                     const std::stop_token& stop) {
    std::vector<ThreadTimes> all;
    std::mutex mutex;
    forEachSelectedThread(profile, selection, stop, [&](const SelectedSpans& spans) {
        const ThreadTimes times = timesOf(spans);
        const std::scoped_lock lock(mutex);
        all.push_back(times);
    });
    std::ranges::sort(all, std::greater(), [](const ThreadTimes& times) {
        return std::tuple(times.in(ThreadState::Running) + times.runnable(), times.blocked(),
                          ~indexOf(times.thread));
    });
    return all;
}

} // namespace perfscope
