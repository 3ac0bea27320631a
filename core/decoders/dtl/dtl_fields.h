// The `dtl.` fields, and the inspector's section on a dispatch entry.
#pragma once

#include "core/decoders/dtl/dispatch_log.h"

namespace perfscope {

/// `log` is an extension of `trace`.
void addDispatchFields(Trace& trace, const DispatchLog& log);

} // namespace perfscope
