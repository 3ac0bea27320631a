#include "core/query/results/row_writer.h"

#include "core/base/text.h"
#include "core/symbols/short_name.h"

#include <array>
#include <cmath>

namespace perfscope {
namespace {

constexpr std::size_t kRowsPerPiece = 2048;
constexpr std::string_view kColumnGap = "  ";

bool beginsACharacter(char byte) {
    return (byte & 0xc0) != 0x80;
}

std::size_t characterCount(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, beginsACharacter));
}

std::size_t bytesOfCharacters(std::string_view text, std::size_t count) {
    return std::ranges::find_if(text,
                                [&](char byte) { return beginsACharacter(byte) && count-- == 0; }) -
           text.begin();
}

/// Both ends stay, because namesakes differ at the end, and a stack has its leaf there.
std::string shortenedTo(std::size_t width, std::string text, FieldType type) {
    if (type == FieldType::Function && characterCount(text) > width) {
        const std::size_t indent = text.find_first_not_of(' ');
        text = text.substr(0, indent) + shortName(text.substr(indent));
    }
    const std::size_t count = characterCount(text);
    if (count <= width) {
        return text;
    }
    const std::size_t head = type == FieldType::Stack ? width / 4 : width / 2;
    return text.substr(0, bytesOfCharacters(text, head)) + "…" +
           text.substr(bytesOfCharacters(text, count - (width - head - 1)));
}

class RowWriter {
public:
    RowWriter(const ResultTable& table, const TableStyle& style)
        : rows_(table.rows), format_(style.format) {
        using enum ResultColumn::Audience;
        for (const ResultColumn& column : table.columns) {
            if (column.audience != (format_ == TableFormat::Table ? Scripts : People)) {
                cells_.push_back({&column, leadOf(column)});
            }
        }
        if (format_ == TableFormat::Table) {
            measure(style.width);
        }
    }

    std::string header() const {
        if (format_ == TableFormat::Json) {
            return "[";
        }
        std::string out;
        for (const CellLayout& cell : cells_) {
            out += cell.lead;
            if (format_ == TableFormat::Table) {
                appendAligned(cell, headingOf(*cell.column), out);
            } else {
                appendPlainText(cell.column->scriptName(), out);
            }
        }
        endRow(out);
        return out;
    }

    void appendPiece(std::size_t piece, std::string& out) const {
        const std::size_t first = piece * kRowsPerPiece;
        std::vector<RowIndex> scratch;
        const RowSet::Block rows =
            rows_.slice(first, std::min(rows_.size(), first + kRowsPerPiece), scratch);
        std::vector<std::vector<FieldValue>> values;
        for (const CellLayout& cell : cells_) {
            cell.column->read(rows, values.emplace_back(rows.size()));
        }
        std::string text;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            if (format_ == TableFormat::Json) {
                out += first + row == 0 ? "\n{" : ",\n{";
            }
            for (std::size_t place = 0; place < cells_.size(); ++place) {
                out += cells_[place].lead;
                appendCell(cells_[place], rows[row], values[place][row], text, out);
            }
            endRow(out);
        }
    }

private:
    struct CellLayout {
        const ResultColumn* column;
        /// What goes before the cell.
        std::string lead;
        std::size_t alignedTo = 0;
        std::size_t widest = SIZE_MAX;
    };

    static const std::string& headingOf(const ResultColumn& column) {
        return column.name.empty() ? column.title : column.name;
    }

    std::string leadOf(const ResultColumn& column) const {
        constexpr std::array<std::string_view, 4> kSeparators{kColumnGap, "\t", ",", ","};
        std::string lead(cells_.empty() ? "" : kSeparators[indexOf(format_)]);
        if (format_ == TableFormat::Json) {
            appendJsonString(lead, column.scriptName());
            lead += ':';
        }
        return lead;
    }

    /// The columns are as wide as the first rows need, and texts share what the numbers leave.
    void measure(std::optional<std::size_t> width) {
        constexpr std::size_t kWidestAlignedText = 60;
        constexpr std::size_t kNarrowestText = 10;
        std::vector<CellLayout*> texts;
        std::size_t room = width.value_or(SIZE_MAX);
        std::vector<RowIndex> scratch;
        const RowSet::Block rows = rows_.slice(0, std::min(rows_.size(), kRowsPerPiece), scratch);
        std::vector<FieldValue> values(rows.size());
        for (CellLayout& cell : cells_) {
            cell.column->read(rows, values);
            cell.alignedTo = characterCount(headingOf(*cell.column));
            for (std::size_t row = 0; row < rows.size(); ++row) {
                cell.alignedTo =
                    std::max(cell.alignedTo,
                             characterCount(escaped(cell.column->display(rows[row], values[row]))));
            }
            room -= std::min(room, cell.lead.size() + (cell.column->isText() ? 0 : cell.alignedTo));
            if (cell.column->isText()) {
                texts.push_back(&cell);
            }
        }
        std::ranges::sort(texts, {}, &CellLayout::alignedTo);
        for (std::size_t index = 0; index < texts.size(); ++index) {
            CellLayout& cell = *texts[index];
            cell.widest = std::max(room / (texts.size() - index), kNarrowestText);
            cell.alignedTo = std::min(cell.alignedTo, width ? cell.widest : kWidestAlignedText);
            if (width && index + 1 < texts.size()) {
                cell.widest = std::max(cell.alignedTo, kNarrowestText);
            }
            room -= std::min(room, cell.alignedTo);
        }
    }

    static void appendAligned(const CellLayout& cell, const std::string& shown, std::string& out) {
        const std::string text = shortenedTo(cell.widest, escaped(shown), cell.column->type);
        const std::string padding(cell.alignedTo - std::min(cell.alignedTo, characterCount(text)),
                                  ' ');
        out += cell.column->isText() ? text + padding : padding + text;
    }

    void appendPlainText(std::string_view text, std::string& out) const {
        if (format_ == TableFormat::Json) {
            appendJsonString(out, text);
        } else {
            (format_ == TableFormat::Csv ? appendCsvText : appendEscaped)(out, text);
        }
    }

    void appendCell(const CellLayout& cell, RowIndex row, FieldValue value, std::string& text,
                    std::string& out) const {
        const ResultColumn& column = *cell.column;
        if (format_ == TableFormat::Table) {
            appendAligned(cell, column.display(row, value), out);
        } else if (!value || (column.type == FieldType::Real &&
                              !std::isfinite(numberOf(column.type, *value)))) {
            out += format_ == TableFormat::Json ? "null" : "";
        } else if (column.isText()) {
            text.clear();
            column.appendText(*value, text);
            appendPlainText(text, out);
        } else if (column.type == FieldType::Hex && format_ == TableFormat::Json) {
            appendJsonString(out, column.plain(*value));
        } else {
            appendNumber(out, column.type, column.unit, *value);
        }
    }

    void endRow(std::string& out) const {
        if (format_ == TableFormat::Table) {
            out.erase(out.find_last_not_of(' ') + 1);
        }
        out += format_ == TableFormat::Json ? '}' : '\n';
    }

    const RowSet& rows_;
    TableFormat format_;
    std::vector<CellLayout> cells_;
};

} // namespace

void writeRows(const ResultTable& table, const TableStyle& style, const ByteSink& sink,
               const std::stop_token& stop) {
    const RowWriter writer(table, style);
    if (style.hasHeader) {
        sink(writer.header());
    }
    formatInOrder(
        blockCount(table.size(), kRowsPerPiece),
        [&](std::size_t piece, std::string& out) { writer.appendPiece(piece, out); }, sink, stop,
        1);
    sink(style.format == TableFormat::Json ? "\n]\n" : "");
}

std::string rowsAsText(const ResultTable& table, const TableStyle& style,
                       const std::stop_token& stop) {
    std::string text;
    writeRows(table, style, [&](std::string_view piece) { text += piece; }, stop);
    return text;
}

} // namespace perfscope
