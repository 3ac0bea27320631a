// What each architecture keeps in the second and third parts of a WEIGHT_STRUCT weight.
#pragma once

#include "core/store/trace.h"

namespace perfscope {

/// Describes `ins_lat` in the architecture's terms, and adds the third part under perf's name.
void addWeightPartFields(Trace& trace);

/// A row for each further part that the sample has.
std::vector<DetailRow> describeWeightParts(const Trace& trace, SampleIndex sample);

} // namespace perfscope
