// Fills gaps in a trace's host facts from this machine, if it is the one that recorded the trace.
#pragma once

#include "core/store/trace.h"

namespace perfscope {

/// Only with the same host name and kernel build id, or on the user's word.
void assumeHostFacts(Trace& trace, bool userSaysRecordedHere);

} // namespace perfscope
