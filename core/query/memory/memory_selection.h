// Which samples a view of memory accesses is about, and filters that lead back to them.
#pragma once

#include "core/decoders/memory/memory_table.h"
#include "core/query/engine/query.h"
#include "core/query/selection.h"
#include "core/query/statistics/log_scale.h"

namespace perfscope {

/// The trace must have one.
const MemoryTable& memoryTableOf(const Trace& trace);

/// The selection, widened to all events when its own has no accesses.
Selection memorySelection(const Trace& trace, Selection selection);

/// The samples of that selection, for a query.
RowSource accessesBy(const Scope& scope, std::vector<Field> by, const std::stop_token& stop);
/// Each sample's MemoryLevel, also where that is unknown.
Field levelNumbers(const MemoryTable& memory);

std::string levelFilter(MemoryLevel level);
/// " && pid == 7" for the process of `page`; empty where there is only one.
std::string processCondition(const Trace& trace, const MemoryPage& page);
/// These addresses in the process of `page`.
std::string addressFilter(const Trace& trace, const MemoryPage& page, ValueRange addresses);

/// The region, with its process where there are several.
std::string placeLabel(const Trace& trace, const MemoryPage& page);
/// The function of the sampled instruction; "[unknown]" without one.
std::string leafLabel(const Profile& profile, SampleIndex sample);

} // namespace perfscope
