// The answer to a query. Cells are read when they are shown or written, so a table of millions of
// rows costs no more than the numbers behind it. Copies share those.
#pragma once

#include "core/query/colors/tint.h"
#include "core/store/table.h"

namespace perfscope {

using CellReader = std::function<void(RowSet::Block rows, std::span<FieldValue> values)>;
using CodeWriter = std::function<void(std::uint64_t code, std::string& out)>;

struct ResultColumn {
    enum class Audience { All, People, Scripts };

    /// For the window. Empty takes the name.
    std::string title;
    Unit unit = Unit::Count;
    std::string description;
    /// Draws a bar in each cell: a share as it is, an amount against the column's largest.
    bool bars = false;
    FieldType type = FieldType::Unsigned;
    /// For the command line. Empty takes the title, and its unit.
    std::string name;
    Audience audience = Audience::All;
    /// What people see in an empty cell.
    std::string whenAbsent;

    /// All of these are safe from any thread, and own what they read.
    CellReader read;
    CodeWriter appendText;
    /// What people see in place of the value's usual form. May be empty, as may `swatch`.
    std::function<std::string(RowIndex row, std::uint64_t value)> show;
    std::function<Tint(RowIndex row)> swatch;

    bool isText() const { return isTextType(type); }
    const std::string& heading() const { return title.empty() ? name : title; }
    std::string scriptName() const;
    /// Gives it a title in place of its name.
    ResultColumn& retitle(std::string newTitle, std::string newDescription = {});
    FieldValue valueAt(RowIndex row) const;
    /// 0 for an empty cell.
    double numberAt(RowIndex row) const { return numberOf(type, valueAt(row).value_or(0)); }
    std::string plain(std::uint64_t value) const;
    std::string display(RowIndex row, FieldValue value) const;
    std::string displayAt(RowIndex row) const { return display(row, valueAt(row)); }

    /// This column, with `valueOf(row)` in its cells.
    template <typename ValueOf>
    ResultColumn of(const ValueOf& valueOf) const {
        ResultColumn column = *this;
        column.type = unit == Unit::Share || unit == Unit::Percent ? FieldType::Real : type;
        column.read = [valueOf](RowSet::Block rows, std::span<FieldValue> values) {
            for (std::size_t index = 0; index < rows.size(); ++index) {
                // Copying the optional whole would stall on its two halves.
                const FieldValue value = valueOf(rows[index]);
                value ? void(values[index].emplace(value.value_or(0))) : values[index].reset();
            }
        };
        return column;
    }
    /// The same for text. An empty one is absent.
    ResultColumn ofText(const std::function<std::string(RowIndex)>& textOf) const;
};

/// Where a row leads.
struct RowLink : RowPlace {
    /// Together, these select what the row stands for.
    std::string filter;
    std::optional<EventId> event;
    /// The codes or numbers that it was grouped by.
    std::vector<FieldValue> keys;
};

struct ResultTable {
    std::vector<ResultColumn> columns;
    /// In the order in which they are shown. These are the numbers that columns and links take.
    RowSet rows;
    /// May be empty.
    std::function<RowLink(RowIndex row)> linkOf;
    /// Rows of different sections, such as events, are never ranked or limited together.
    std::optional<ResultColumn> section;
    /// What --percent-limit tests.
    std::optional<ResultColumn> share;
    /// What the numbers leave out; may be empty.
    std::string remark;

    std::size_t size() const { return rows.size(); }
    RowIndex rowAt(std::size_t position) const { return rows[position]; }
    RowLink linkAt(std::size_t position) const {
        return linkOf ? linkOf(rowAt(position)) : RowLink();
    }
    bool hasSeveralSections() const {
        return section && size() > 0 &&
               section->valueAt(rowAt(0)) != section->valueAt(rowAt(size() - 1));
    }
    /// By its name or its title. Throws UsageError.
    const ResultColumn& column(std::string_view name) const;
    /// What a trace does not record gets no column.
    void dropEmptyColumns();
    /// Reads every number now, so that showing the table costs little and cannot fail.
    void keepValues();
};

/// A table with a row for each item of a list, built a column at a time.
template <typename Item>
class TableOf : public ResultTable {
public:
    explicit TableOf(std::vector<Item> items)
        : items_(std::make_shared<std::vector<Item>>(std::move(items))) {
        rows = RowSet(0, items_->size());
    }

    /// `of` is a member or a function of an Item, and gives a FieldValue or a text.
    template <typename Of>
    ResultColumn& add(const ResultColumn& column, const Of& of) {
        if constexpr (std::is_convertible_v<std::invoke_result_t<Of, const Item&>,
                                            std::string_view>) {
            return columns.emplace_back(column.ofText(
                [text = onRows(of)](RowIndex row) { return std::string(text(row)); }));
        } else {
            return columns.emplace_back(column.of(onRows(of)));
        }
    }

    /// `of` as a function of a row, and of any further arguments.
    template <typename Of>
    auto onRows(const Of& of) const {
        return [items = items_, of](RowIndex row, auto... more) {
            return std::invoke(of, (*items)[row], more...);
        };
    }

private:
    std::shared_ptr<const std::vector<Item>> items_;
};

/// Some rows of a table as they are, a column for each field.
ResultTable listRows(const Reading& reading, const Table& table, RowSet rows,
                     std::span<const Field> fields);
ResultColumn columnOfField(const Reading& reading, const Field& field);

/// Leaves these, for every format; or all, if none is named. The sections' own column stays where
/// there are several. Throws UsageError.
void keepColumns(ResultTable& table, std::span<const std::string> names);

/// "The first 200 of 1,204 rows."; empty when they are all.
std::string describeCut(std::size_t listed, std::size_t all);

/// The sum of a column's numbers.
double totalOf(const ResultTable& table, const ResultColumn& column);
/// `look`, with each row's part of its section's total of `whole`, or else of the column itself.
ResultColumn shareOf(const ResultTable& table, const ResultColumn& column, ResultColumn look,
                     const ResultColumn* whole = nullptr);

} // namespace perfscope
