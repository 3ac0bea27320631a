// Replays the records that describe the run into threads and address spaces versioned by time.
#pragma once

#include "core/decoders/decoder.h"

namespace perfscope {

/// Leaves the address spaces unsealed.
void replaySideBand(DecodeContext& context);

} // namespace perfscope
