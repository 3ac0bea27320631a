// Maps the code that jitdump files describe, which is what `perf inject --jit` would do.
#pragma once

#include "core/perfdata/recording.h"
#include "core/store/task_history.h"
#include "core/store/trace.h"
#include "core/symbols/files/search_places.h"

namespace perfscope {

/// Each compiled function becomes a mapping of the dump, at the offset of its code there.
void mapJitCode(Trace& trace, TaskHistory& tasks, const Recording& recording,
                const SymbolOptions& options);

} // namespace perfscope
