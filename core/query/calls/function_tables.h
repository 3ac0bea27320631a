// Tables with a function in each row. A row's link has the function's Label as its one key.
#pragma once

#include "core/query/calls/call_tree.h"
#include "core/query/results/result_table.h"

namespace perfscope {

/// Every function with a cost on either side, the one whose own cost changed most first. `costs`
/// must have a baseline.
ResultTable changedFunctions(const std::shared_ptr<const CallCosts>& costs, CompareBy by,
                             const std::stop_token& stop = {});

/// What CallTree::callersOf or calleesOf gave, the costliest first.
ResultTable neighbourTable(const CallTree& tree, const SharedLevel& level,
                           const std::string& title);

inline Label labelAt(const ResultTable& table, std::size_t position) {
    return static_cast<Label>(*table.linkAt(position).keys.front());
}

} // namespace perfscope
