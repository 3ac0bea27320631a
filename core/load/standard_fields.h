// The fields that every trace knows, whether or not its samples carry them.
#pragma once

#include "core/store/trace.h"

namespace perfscope {

/// Needs the events complete. Decoders add their fields afterwards, and may replace these.
void addStandardFields(Trace& trace);

} // namespace perfscope
