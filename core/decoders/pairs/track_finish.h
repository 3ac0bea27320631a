// What can be settled only once all of a track's spans are known: how far its open ends reach,
// which matches are not to be trusted, and which level each span lies on.
#pragma once

#include "core/decoders/pairs/paired_spans.h"
#include "core/decoders/scheduling/lost_stretches.h"

namespace perfscope {

/// With `missesCpus`, the events were not recorded on every CPU.
void finishTrack(const Trace& trace, PairKind kind, const LostStretches& lost, bool missesCpus,
                 PairedTrack& track);

} // namespace perfscope
