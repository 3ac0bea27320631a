// How each thread spent the selected time. The selection's event does not count.
#pragma once

#include "core/query/results/result_table.h"
#include "core/query/scope.h"

namespace perfscope {

/// With switches, the time in each state, and those that wanted a CPU for longest come first.
/// Otherwise their waits.
ResultTable timesByThread(const Scope& scope, const std::stop_token& stop = {});

struct WaitSummary {
    /// The totals, in a sentence; empty when the selection has no thread.
    std::string headline;
    /// What the numbers leave out, and how to record it; may be empty.
    std::string caveat;
};

WaitSummary summarizeWaits(const Scope& scope, const std::stop_token& stop = {});

} // namespace perfscope
