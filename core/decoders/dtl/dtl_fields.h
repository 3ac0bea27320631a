// The `dtl.` fields, and the inspector's section on a dispatch entry.
#pragma once

#include "core/decoders/dtl/dispatch_log.h"
#include "core/store/spans.h"
#include "core/store/trace.h"

namespace perfscope {

/// `log` is that of `trace`.
void addDispatchFields(Trace& trace, const DispatchLog& log);
/// Each absence as the time before the vCPU was runnable, and its steal. The log needs a clock.
SpanSource dispatchSpans(const DispatchLog& log);

} // namespace perfscope
