// Totals of any table by any fields, as `report` and the Pivot tab give them.
#pragma once

#include "core/query/results/result_table.h"
#include "core/query/scope.h"
#include "core/query/selection.h"
#include "core/store/table.h"

namespace perfscope {

struct ReportOptions {
    std::string table{kSamplesTable};
    /// Empty takes those that suit the table and the weight.
    std::vector<std::string> by;
    std::vector<std::string> sums;
    std::vector<std::string> stats;
    /// Adds the totals of the rows that have the group anywhere on their stack.
    bool children = false;
    /// The selection's weight ranks the rows even where there is a sum to rank them.
    bool weightIsChosen = false;

    bool operator==(const ReportOptions&) const = default;
};

/// The selected rows themselves, in time order.
ResultTable listSelection(const Scope& scope, const Table& table, std::span<const Field> fields,
                          const std::stop_token& stop = {});

/// Every field that the report reads by name. Throws UsageError.
std::vector<Field> fieldsOfReport(const Trace& trace, const Selection& selection,
                                  const ReportOptions& options);

/// Samples are in a section for each event. The greatest weight comes first or, with a baseline,
/// the greatest change. Throws UsageError, and Error when the sides have no event in common.
ResultTable makeReport(const Scope& scope, const ReportOptions& options,
                       const std::stop_token& stop = {});

} // namespace perfscope
