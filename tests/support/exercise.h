// Asks a profile every kind of question, to show that none of them crashes on odd input.
#pragma once

#include "core/store/trace.h"

namespace perfscope::test {

/// Returns the number of samples that the groups of a report add up to.
std::size_t exerciseQueries(const Profile& profile);

} // namespace perfscope::test
