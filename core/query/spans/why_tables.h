// Why one span, or the spans of `Selection::within`, took as long as they did.
#pragma once

#include "core/query/results/result_table.h"
#include "core/query/scope.h"
#include "core/query/spans/explanation.h"

namespace perfscope {

struct Why {
    /// "handle_request took 30.9 ms: 30.1 ms blocked, 812 µs running."
    std::string headline;
    /// A row for each part of the time. Its remark says what the recording lacks.
    ResultTable parts;
};

/// Of that row of the table `spans`, or without one of the scope's spans.
Why explainSpans(const Scope& scope, std::optional<RowIndex> operation,
                 const std::stop_token& stop = {});

} // namespace perfscope
