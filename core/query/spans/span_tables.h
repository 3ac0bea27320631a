// The tables of the Spans tab. The selection's event counts in none of them.
#pragma once

#include "core/query/engine/query.h"
#include "core/query/statistics/distribution.h"
#include "core/query/statistics/heat_grid.h"

namespace perfscope {

/// The selected operations that also match `condition`, which may be empty.
RowSource operationsOf(const Scope& scope, const std::string& condition,
                       const std::stop_token& stop);

/// The most time first.
ResultTable spansByName(const Scope& scope, const std::stop_token& stop = {});

/// Each with what most of its time went to. Open spans come after all others.
ResultTable slowestSpans(const Scope& scope, const std::string& condition,
                         const std::stop_token& stop = {});

/// These two leave out open spans, whose length is not known.
Distribution spanDurations(const RowSource& operations, const std::stop_token& stop = {});
/// Counts by when they began and by the logPosition of their duration. A point's id is its row.
HeatGrid spanHeat(const RowSource& operations, const HeatWindow& window,
                  const std::stop_token& stop = {});

/// Whether some system call waited on a futex.
bool hasFutexWaits(const Trace& trace);

/// A filter that matches no spans but operations. `group` is one that does, or is empty for all.
std::string wholeGroup(const std::string& group);

/// For --baseline-within: the other operations with the names of those that match `selected`,
/// without the slowest tenth of each name. Empty when there are none.
std::string typicalSpans(const Scope& scope, const std::string& selected,
                         const std::stop_token& stop = {});

} // namespace perfscope
