// The one ordered pass that matches each end with its beginning. Whatever has no match stays an
// open span of no length, so that a missed event never makes a long one.
#pragma once

#include "core/decoders/pairs/pair_events.h"

namespace perfscope {

/// The trace's span and gaps are final. Throws Cancelled.
void pairSamples(const Trace& trace, const PairEvents& events, PairedSpans& paired,
                 const std::stop_token& stop);

} // namespace perfscope
