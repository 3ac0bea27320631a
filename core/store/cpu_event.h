// Which events have their samples spread over running time: the clocks, and cycles.
#pragma once

#include "core/store/event.h"

#include <absl/strings/str_split.h>

namespace perfscope {

inline bool profilesTheCpu(const Event& event) {
    // Most events with "cycles" in their name count stalls or misses.
    constexpr auto kRunningCycles = std::to_array<std::string_view>(
        {"cycles", "cpu-cycles", "cpu_cycles", "ref-cycles", "bus-cycles"});
    const std::vector<std::string> words = absl::StrSplit(event.name, absl::ByAnyChar("/:,"));
    return event.attr.isCpuClock() || event.periodUnit == Unit::Cycles ||
           (event.attr.type != kTracepointEvent &&
            std::ranges::find_first_of(words, kRunningCycles) != words.end());
}

} // namespace perfscope
