// A call tree as rows of a table, for the terminal and for CSV.
#pragma once

#include "core/query/calls/tree_outline.h"

#include <set>

namespace perfscope {

/// Every row of the open nodes, each followed by its descendants. People get the columns of the
/// window, with the names indented; scripts get a depth, and each cost as an amount and a share.
ResultTable tableOfOutline(const std::shared_ptr<const TreeColumns>& columns,
                           const TreeOutline& outline);

/// The names of `report --show` by TreeShape, and what --of takes by TreeGrouping.
inline constexpr std::array<std::string_view, 3> kTreeShapeNames{"top-down", "bottom-up", "flat"};
inline constexpr std::array<std::string_view, 5> kTreeGroupingNames{"all", "command", "process",
                                                                    "thread", "binary"};

/// Those that get columns until the user chooses others.
std::set<EventId> usualTreeEvents(const Trace& trace);
/// The selection's costs, those of the baseline where it can be compared, and those of `events`.
std::shared_ptr<const CallCosts> treeCosts(const Scope& scope, TreeGrouping grouping,
                                           const std::set<EventId>& events,
                                           const std::stop_token& stop);

} // namespace perfscope
