#include "core/query/results/result_table.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace perfscope {
namespace {

std::size_t sectionNumber(const std::optional<ResultColumn>& section, RowIndex row) {
    const FieldValue value = section ? section->valueAt(row) : std::nullopt;
    return value ? *value + 1 : 0;
}

std::vector<double> totalsBySection(const RowSet& rows, const ResultColumn& column,
                                    const std::optional<ResultColumn>& section) {
    const auto addTo = [](std::vector<double>& totals, std::size_t place, double amount) {
        totals.resize(std::max(totals.size(), place + 1));
        totals[place] += amount;
    };
    return rows.reduce(
        {}, std::vector<double>(1),
        [&](std::vector<double>& totals, RowSet::Block block) {
            std::vector<FieldValue> values(block.size());
            std::vector<FieldValue> sections(block.size());
            column.read(block, values);
            if (section) {
                section->read(block, sections);
            }
            for (std::size_t index = 0; index < block.size(); ++index) {
                addTo(totals, sections[index] ? *sections[index] + 1 : 0,
                      std::abs(numberOf(column.type, values[index].value_or(0))));
            }
        },
        [&](std::vector<double>& totals, const std::vector<double>& more) {
            for (std::size_t place = 0; place < more.size(); ++place) {
                addTo(totals, place, more[place]);
            }
        });
}

} // namespace

std::string ResultColumn::scriptName() const {
    const std::string_view unitText = isText() ? "" : unitName(unit);
    if (!name.empty() || unitText.empty()) {
        return name.empty() ? title : name;
    }
    return fmt::format("{} ({})", title, unitText);
}

ResultColumn& ResultColumn::retitle(std::string newTitle, std::string newDescription) {
    title = std::move(newTitle);
    description = std::move(newDescription);
    name.clear();
    return *this;
}

FieldValue ResultColumn::valueAt(RowIndex row) const {
    FieldValue value;
    read({&row, 1}, {&value, 1});
    return value;
}

std::string ResultColumn::plain(std::uint64_t value) const {
    std::string text;
    if (isText()) {
        appendText(value, text);
    } else {
        appendNumber(text, type, unit, value);
    }
    return text;
}

std::string ResultColumn::display(RowIndex row, FieldValue value) const {
    if (!value || show) {
        return value ? show(row, *value) : whenAbsent;
    }
    // The heading already says what is counted.
    const bool isCount = unit == Unit::Samples || unit == Unit::Events;
    return isText() ? plain(*value) : displayNumber(type, isCount ? Unit::Count : unit, *value);
}

ResultColumn ResultColumn::ofText(const std::function<std::string(RowIndex)>& textOf) const {
    ResultColumn column = of([textOf](RowIndex row) { return valueIf(!textOf(row).empty(), row); });
    column.type = FieldType::Text;
    column.appendText = [textOf](std::uint64_t row, std::string& out) {
        out += textOf(static_cast<RowIndex>(row));
    };
    return column;
}

const ResultColumn& ResultTable::column(std::string_view name) const {
    std::vector<std::string> names;
    for (const ResultColumn& each : columns) {
        if (names.emplace_back(each.scriptName()) == name || each.title == name) {
            return each;
        }
    }
    throw UsageError(fmt::format("There is no column \"{}\". The columns are {}.", name,
                                 fmt::join(names, ", ")));
}

void ResultTable::dropEmptyColumns() {
    std::erase_if(columns, [&](const ResultColumn& column) {
        std::size_t position = 0;
        while (position < size() && !column.valueAt(rowAt(position))) {
            ++position;
        }
        return position == size() && size() > 0 && column.whenAbsent.empty();
    });
}

void ResultTable::keepValues() {
    std::vector<RowIndex> scratch;
    const RowSet::Block all = rows.slice(0, size(), scratch);
    const auto positions = std::make_shared<absl::flat_hash_map<RowIndex, std::size_t>>();
    for (const RowIndex row : all) {
        positions->emplace(row, positions->size());
    }
    for (ResultColumn& column : columns) {
        const auto values = std::make_shared<std::vector<FieldValue>>(size());
        column.read(all, *values);
        column =
            column.of([positions, values](RowIndex row) { return (*values)[positions->at(row)]; });
    }
}

ResultColumn columnOfField(const Reading& reading, const Field& field) {
    ResultColumn column{
        .unit = field.unit,
        .description = field.description,
        .type = field.type,
        .name = field.name,
        .read = [reading, read = field.read](
                    RowSet::Block rows,
                    std::span<FieldValue> values) { read(reading, rows, values); },
        .appendText = [reading, append = field.appendText](
                          std::uint64_t code, std::string& out) { append(reading, code, out); }};
    if (field.meaningOf) {
        column.show = [reading, field](RowIndex row, std::uint64_t value) {
            return field.display(reading, row, value);
        };
    }
    return column;
}

ResultTable listRows(const Reading& reading, const Table& table, RowSet rows,
                     std::span<const Field> fields) {
    ResultTable result{.rows = std::move(rows),
                       .linkOf = [trace = reading.trace, &table](RowIndex row) {
                           return RowLink{table.placeOf(row)};
                       }};
    for (const Field& field : fields) {
        result.columns.push_back(columnOfField(reading, field));
    }
    return result;
}

void keepColumns(ResultTable& table, std::span<const std::string> names) {
    if (names.empty()) {
        return;
    }
    std::vector<ResultColumn> kept;
    if (table.hasSeveralSections() && !std::ranges::contains(names, table.columns.front().name)) {
        kept.push_back(table.columns.front());
    }
    for (const std::string& name : names) {
        kept.emplace_back(table.column(name)).audience = ResultColumn::Audience::All;
    }
    table.columns = std::move(kept);
}

std::string describeCut(std::size_t listed, std::size_t all) {
    return listed == all
               ? ""
               : fmt::format("The first {} of {}.", formatCount(listed), formatCount(all, "row"));
}

double totalOf(const ResultTable& table, const ResultColumn& column) {
    return totalsBySection(table.rows, column, {}).front();
}

ResultColumn shareOf(const ResultTable& table, const ResultColumn& column, ResultColumn look,
                     const ResultColumn* whole) {
    look.unit = look.unit == Unit::Percent ? Unit::Percent : Unit::Share;
    return look.of([column, section = table.section,
                    totals = totalsBySection(table.rows, whole != nullptr ? *whole : column,
                                             table.section)](RowIndex row) {
        const FieldValue value = column.valueAt(row);
        return value ? shareValue(std::abs(numberOf(column.type, *value)),
                                  totals[sectionNumber(section, row)])
                     : std::nullopt;
    });
}

} // namespace perfscope
