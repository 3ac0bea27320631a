#include "core/decoders/scheduling/schedule_spans.h"

#include "core/decoders/scheduling/wait.h"
#include "core/decoders/scheduling/waker.h"

namespace perfscope {
namespace {

/// Both parts of a wait have the sample with its blocking stack.
void fillState(const TaskTable& tasks, const ThreadStates& states, Span& span) {
    const StateSpan& state = states[span.position];
    span.begin = state.begin;
    span.length = states.rangeOf(span.position).duration();
    span.task = tasks.taskAt(ThreadId{span.track}, span.begin);
    span.name = static_cast<std::uint16_t>(state.state);
    span.cpu = state.cpu;
    span.use = useOfState(state.state);
    span.doubts = state.doubts;
    span.ownsSample = !continuesWait(states, span.position);
    const StateSpan& first = span.ownsSample ? state : states[span.position - 1];
    // The dispatch entry has spans of its own, under which its fields are added up.
    span.ownsSample = span.ownsSample && state.state != ThreadState::Stolen;
    if (first.state == ThreadState::Stolen ||
        (isWaiting(first.state) && first.state != ThreadState::Queued)) {
        span.sample = first.cause;
    }
}

/// A run is cut where its thread gets another name, as at an exec. The track has a position for
/// each later name, after those of its states.
void fillStateOrRestOfRun(const TaskTable& tasks, const ThreadStates& states, Span& span) {
    const std::vector<TaskId>& names = tasks.threads[ThreadId{span.track}].tasks;
    const bool isRest = span.position >= states.size();
    const TaskId renamed = isRest ? names[span.position - states.size() + 1] : kNoTask;
    if (isRest) {
        span.position = states.indexAt(tasks.tasks[renamed].since).value_or(0);
    }
    fillState(tasks, states, span);
    span.isRow =
        !isRest && (span.length > 0 || !span.doubts.isOpen() || span.use == TimeUse::Running);
    if (span.use != TimeUse::Running || names.size() == 1) {
        return;
    }
    const TimeRange run = span.range();
    if (isRest) {
        span.begin = tasks.tasks[renamed].since;
        span.task = tasks.taskAt(ThreadId{span.track}, span.begin);
        span.isRow = span.task == renamed && run.begin < span.begin && span.begin < run.end;
        span.doubts.openBegin = false;
    }
    const auto next =
        std::ranges::upper_bound(names.begin() + 1, names.end(), span.begin, {},
                                 [&](TaskId task) { return tasks.tasks[task].since; });
    const Nanoseconds end =
        next == names.end() ? run.end : std::min(run.end, tasks.tasks[*next].since);
    span.length = end - span.begin;
    span.doubts.openEnd = span.doubts.openEnd && end == run.end;
}

void fillWait(const TaskTable& tasks, const ThreadStates& states, Span& span) {
    span.isRow = isWaiting(states[span.position].state) && !continuesWait(states, span.position);
    if (!span.isRow) {
        return;
    }
    fillState(tasks, states, span);
    const Wait wait = waitOfSpan(states, ThreadId{span.track}, span.position);
    span.length = wait.range.duration();
    span.queuedFrom = wait.wakeup ? wait.wakeup->time : kNoTime;
    span.doubts = wait.doubts;
    span.isRow = span.length > 0;
}

} // namespace

void addScheduleSpans(Trace& trace) {
    const auto& threads = trace.decoded.schedule->threads;
    SpanSource source{.kind = "state"};
    for (std::size_t state = 0; state < kThreadStateCount; ++state) {
        source.names.emplace_back(stateName(static_cast<ThreadState>(state)));
    }
    for (const ThreadStates& states : threads) {
        source.trackSizes.push_back(states.size());
    }
    source.fields.push_back(
        {{.name = "waker",
          .description = "The thread or the interrupt that ended the wait",
          .type = FieldType::Text,
          .appendText = [](const Profile& profile, std::uint64_t code,
                           std::string& out) { out += Waker::ofCode(code).label(*profile.trace); }},
         [&trace, &threads](const Span& span, const Reading&) {
             const ThreadId thread{span.track};
             const std::optional<Waker> waker =
                 isWaiting(static_cast<ThreadState>(span.name))
                     ? findWaker(trace, waitOfSpan(threads[thread], thread, span.position))
                     : std::nullopt;
             return waker ? FieldValue(waker->code()) : std::nullopt;
         }});
    SpanSource waits = source;
    waits.table = kWaitsTable;
    waits.kind = "wait";
    waits.fill =
        eachSpan([&](Span& span) { fillWait(trace.tasks, threads[ThreadId{span.track}], span); });

    for (const ThreadId thread : threads.ids()) {
        source.trackSizes[indexOf(thread)] +=
            threads[thread].empty() ? 0 : trace.tasks.threads[thread].tasks.size() - 1;
    }
    source.fill = eachSpan([&](Span& span) {
        fillStateOrRestOfRun(trace.tasks, threads[ThreadId{span.track}], span);
    });
    trace.spanSources.insert(trace.spanSources.end(), {source, waits});
}

} // namespace perfscope
