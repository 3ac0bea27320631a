// The threads' states as rows of `spans`, and their waits as the table `waits`.
#pragma once

#include "core/store/trace.h"

namespace perfscope {

/// The trace has a schedule. In both, a track is a ThreadId, a position is one among the thread's
/// states, and a name is a ThreadState.
void addScheduleSpans(Trace& trace);

} // namespace perfscope
