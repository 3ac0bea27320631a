// The meaning of sched_switch's prev_state, whose bits differ between kernel versions.
#pragma once

#include "core/decoders/scheduling/schedule.h"

#include <optional>
#include <string_view>
#include <vector>

namespace perfscope {

class TaskStateTable {
public:
    /// Takes the letters from the tracepoint's print format, or those of Linux 4.14 on without any.
    explicit TaskStateTable(std::string_view printFormat);

    /// Absent for a thread that is dead.
    std::optional<ThreadState> stateOf(std::uint64_t bits) const;

private:
    struct Flag {
        std::uint64_t bits = 0;
        std::optional<ThreadState> state;
    };

    /// The first that is set decides.
    std::vector<Flag> flags_;
};

} // namespace perfscope
