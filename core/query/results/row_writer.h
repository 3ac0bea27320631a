// A result table as text: aligned for people, or as TSV, CSV or JSON for scripts.
#pragma once

#include "core/base/ordered_output.h"
#include "core/query/results/result_table.h"

namespace perfscope {

enum class TableFormat { Table, Tsv, Csv, Json };

struct TableStyle {
    TableFormat format = TableFormat::Tsv;
    /// In characters. A table for people shortens its texts to fit.
    std::optional<std::size_t> width;
    bool hasHeader = true;
};

/// Formats on all cores. Throws what the columns and `sink` throw, and Cancelled.
void writeRows(const ResultTable& table, const TableStyle& style, const ByteSink& sink,
               const std::stop_token& stop = {});
std::string rowsAsText(const ResultTable& table, const TableStyle& style,
                       const std::stop_token& stop = {});

} // namespace perfscope
