// The fields of a table, which feed the views, the inspector, filters, grouping and exports.
#pragma once

#include "core/store/profile.h"
#include "core/store/values.h"

#include <deque>

namespace perfscope {

/// Sets a value for each row. Safe from any thread. One that reads the file may throw Error or
/// Cancelled.
using FieldReader =
    std::function<void(const Reading&, std::span<const RowIndex>, std::span<FieldValue>)>;
using TextWriter = std::function<void(const Profile&, std::uint64_t code, std::string& out)>;

struct Field {
    std::string name;
    std::string description;
    FieldType type = FieldType::Unsigned;
    Unit unit = Unit::None;
    NameDepth needs = NameDepth::None;
    /// The events whose samples can have it.
    std::vector<EventId> events;
    /// It belongs to rows that are no samples.
    bool isOfSpans = false;
    /// The lower halves of its codes are StackIds, whose frames are worth fetching ahead of their
    /// text.
    bool hasStackCodes = false;
    FieldReader read;
    TextWriter appendText;
    /// If set, a second text by which a filter finds a value.
    TextWriter appendAlias;
    /// If set, what people see in place of a row's value; an empty result keeps the usual form.
    std::function<std::string(const Profile&, RowIndex)> meaningOf;
    /// For a field of the sampled instruction: its value for any other frame.
    std::function<FieldValue(const Profile&, FrameId)> ofFrame;

    bool isText() const { return isTextType(type); }
    /// Whether any row can have it.
    bool exists() const { return isOfSpans || !events.empty(); }
    bool appliesTo(EventId event) const;
    FieldValue valueOf(const Profile& profile, RowIndex row) const;
    /// As scripts get it, before escaping: no units and no digit groups.
    std::string plain(const Profile& profile, std::uint64_t value) const;
    /// As people read it: with units and digit groups.
    std::string display(const Profile& profile, std::uint64_t value) const;
    /// The same for the value of a row, which may know what it means.
    std::string display(const Profile& profile, RowIndex row, std::uint64_t value) const;

    /// The same field, with `change(reading, row, value)` in place of each value that it has.
    template <typename Change>
    Field changed(const Change& change) const {
        Field field = *this;
        field.read = [original = read, change](const Reading& reading,
                                               std::span<const RowIndex> rows,
                                               std::span<FieldValue> values) {
            original(reading, rows, values);
            for (std::size_t index = 0; index < rows.size(); ++index) {
                if (values[index]) {
                    values[index] = change(reading, rows[index], *values[index]);
                }
            }
        };
        return field;
    }
};

/// Makes a reader from a function of (const Profile&, RowIndex) that returns a FieldValue.
template <typename ReadOne>
FieldReader eachRow(const ReadOne& readOne) {
    return [readOne](const Reading& reading, std::span<const RowIndex> rows,
                     std::span<FieldValue> values) {
        for (std::size_t index = 0; index < rows.size(); ++index) {
            values[index] = readOne(reading, rows[index]);
        }
    };
}

/// A field with one value in every row.
Field constantField(FieldValue value);

class FieldRegistry {
public:
    /// Replaces a field of the same name.
    void add(Field field);
    /// Lets `require` take the fields of another table, as ones that this table lacks.
    void tolerate(const FieldRegistry& other);

    /// Gives `whole` the fields that any of its parts has.
    void addWhole(EventId whole, std::span<const EventId> parts);

    const std::deque<Field>& all() const { return fields_; }
    const Field* find(std::string_view name) const;

    /// For a name that a user typed. A `trace.`, `mem.`, `dtl.` or `ibs.` name that the trace
    /// lacks gives a field without events or values. Other unknown names throw UsageError.
    Field require(std::string_view name) const;

private:
    std::deque<Field> fields_;
    std::map<std::string, std::size_t, std::less<>> placeByName_;
    std::vector<std::string> tolerated_;
};

} // namespace perfscope
