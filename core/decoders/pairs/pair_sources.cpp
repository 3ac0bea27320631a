#include "core/decoders/pairs/pair_sources.h"

#include "core/decoders/pairs/time_use.h"
#include "core/decoders/scheduling/schedule.h"
#include "core/decoders/tracepoints/payload_words.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

void fillPaired(const Trace& trace, PairKind kind, const PairedTrack& track, Span& span) {
    const PairedSpan& paired = track.spans[span.position];
    const TimeRange range = track.rangeOf(paired);
    span.begin = range.begin;
    span.length = range.duration();
    // The task that an interrupt hits, or that a completion finds running, is a bystander.
    const PairOwner owner = factsOf(kind).owner;
    const bool hasTask =
        owner == PairOwner::Thread || (owner == PairOwner::Device && !paired.doubts.openBegin);
    span.task = hasTask ? trace.samples.task[paired.first] : kNoTask;
    span.sample = paired.doubts.openBegin ? kNoSample : paired.first;
    span.lastSample = paired.doubts.openEnd ? kNoSample : paired.last;
    span.name = paired.name;
    span.cpu = trace.samples.cpu[paired.first];
    span.doubts = paired.doubts;
}

/// How much of the selected part of `span` the outermost spans of a track cover, from `position`
/// on.
Nanoseconds coveredFrom(const PairedTrack& track, std::size_t position, const Span& span,
                        const Reading& reading) {
    Nanoseconds covered = 0;
    for (; position < track.spans.size() && track.rangeOf(position).begin < span.range().end;
         position = track.after(position)) {
        covered += span.selectedOf(track.rangeOf(position).clippedTo(span.range()), reading);
    }
    return covered;
}

bool isLockingCode(std::string_view function) {
    constexpr std::array kOwnSigns{"spin_lock", "mutex_",  "read_lock", "write_lock",
                                   "rwsem_",    "rtlock_", "rwbase_"};
    function.remove_prefix(std::min(function.find_first_not_of('_'), function.size()));
    return function.empty() || function.starts_with("down") ||
           function.starts_with("perf_trace_") || function.starts_with("traceiter_") ||
           function.starts_with("percpu_down") ||
           std::ranges::any_of(kOwnSigns,
                               [&](const char* sign) { return function.contains(sign); });
}

void appendLockCaller(const Profile& profile, std::uint64_t stack, std::string& out) {
    const Names& names = *profile.names;
    for (const FrameId frame : profile.trace->stacks[static_cast<StackId>(stack)]) {
        if (const Function& function = names.functions[names.functionOf[frame]];
            !isLockingCode(function.name)) {
            out += function.name;
            return;
        }
    }
}

class PairSourceMaker {
public:
    PairSourceMaker(const Trace& trace, PairKind kind)
        : trace_(trace), kind_(kind), set_(trace.decoded.pairs->sets[kind]) {}

    SpanSource make() {
        source_ = {.kind = std::string(factsOf(kind_).name),
                   .names = set_.names,
                   .namingAddresses = set_.namingAddresses,
                   .isOfCpus = factsOf(kind_).owner == PairOwner::Cpu,
                   .isOfPairs = true};
        for (const PairedTrack& track : set_.tracks) {
            source_.trackSizes.push_back(track.spans.size());
        }
        source_.fill = eachSpan([&trace = trace_, kind = kind_, &set = set_](Span& span) {
            fillPaired(trace, kind, set.tracks[span.track], span);
        });
        addOutcomeFields();
        addPlaceFields();
        if (trace_.decoded.schedule && factsOf(kind_).owner == PairOwner::Thread) {
            addUseFields();
        }
        return source_;
    }

private:
    /// `of` is a function of the span's track, the Span and the Reading.
    template <typename Of>
    void add(Field field, Of of) {
        source_.fields.push_back(
            {std::move(field), [&set = set_, of](const Span& span, const Reading& reading) {
                 return FieldValue(of(set.tracks[span.track], span, reading));
             }});
    }

    void addOutcomeFields() {
        add({.name = "error",
             .description = "The error that it ended with, such as EAGAIN",
             .type = FieldType::Text,
             .appendText =
                 [](const Profile& profile, std::uint64_t error, std::string& out) {
                     const std::string name =
                         profile.trace->decoded.payloadWords->systemCalls().errorName(error);
                     out += name.empty() ? fmt::format("error {}", error) : name;
                 }},
            [](const PairedTrack& track, const Span& span, const Reading&) {
                const std::uint16_t error = track.spans[span.position].error;
                return valueIf(error != 0, error);
            });
        add({"self_ns",
             "Its duration without the calls or interrupts nested in it",
             {},
             Unit::Nanoseconds},
            [kind = kind_](const PairedTrack& track, const Span& span, const Reading& reading) {
                const PairedTrack* hard =
                    kind == PairKind::Softirq
                        ? findPairedTrack(*reading.trace, PairKind::Irq, track.owner)
                        : nullptr;
                const bool nests = factsOf(kind).repeat == Repeat::Nests;
                return span.duration(reading) -
                       (nests ? coveredFrom(track, span.position + 1, span, reading) : 0) -
                       (hard != nullptr
                            ? coveredFrom(*hard, hard->firstFrom(span.begin), span, reading)
                            : 0);
            });
        if (set_.hasDelays) {
            add({"delay_ns",
                 "From when a softirq was raised or work was queued until it began",
                 {},
                 Unit::Nanoseconds},
                [](const PairedTrack& track, const Span& span, const Reading&) {
                    const Nanoseconds delay =
                        span.position < track.delays.size() ? track.delays[span.position] : kNoTime;
                    return valueIf(delay != kNoTime, delay);
                });
        }
    }

    void addPlaceFields() {
        if (kind_ == PairKind::Block) {
            add({.name = "device",
                 .description = "The major and minor number of a request's device",
                 .type = FieldType::Text,
                 .appendText = [](const Profile&, std::uint64_t device,
                                  std::string& out) { out += deviceName(device); }},
                [](const PairedTrack& track, const Span&, const Reading&) { return track.owner; });
        } else if (kind_ == PairKind::Lock) {
            add({.name = "caller",
                 .description = "The function that wanted a kernel lock",
                 .type = FieldType::Text,
                 .needs = NameDepth::Symbols,
                 .appendText = appendLockCaller},
                [](const PairedTrack&, const Span& span, const Reading& reading) {
                    const StackId stack = span.sample == kNoSample
                                              ? kEmptyStack
                                              : reading.trace->samples.stack[span.sample];
                    return valueIf(reading.trace->stacks[stack].size() > 1, indexOf(stack));
                });
        }
    }

    void addUseFields() {
        const auto addUse = [this](const char* name, TimeUse use, TimeUse also) {
            add({name, "The part of running_ns that interrupts took", {}, Unit::Nanoseconds},
                [kind = kind_, use, also](const PairedTrack&, const Span& span,
                                          const Reading& reading) {
                    const Trace& trace = *reading.trace;
                    const std::optional<ThreadId> thread = threadInside(trace, kind, span);
                    if (!thread || trace.decoded.schedule->statesOf(*thread) == nullptr) {
                        return FieldValue();
                    }
                    Nanoseconds time = 0;
                    forEachStretch(trace, *thread, span.within(reading),
                                   [&](const Stretch& stretch) {
                                       time += stretch.use == use || stretch.use == also
                                                   ? span.selectedOf(stretch.range, reading)
                                                   : 0;
                                   });
                    return FieldValue(time);
                });
        };
        using enum TimeUse;
        addUse("running_ns", Running, Interrupted);
        addUse("runnable_ns", Runnable, Runnable);
        addUse("blocked_ns", Blocked, Blocked);
        if (trace_.decoded.dispatches) {
            addUse("stolen_ns", Stolen, Stolen);
        }
        if (hasPairs(trace_, PairKind::Irq) || hasPairs(trace_, PairKind::Softirq)) {
            addUse("irq_ns", Interrupted, Interrupted);
        }
    }

    const Trace& trace_;
    PairKind kind_;
    const PairedSet& set_;
    SpanSource source_;
};

} // namespace

void addPairSources(Trace& trace) {
    for (const PairKind kind : trace.decoded.pairs->sets.ids()) {
        if (hasPairs(trace, kind)) {
            trace.spanSources.push_back(PairSourceMaker(trace, kind).make());
        }
    }
}

PairKind pairKindOf(const SpanSource& source) {
    return static_cast<PairKind>(std::ranges::find(kPairKinds, source.kind, &PairKindFacts::name) -
                                 kPairKinds.begin());
}

} // namespace perfscope
