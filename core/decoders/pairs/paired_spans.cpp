#include "core/decoders/pairs/paired_spans.h"

namespace perfscope {

std::size_t PairedTrack::firstFrom(Nanoseconds time) const {
    return std::ranges::lower_bound(spans, time, {},
                                    [this](const PairedSpan& span) { return beginOf(span); }) -
           spans.begin();
}

std::size_t PairedTrack::firstAround(Nanoseconds time) const {
    const std::size_t next = firstFrom(time);
    for (std::size_t end = next; end > 0; --end) {
        if (spans[end - 1].level == 0) {
            return rangeOf(end - 1).end > time ? end - 1 : next;
        }
    }
    return next;
}

std::optional<std::size_t> PairedTrack::innermostAt(Nanoseconds time) const {
    for (std::size_t end = firstFrom(time + 1); end > 0; --end) {
        if (rangeOf(end - 1).contains(time)) {
            return end - 1;
        }
        if (spans[end - 1].level == 0) {
            break;
        }
    }
    return std::nullopt;
}

std::size_t PairedTrack::after(std::size_t position) const {
    const Nanoseconds end = rangeOf(position).end;
    const bool holdsNext = position + 1 < spans.size() && beginOf(spans[position + 1]) < end;
    return holdsNext ? firstFrom(end) : position + 1;
}

const PairedTrack* findPairedTrack(const Trace& trace, PairKind kind, std::uint32_t owner) {
    if (!trace.decoded.pairs) {
        return nullptr;
    }
    const std::vector<PairedTrack>& tracks = trace.decoded.pairs->sets[kind].tracks;
    const auto found = std::ranges::lower_bound(tracks, owner, {}, &PairedTrack::owner);
    return found != tracks.end() && found->owner == owner ? &*found : nullptr;
}

bool hasPairs(const Trace& trace, PairKind kind) {
    return trace.decoded.pairs && !trace.decoded.pairs->sets[kind].tracks.empty();
}

std::string interruptLabel(const Trace& trace, PairKind kind, std::uint16_t name) {
    return (kind == PairKind::Irq ? "interrupt " : "softirq ") +
           trace.decoded.pairs->sets[kind].names[name];
}

} // namespace perfscope
