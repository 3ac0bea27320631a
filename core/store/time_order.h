// Sorts the sample table by time.
#pragma once

#include "core/store/sample_table.h"

#include <stop_token>

namespace perfscope {

/// Stable. Removes the samples whose event is kNoEvent.
void sortByTime(SampleTable& samples, const std::stop_token& stop);

} // namespace perfscope
