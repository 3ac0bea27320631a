// The one lane that draws spans, whichever SpanTracks they come from.
#pragma once

#include "ui/views/timeline/lane.h"

namespace perfscope {

/// The registered types, and one for each registered SpanTrackType.
const std::vector<LaneType>& allLaneTypes();

} // namespace perfscope
