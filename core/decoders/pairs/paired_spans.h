// Operations that one event begins and another ends: system calls, interrupts, probed functions.
#pragma once

#include "core/store/trace.h"

#include <array>

namespace perfscope {

/// On a track, a later kind lies below an earlier one, since it happens inside that.
enum class PairKind : std::uint8_t { Asked, Call, Work, Kvm, Syscall, Lock, Softirq, Irq, Block };
inline constexpr std::size_t kPairKindCount = indexOf(PairKind::Block) + 1;

/// Whose track a span lies on.
enum class PairOwner : std::uint8_t { Thread, Cpu, Device };

/// What it means when an operation begins before the last one has ended.
enum class Repeat : std::uint8_t {
    /// The last one's end was missed.
    Replaces,
    Nests,
    /// With the same key, it is still the same one.
    Continues,
    /// With the same key, they end in the order in which they began.
    Queues,
};

struct PairKindFacts {
    std::string_view name;
    PairOwner owner;
    Repeat repeat;
};

inline constexpr std::array<PairKindFacts, kPairKindCount> kPairKinds{{
    {"pair", PairOwner::Thread, Repeat::Replaces},
    {"call", PairOwner::Thread, Repeat::Nests},
    {"work", PairOwner::Thread, Repeat::Replaces},
    {"kvm", PairOwner::Thread, Repeat::Replaces},
    {"syscall", PairOwner::Thread, Repeat::Replaces},
    {"lock", PairOwner::Thread, Repeat::Continues},
    {"softirq", PairOwner::Cpu, Repeat::Replaces},
    {"irq", PairOwner::Cpu, Repeat::Nests},
    {"block", PairOwner::Device, Repeat::Queues},
}};

constexpr const PairKindFacts& factsOf(PairKind kind) {
    return kPairKinds[indexOf(kind)];
}

/// Its times are those of two samples. An open end has a sample only for its time, so that the
/// span is no longer than the operation is known to have been.
struct PairedSpan {
    static constexpr std::uint8_t kDeepestLevel = UINT8_MAX;

    SampleIndex first = 0;
    SampleIndex last = 0;
    std::uint16_t name = 0;
    /// The errno that it ended with, or 0.
    std::uint16_t error = 0;
    /// The spans of one level of a track do not overlap, except at the deepest.
    std::uint8_t level = 0;
    SpanDoubts doubts;
    /// Its open end lies where its thread's recorded life does.
    bool reachesEdge = false;
};

struct PairedTrack {
    /// A ThreadId, a CPU number or a device.
    std::uint32_t owner = 0;
    const Nanoseconds* sampleTimes = nullptr;
    /// The part of the trace in which the owner was there.
    TimeRange life;
    /// In the order of their beginnings.
    Column<PairedSpan> spans;
    /// For each span, the time from when it was asked for, or kNoTime. May be shorter.
    std::vector<Nanoseconds> delays;
    std::size_t levelCount = 1;

    Nanoseconds beginOf(const PairedSpan& span) const {
        return span.reachesEdge && span.doubts.openBegin ? life.begin : sampleTimes[span.first];
    }
    TimeRange rangeOf(const PairedSpan& span) const {
        return {beginOf(span),
                span.reachesEdge && span.doubts.openEnd ? life.end : sampleTimes[span.last]};
    }
    TimeRange rangeOf(std::size_t position) const { return rangeOf(spans[position]); }

    /// The first that begins at or after `time`.
    std::size_t firstFrom(Nanoseconds time) const;
    /// The outermost that holds `time`, or else the first after it. For spans that nest.
    std::size_t firstAround(Nanoseconds time) const;
    std::optional<std::size_t> innermostAt(Nanoseconds time) const;
    /// The next that does not lie inside this one.
    std::size_t after(std::size_t position) const;
};

struct PairedSet {
    std::vector<std::string> names;
    /// As in SpanSource.
    std::vector<Address> namingAddresses;
    /// Ordered by their owners.
    std::vector<PairedTrack> tracks;
    bool hasDelays = false;
};

/// A trace without pairs has none.
struct PairedSpans {
    IdVector<PairKind, PairedSet> sets = IdVector<PairKind, PairedSet>(kPairKindCount);
};

/// Null where there is none.
const PairedTrack* findPairedTrack(const Trace& trace, PairKind kind, std::uint32_t owner);
bool hasPairs(const Trace& trace, PairKind kind);
/// "interrupt virtio1-req.0", "softirq NET_RX"
std::string interruptLabel(const Trace& trace, PairKind kind, std::uint16_t name);

} // namespace perfscope
