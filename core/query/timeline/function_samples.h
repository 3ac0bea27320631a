// The samples in which a function was on the stack, for lighting it up on the timeline.
#pragma once

#include "core/query/selection.h"

#include <string_view>

namespace perfscope {

/// `label` is as functionLabel gives it; an empty `binary` is any. Inlined calls count.
RowSet samplesInFunction(const Profile& profile, const RowSet& samples, std::string_view label,
                         std::string_view binary, const std::stop_token& stop = {});

} // namespace perfscope
