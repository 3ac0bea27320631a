// The order of rows: numbers by size, texts by their bytes, and absent values last.
#pragma once

#include "core/query/results/result_table.h"

namespace perfscope {

enum class SortOrder { Ascending, Descending };

/// For each of `count` texts, how many different ones come before it. `appendText` takes an index.
Column<std::uint32_t> rankTexts(std::size_t count, const CodeWriter& appendText,
                                const std::stop_token& stop);

/// Rows with equal values keep their order.
RowSet sortRows(const RowSet& rows, const ResultColumn& column, SortOrder order,
                const std::stop_token& stop = {});

/// Within each section.
void orderBy(ResultTable& table, const ResultColumn& column,
             SortOrder order = SortOrder::Descending, const std::stop_token& stop = {});

/// How a finished table is cut and ordered, on the command line and in the window.
struct Arrangement {
    /// A column; empty keeps the table's own order.
    std::string orderedBy;
    SortOrder order = SortOrder::Descending;
    /// For each section.
    std::optional<std::size_t> mostRows;
    /// From 0 to 1.
    std::optional<double> leastShare;
};

/// Throws UsageError.
void arrange(ResultTable& table, const Arrangement& arrangement, const std::stop_token& stop = {});

} // namespace perfscope
