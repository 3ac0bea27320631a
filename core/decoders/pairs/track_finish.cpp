#include "core/decoders/pairs/track_finish.h"

namespace perfscope {
namespace {

/// A thread cannot go to another CPU, finish there, begin again and come back in less.
constexpr Nanoseconds kShortestAbsence = 20'000;

/// Whether nothing but its first beginning and its last end is missing.
bool isOrderly(const PairedTrack& track) {
    const auto isAmiss = [&](const PairedSpan& span) {
        return (span.doubts.openBegin && &span != &track.spans.front()) ||
               (span.doubts.openEnd && &span != &track.spans.back());
    };
    return std::ranges::none_of(track.spans, isAmiss);
}

/// The call that a thread was in when the recording began or ended has lasted at least until then.
void reachEdges(const Trace& trace, const LostStretches& lost, PairedTrack& track) {
    const Thread& thread = trace.tasks.threads[ThreadId{track.owner}];
    track.life = {std::min(std::max(thread.started.value_or(0), trace.span.begin),
                           track.sampleTimes[track.spans.front().first]),
                  std::max(std::min(thread.exited.value_or(kNoTime), trace.span.end),
                           track.sampleTimes[track.spans.back().last])};
    for (PairedSpan* span : {&track.spans.front(), &track.spans.back()}) {
        span->reachesEdge = span->doubts.isOpen();
        span->reachesEdge = span->reachesEdge && !lost.firstLoss(track.rangeOf(*span), kNoCpu);
    }
}

/// Its end may be that of another operation, so it is known to have lasted only until `time`.
void cutAt(const Trace& trace, Nanoseconds time, PairedSpan& span) {
    span.last = std::clamp(trace.samples.lowerBound(time + 1), span.first + 1, span.last + 1) - 1;
    span.error = 0;
    span.doubts.openEnd = true;
}

void cutDoubtful(const Trace& trace, PairKind kind, const LostStretches& lost, bool strays,
                 PairedTrack& track) {
    for (PairedSpan& span : track.spans) {
        if (span.doubts.isOpen()) {
            continue;
        }
        const TimeRange range = track.rangeOf(span);
        const CpuNumber cpu = trace.samples.cpu[span.first];
        const bool stayed =
            factsOf(kind).owner == PairOwner::Cpu ||
            (cpu == trace.samples.cpu[span.last] && range.duration() < kShortestAbsence);
        if (const auto loss = lost.firstLoss(range, stayed ? cpu : kNoCpu)) {
            cutAt(trace, *loss, span);
            span.doubts.lost = true;
        }
        if (strays && !stayed) {
            cutAt(trace, range.begin, span);
        }
    }
}

/// Each takes the first level that is free, which for spans that nest is their depth.
void assignLevels(PairedTrack& track) {
    std::vector<Nanoseconds> busyUntil(1);
    for (PairedSpan& span : track.spans) {
        const TimeRange range = track.rangeOf(span);
        std::size_t level = 0;
        while (level < PairedSpan::kDeepestLevel && busyUntil[level] > range.begin) {
            busyUntil.resize(std::max(busyUntil.size(), ++level + 1));
        }
        busyUntil[level] = range.end;
        span.level = static_cast<std::uint8_t>(level);
    }
    track.levelCount = busyUntil.size();
}

} // namespace

void finishTrack(const Trace& trace, PairKind kind, const LostStretches& lost, bool missesCpus,
                 PairedTrack& track) {
    const bool orderly = isOrderly(track);
    // Calls also lack returns where they were inlined or unwound, so only system calls reach.
    if (kind == PairKind::Syscall && orderly && !missesCpus) {
        reachEdges(trace, lost, track);
    }
    // An unmatched event shows that the thread also ran on the CPUs that were not recorded.
    if (const bool strays = missesCpus && !orderly; strays || !lost.empty()) {
        cutDoubtful(trace, kind, lost, strays, track);
    }
    assignLevels(track);
}

} // namespace perfscope
