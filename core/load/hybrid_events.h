// Makes one event of those that differ only in the kind of core that counts them.
#pragma once

#include "core/store/trace.h"

namespace perfscope {

/// Adds an event for each such set. The trace's fields and sample counts are complete.
void joinHybridEvents(Trace& trace);

/// "cycles:u" for "cycles:uP", since precision does not change what is counted.
std::string withoutPrecision(std::string_view name);

} // namespace perfscope
