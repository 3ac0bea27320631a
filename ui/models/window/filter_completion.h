// What could come next in a filter that is being typed.
#pragma once

#include "core/store/trace.h"

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

struct FilterCompletion {
    struct Choice {
        std::string text;
        std::string description;
    };

    /// The choices replace what was typed from this byte on.
    std::size_t start = 0;
    std::vector<Choice> choices;
};

/// Fields, operators or values, for the text before the cursor. It reads samples to find values,
/// so call it off the GUI thread.
FilterCompletion completeFilter(const Profile& profile, std::string_view typed,
                                const std::stop_token& stop = {});

} // namespace perfscope
