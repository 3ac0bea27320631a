#include "core/decoders/pairs/time_use.h"

#include "core/decoders/scheduling/schedule.h"

namespace perfscope {
namespace {

/// Cuts the CPU's interrupts of one kind out of a run, and gives the rest to `visitRest`.
void cutInterrupts(const Trace& trace, PairKind kind, CpuNumber cpu, const Stretch& run,
                   StretchVisitor visit, StretchVisitor visitRest) {
    Stretch rest = run;
    if (const PairedTrack* track = findPairedTrack(trace, kind, cpu)) {
        for (std::size_t position = track->firstAround(run.range.begin);
             position < track->spans.size() && track->rangeOf(position).begin < run.range.end;
             position = track->after(position)) {
            const TimeRange inside = track->rangeOf(position).clippedTo(rest.range);
            if (inside.begin > rest.range.begin) {
                visitRest({{rest.range.begin, inside.begin}, run.use, run.state});
            }
            if (inside.duration() > 0) {
                visit({inside, TimeUse::Interrupted, run.state, kind, track->spans[position].name});
            }
            rest.range.begin = inside.end;
        }
    }
    if (rest.range.duration() > 0) {
        visitRest(rest);
    }
}

} // namespace

void forEachStretch(const Trace& trace, ThreadId thread, TimeRange range, StretchVisitor visit) {
    const Schedule* schedule = trace.decoded.schedule.get();
    const ThreadStates* states = schedule != nullptr ? schedule->statesOf(thread) : nullptr;
    Nanoseconds reached = range.begin;
    for (std::size_t index = states != nullptr ? states->firstFrom(range.begin) : 0;
         states != nullptr && index < states->size() && (*states)[index].begin < range.end;
         ++index) {
        const StateSpan& state = (*states)[index];
        const Stretch stretch{states->rangeOf(index).clippedTo(range), useOfState(state.state),
                              index};
        if (stretch.range.begin > reached) {
            visit({{reached, stretch.range.begin}});
        }
        reached = stretch.range.end;
        if (stretch.use == TimeUse::Running) {
            // Hard interrupts nest in soft ones.
            cutInterrupts(
                trace, PairKind::Irq, state.cpu, stretch, visit, [&](const Stretch& rest) {
                    cutInterrupts(trace, PairKind::Softirq, state.cpu, rest, visit, visit);
                });
        } else if (stretch.range.duration() > 0) {
            visit(stretch);
        }
    }
    if (reached < range.end) {
        visit({{reached, range.end}});
    }
}

std::optional<ThreadId> threadInside(const Trace& trace, PairKind kind, const Span& span) {
    if (factsOf(kind).owner != PairOwner::Thread) {
        return std::nullopt;
    }
    const ThreadId thread = trace.tasks.tasks[span.task].thread;
    const bool isHandedOver =
        kind == PairKind::Asked && span.lastSample != kNoSample &&
        trace.tasks.tasks[trace.samples.task[span.lastSample]].thread != thread;
    return isHandedOver ? std::nullopt : std::optional(thread);
}

} // namespace perfscope
