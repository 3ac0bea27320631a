// The chain of threads that a span had to wait for.
#pragma once

#include "core/query/spans/explanation.h"

namespace perfscope {

struct PathStep : ThreadTime {
    TimeUse use = TimeUse::Unknown;
};

/// In time order, and without holes. While a thread is blocked, the path runs through the thread
/// that will wake it. A path of very many steps is cut short.
std::vector<PathStep> criticalPath(const Trace& trace, ThreadTime time);

} // namespace perfscope
