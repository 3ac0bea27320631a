// Rows on standard output, as a table for people or as TSV, CSV or JSON for scripts.
#pragma once

#include "core/base/output_file.h"
#include "core/store/trace.h"

#include <string>
#include <vector>

namespace perfscope {

enum class TableFormat { Table, Tsv, Csv, Json };

/// As --format gives it; empty picks by whether standard output is a terminal.
TableFormat tableFormatNamed(std::string_view name);

struct TableColumn {
    std::string name;
    bool isNumber = false;
};

TableColumn columnFor(const Field& field);

class TableOutput;

/// Formats rows, cell by cell. Each thread can fill one of its own.
class RowBuffer {
public:
    explicit RowBuffer(const TableOutput& table) : table_(&table) {}

    TableFormat format() const;
    void absent();
    void text(std::string_view value);
    /// A table shows `readable`; the other formats get `plain`.
    void number(std::string_view plain, std::string_view readable);
    void count(std::uint64_t value, Unit unit = Unit::Count);
    void value(const Profile& profile, const Field& field, FieldValue value);

private:
    friend TableOutput;
    void beginCell();
    void endCell();

    const TableOutput* table_;
    std::size_t column_ = 0;
    std::string bytes_;
    std::string scratch_;
};

/// Throws Error when the output cannot be written.
class TableOutput {
public:
    TableOutput(TableFormat format, std::vector<TableColumn> columns);

    TableFormat format() const { return format_; }
    /// Empties `rows`. A table's columns are as wide as the first rows need.
    void write(RowBuffer& rows);
    void finish();

private:
    friend RowBuffer;
    std::string header() const;
    std::string aligned(std::string_view rows);

    TableFormat format_;
    std::vector<TableColumn> columns_;
    /// What goes before each column's cell.
    std::vector<std::string> leads_;
    std::vector<std::size_t> widths_;
    OutputFile out_{"-", {}};
    bool hasBegun_ = false;
};

} // namespace perfscope
