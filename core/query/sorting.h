// Samples in the order of one field.
#pragma once

#include "core/query/selection.h"

namespace perfscope {

enum class SortOrder { Ascending, Descending };

/// Text sorts by its bytes. Equal values stay in time order, and absent ones come last.
Column<SampleIndex> sortSamples(const Profile& profile, const SampleSet& samples,
                                const Field& field, SortOrder order,
                                const std::stop_token& stop = {});

} // namespace perfscope
