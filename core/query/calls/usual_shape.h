// How the window first shows the stacks of a trace.
#pragma once

#include "core/query/calls/stack_transform.h"
#include "core/store/trace.h"

namespace perfscope {

/// By command where several programs ran, and without the idle task where others ran too. It is
/// judged from a bounded number of samples.
StackShape usualShape(const Trace& trace);

} // namespace perfscope
