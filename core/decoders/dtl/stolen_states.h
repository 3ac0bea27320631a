// Cuts what the hypervisor took out of the times for which threads seemed to run.
#pragma once

#include "core/decoders/dtl/dispatch_log.h"
#include "core/decoders/scheduling/schedule.h"

namespace perfscope {

/// The log's entries have times and samples. Each Stolen span lies between two Running ones.
void addStolenStates(const DispatchLog& log, Schedule& schedule);

} // namespace perfscope
