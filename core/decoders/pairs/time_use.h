// What a thread did with a stretch of time, from its states and from the interrupts on its CPU.
#pragma once

#include "core/decoders/pairs/paired_spans.h"

#include <absl/functional/function_ref.h>

namespace perfscope {

struct Stretch {
    TimeRange range;
    TimeUse use = TimeUse::Unknown;
    /// Its place among the thread's states, if it has one.
    std::optional<std::size_t> state;
    /// For TimeUse::Interrupted: the kind and the name of the interrupt's span.
    PairKind interrupt = PairKind::Irq;
    std::uint16_t name = 0;
};

using StretchVisitor = absl::FunctionRef<void(const Stretch&)>;

/// In time order. Together they cover `range` exactly.
void forEachStretch(const Trace& trace, ThreadId thread, TimeRange range, StretchVisitor visit);

/// The thread that spent the span's time in it. A request to a device or an interrupt has none,
/// and neither has a pair that another thread ends.
std::optional<ThreadId> threadInside(const Trace& trace, PairKind kind, const Span& span);

} // namespace perfscope
