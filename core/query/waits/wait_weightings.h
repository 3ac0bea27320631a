// Where off-CPU time comes from: the samples of `--off-cpu` where the trace has them, and otherwise
// the scheduler; never both.
#pragma once

#include "core/query/selection.h"
#include "core/store/span_table.h"

namespace perfscope {

/// Whether the trace says anything of waits.
bool hasWaits(const Trace& trace);
/// Whether each weighed wait is known to be blocked until its wake-up. Otherwise one without a
/// wake-up may have been spent waiting for a CPU.
bool seesEveryWakeup(const Trace& trace);
/// The trace must have waits.
const SpanTable& weighedWaits(const Trace& trace);
/// The event whose samples stand for waits, if there is one.
std::optional<EventId> eventOfWaits(const Trace& trace);

/// How much of perf's totals the selection's range excludes, in a sentence; empty if nothing.
std::string describeUntimedWaits(const Profile& profile, const Selection& selection,
                                 const std::stop_token& stop);

} // namespace perfscope
