// The paired spans as rows of the table `spans`.
#pragma once

#include "core/decoders/pairs/paired_spans.h"

namespace perfscope {

/// A source for each kind that the trace has. Its tracks and positions are those of the kind's set.
void addPairSources(Trace& trace);

/// The source is one of those.
PairKind pairKindOf(const SpanSource& source);

} // namespace perfscope
