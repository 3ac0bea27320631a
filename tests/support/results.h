// Reads result tables by the names of their columns.
#pragma once

#include "core/query/results/result_table.h"

#include <stdexcept>

namespace perfscope::test {

inline FieldValue valueIn(const ResultTable& table, std::size_t position, std::string_view column) {
    return table.column(column).valueAt(table.rowAt(position));
}

inline double numberIn(const ResultTable& table, std::size_t position, std::string_view column) {
    return table.column(column).numberAt(table.rowAt(position));
}

/// What people see in a column, from the top.
inline std::vector<std::string> shownIn(const ResultTable& table, std::string_view column) {
    std::vector<std::string> cells(table.size());
    for (std::size_t position = 0; position < cells.size(); ++position) {
        cells[position] = table.column(column).displayAt(table.rowAt(position));
    }
    return cells;
}

/// The position of the first row whose cell holds `part`.
inline std::size_t positionWith(const ResultTable& table, std::string_view column,
                                std::string_view part) {
    const std::vector<std::string> cells = shownIn(table, column);
    const auto found =
        std::ranges::find_if(cells, [&](const std::string& cell) { return cell.contains(part); });
    if (found == cells.end()) {
        throw std::logic_error("no row has " + std::string(part));
    }
    return found - cells.begin();
}

inline double totalIn(const ResultTable& table, std::string_view column) {
    return totalOf(table, table.column(column));
}

} // namespace perfscope::test
