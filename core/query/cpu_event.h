// Which events have their samples spread over running time: the clocks, and cycles.
#pragma once

#include "core/store/event.h"

namespace perfscope {

inline bool profilesTheCpu(const Event& event) {
    return event.attr.isCpuClock() || event.periodUnit == Unit::Cycles ||
           (event.attr.type != kTracepointEvent && event.name.find("cycles") != std::string::npos);
}

} // namespace perfscope
