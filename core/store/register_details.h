// A sample's registers and branch stack as text, under its architecture's own names.
#pragma once

#include "core/perfdata/sample.h"
#include "core/store/trace.h"

#include <vector>

namespace perfscope {

/// Adds a section for each of these parts that `record`, the sample's decoded form, has.
void describeRegistersAndBranches(const Profile& profile, SampleIndex sample, const Sample& record,
                                  std::vector<DetailSection>& sections);

} // namespace perfscope
