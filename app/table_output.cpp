#include "app/table_output.h"

#include "core/base/text.h"

#include <absl/strings/str_split.h>
#include <unistd.h>

#include <algorithm>

namespace perfscope {
namespace {

/// Wider cells push the rest of their own row aside.
constexpr std::size_t kWidestAlignedCell = 60;

std::size_t characterCount(std::string_view text) {
    return static_cast<std::size_t>(
        std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

} // namespace

TableFormat tableFormatNamed(std::string_view name) {
    if (name == "table" || (name.empty() && isatty(STDOUT_FILENO) != 0)) {
        return TableFormat::Table;
    }
    if (name == "json") {
        return TableFormat::Json;
    }
    return name == "csv" ? TableFormat::Csv : TableFormat::Tsv;
}

TableColumn columnFor(const Field& field) {
    return {field.name, !field.isText()};
}

void RowBuffer::beginCell() {
    bytes_ += table_->leads_[column_];
}

void RowBuffer::endCell() {
    if (++column_ == table_->columns_.size()) {
        bytes_ += table_->format_ == TableFormat::Json ? '}' : '\n';
        column_ = 0;
    }
}

void RowBuffer::absent() {
    number(table_->format_ == TableFormat::Json ? "null" : "", "");
}

void RowBuffer::text(std::string_view value) {
    beginCell();
    if (table_->format_ == TableFormat::Json) {
        appendJsonString(bytes_, value);
    } else if (table_->format_ == TableFormat::Csv) {
        appendCsvText(bytes_, value);
    } else {
        appendEscaped(bytes_, value);
    }
    endCell();
}

TableFormat RowBuffer::format() const {
    return table_->format();
}

void RowBuffer::number(std::string_view plain, std::string_view readable) {
    beginCell();
    bytes_ += table_->format_ == TableFormat::Table ? readable : plain;
    endCell();
}

void RowBuffer::count(std::uint64_t value, Unit unit) {
    number(std::to_string(value), formatQuantity(value, unit));
}

void RowBuffer::value(const Profile& profile, const Field& field, FieldValue value) {
    if (!value) {
        absent();
    } else if (table_->format_ == TableFormat::Table) {
        text(field.display(profile, *value));
    } else if (field.isText() ||
               (field.type == FieldType::Hex && table_->format_ == TableFormat::Json)) {
        scratch_.clear();
        field.appendPlain(profile, *value, scratch_);
        text(scratch_);
    } else {
        beginCell();
        field.appendPlain(profile, *value, bytes_);
        endCell();
    }
}

TableOutput::TableOutput(TableFormat format, std::vector<TableColumn> columns)
    : format_(format), columns_(std::move(columns)) {
    for (const TableColumn& column : columns_) {
        const bool isFirst = leads_.empty();
        std::string& lead = leads_.emplace_back();
        if (format_ == TableFormat::Json) {
            lead = isFirst ? ",\n{" : ",";
            appendJsonString(lead, column.name);
            lead += ':';
        } else if (!isFirst) {
            lead = format_ == TableFormat::Csv ? "," : "\t";
        }
    }
}

std::string TableOutput::header() const {
    if (format_ == TableFormat::Json) {
        return "[";
    }
    RowBuffer row(*this);
    for (const TableColumn& column : columns_) {
        row.text(column.name);
    }
    return row.bytes_;
}

std::string TableOutput::aligned(std::string_view rows) {
    std::vector<std::vector<std::string>> cells;
    for (std::size_t end = rows.find('\n'); !rows.empty(); end = rows.find('\n')) {
        cells.emplace_back(absl::StrSplit(std::string(rows.substr(0, end)), '\t'));
        rows.remove_prefix(end + 1);
    }
    if (widths_.empty()) {
        widths_.resize(columns_.size());
        for (const std::vector<std::string>& row : cells) {
            for (std::size_t column = 0; column < row.size(); ++column) {
                widths_[column] =
                    std::clamp(characterCount(row[column]), widths_[column], kWidestAlignedCell);
            }
        }
    }
    std::string text;
    for (const std::vector<std::string>& row : cells) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string padding(
                widths_[column] - std::min(widths_[column], characterCount(row[column])), ' ');
            text += columns_[column].isNumber ? padding + row[column] : row[column] + padding;
            text += "  ";
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

void TableOutput::write(RowBuffer& rows) {
    if (!std::exchange(hasBegun_, true)) {
        // The first JSON row has no row before it to be separated from.
        rows.bytes_.replace(0, format_ == TableFormat::Json ? 1 : 0, header());
    }
    if (format_ == TableFormat::Table) {
        rows.bytes_ = aligned(rows.bytes_);
    }
    out_.write(rows.bytes_);
    rows.bytes_.clear();
}

void TableOutput::finish() {
    RowBuffer none(*this);
    write(none);
    out_.write(format_ == TableFormat::Json ? "\n]\n" : "");
    out_.commit();
}

} // namespace perfscope
