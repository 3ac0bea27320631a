// The stretches in which the kernel lost or withheld samples.
#pragma once

#include "core/decoders/decoder.h"

namespace perfscope {

/// Fills Trace::gaps and adds their notices. The samples must be in time order.
void findGaps(DecodeContext& context);

} // namespace perfscope
