#include "core/decoders/scheduling/wait.h"

namespace perfscope {
namespace {

const ThreadStates* statesIn(const Trace& trace, ThreadId thread) {
    const auto* schedule = trace.decoded.schedule.get();
    return schedule != nullptr ? schedule->statesOf(thread) : nullptr;
}

} // namespace

Wait waitOfSpan(const ThreadStates& states, ThreadId thread, std::size_t index) {
    const WaitSpans spans = waitAround(states, index);
    const StateSpan& first = states[spans.first];
    const StateSpan& last = states[spans.last];
    Wait wait{.thread = thread,
              .range = {first.begin, states.rangeOf(spans.last).end},
              .state = first.state,
              .doubts = {.openBegin = first.doubts.openBegin, .openEnd = last.doubts.openEnd}};
    if (first.state != ThreadState::Queued && first.cause != kNoSample) {
        wait.cause = first.cause;
    }
    if (last.state == ThreadState::Queued && last.cause != kNoSample) {
        wait.wakeup = {last.begin, last.cause, last.doubts.wokenByInterrupt,
                       last.doubts.wokenByHardInterrupt};
    } else if (isBlocked(last.state) && spans.last + 1 < states.size()) {
        // A wake-up is still known when the return to a CPU is not.
        const StateSpan& next = states[spans.last + 1];
        if (next.state == ThreadState::Unknown && next.cause != kNoSample) {
            wait.wakeup = {next.begin, next.cause, next.doubts.wokenByInterrupt,
                           next.doubts.wokenByHardInterrupt};
            wait.doubts.openEnd = true;
        }
    }
    return wait;
}

std::optional<Wait> waitAt(const Trace& trace, ThreadId thread, Nanoseconds time) {
    const ThreadStates* states = statesIn(trace, thread);
    const std::optional<std::size_t> index =
        states != nullptr ? states->indexAt(time) : std::nullopt;
    return index && isWaiting((*states)[*index].state)
               ? std::optional(waitOfSpan(*states, thread, *index))
               : std::nullopt;
}

std::optional<Wait> blockedWaitBefore(const Trace& trace, ThreadId thread, Nanoseconds time) {
    // Keeps the search short for a thread that is only ever preempted.
    constexpr std::size_t kMostSpansBack = 10'000;
    const ThreadStates* states = statesIn(trace, thread);
    if (states == nullptr) {
        return std::nullopt;
    }
    const std::size_t end = states->firstFrom(time);
    for (std::size_t back = 1; back <= std::min(end, kMostSpansBack); ++back) {
        const StateSpan& span = (*states)[end - back];
        if (span.doubts.lost) {
            break;
        }
        if (isBlocked(span.state)) {
            return waitOfSpan(*states, thread, end - back);
        }
    }
    return std::nullopt;
}

std::optional<ThreadId> wakerOf(const Trace& trace, const Wait& wait) {
    if (!wait.wakeup || wait.wakeup->byInterrupt) {
        return std::nullopt;
    }
    const TaskId task = trace.samples.task[wait.wakeup->sample];
    return task != kNoTask && trace.tasks.tasks[task].tid > 0
               ? std::optional(trace.tasks.tasks[task].thread)
               : std::nullopt;
}

std::optional<Wait> waitOfWaker(const Trace& trace, const Wait& wait) {
    const std::optional<ThreadId> waker = wakerOf(trace, wait);
    return waker && *waker != wait.thread ? blockedWaitBefore(trace, *waker, wait.wakeup->time)
                                          : std::nullopt;
}

std::vector<Wait> chainOfWakers(const Trace& trace, const Wait& wait) {
    constexpr std::size_t kLongestChain = 32;
    std::vector<Wait> chain{wait};
    while (chain.size() < kLongestChain) {
        const std::optional<Wait> next = waitOfWaker(trace, chain.back());
        if (!next || next->range.end <= wait.range.begin) {
            break;
        }
        chain.push_back(*next);
    }
    return chain;
}

} // namespace perfscope
