// Tables with a function in each row: those that changed, and a function's callers and callees.
#pragma once

#include "core/query/calls/call_tree.h"
#include "core/query/calls/comparison.h"
#include "ui/models/result_table.h"

#include <vector>

namespace perfscope {

struct FunctionTable {
    ResultTable table;
    /// One for each row.
    std::vector<Label> labels;
};

/// The functions that changed most. `costs` must have a baseline.
FunctionTable changeTable(const std::shared_ptr<const CallCosts>& costs, CompareBy by,
                          const std::stop_token& stop);

/// The costliest rows of what CallTree::callersOf or calleesOf gave.
FunctionTable neighbourTable(const CallCosts& costs, const TreeLevel& level, const QString& title);

} // namespace perfscope
