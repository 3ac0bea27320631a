// Whom and where an event was opened for, which says what its samples can have missed.
#pragma once

#include "core/store/trace.h"

namespace perfscope {

/// Absent for the traces that do not say.
std::optional<bool> isOpenedSystemWide(const Event& event);

/// The number of CPUs that it was recorded on, if those are not all, as with `perf record -C`.
std::optional<std::size_t> fewerCpusOf(const Trace& trace, const Event& event, bool isSystemWide);

} // namespace perfscope
