// The counts of `perf stat record`.
#pragma once

#include "core/decoders/counters/counters.h"
#include "core/decoders/decoder.h"

namespace perfscope {

/// A series for each event on each CPU or thread, with a value for each interval. Where an event
/// had its counter for only a part of one, its count is scaled up to the whole.
std::vector<CounterSeries> readStatCounts(DecodeContext& context);

} // namespace perfscope
