#include "core/decoders/scheduling/waker.h"

#include "core/decoders/pairs/paired_spans.h"

namespace perfscope {

std::string Waker::label(const Trace& trace) const {
    if (kind == Kind::Thread || kind == Kind::UnnamedInterrupt) {
        return kind == Kind::Thread ? trace.tasks.label(ThreadId{number}) : "an interrupt";
    }
    return interruptLabel(trace, kind == Kind::HardInterrupt ? PairKind::Irq : PairKind::Softirq,
                          static_cast<std::uint16_t>(number));
}

std::optional<Waker> findWaker(const Trace& trace, const Wait& wait) {
    if (const std::optional<ThreadId> thread = wakerOf(trace, wait)) {
        return Waker{Waker::Kind::Thread, static_cast<std::uint32_t>(*thread)};
    }
    if (!wait.wakeup || !wait.wakeup->byInterrupt) {
        return std::nullopt;
    }
    // A hard interrupt whose own tracepoints are missing may have hit the soft one.
    const bool isHard = wait.wakeup->byHardInterrupt;
    const PairedTrack* track = findPairedTrack(trace, isHard ? PairKind::Irq : PairKind::Softirq,
                                               trace.samples.cpu[wait.wakeup->sample]);
    const auto position = track != nullptr ? track->innermostAt(wait.wakeup->time) : std::nullopt;
    if (!position) {
        return Waker{Waker::Kind::UnnamedInterrupt};
    }
    return Waker{isHard ? Waker::Kind::HardInterrupt : Waker::Kind::SoftInterrupt,
                 track->spans[*position].name};
}

} // namespace perfscope
