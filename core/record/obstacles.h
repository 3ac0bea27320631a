// Why a recording cannot run, or failed, in words that name the remedy.
#pragma once

#include "core/record/machine.h"

#include <string>
#include <string_view>

namespace perfscope {

/// These two are empty when nothing is in the way.
std::string explainPerf(const PerfProgram& perf);
std::string explainAccess(RecordAccess needed, const RecordingMachine& machine);

/// A sentence on what an administrator has to do. perfscope never does it.
std::string howToAllow(RecordAccess needed, const RecordingMachine& machine);

/// For a perf that printed `output` and ended without a trace.
std::string explainFailure(std::string_view output, RecordAccess needed,
                           const RecordingMachine& machine);

} // namespace perfscope
