// What ended a wait: a thread, or an interrupt.
#pragma once

#include "core/decoders/scheduling/wait.h"

namespace perfscope {

struct Waker {
    enum class Kind : std::uint32_t { Thread, HardInterrupt, SoftInterrupt, UnnamedInterrupt };

    Kind kind = Kind::Thread;
    /// A ThreadId, or the name among the interrupts' spans.
    std::uint32_t number = 0;

    std::uint64_t code() const { return std::uint64_t{number} << 2 | indexOf(kind); }
    static Waker ofCode(std::uint64_t code) {
        return {static_cast<Kind>(code & 3), static_cast<std::uint32_t>(code >> 2)};
    }

    /// "clerk 1 (24135)", "interrupt virtio1-req.0", "softirq NET_RX" or "an interrupt".
    std::string label(const Trace& trace) const;
};

/// Absent without a wake-up, and for one by a task that is not known.
std::optional<Waker> findWaker(const Trace& trace, const Wait& wait);

} // namespace perfscope
