// The spans of several sources as one table. Rows are numbered track by track, which spares a
// sorted copy of them all; only a listing needs time order.
#pragma once

#include "core/store/profile.h"
#include "core/store/row_set.h"
#include "core/store/spans.h"
#include "core/store/table.h"
#include "core/store/trace.h"
#include "core/store/values.h"

#include <array>

namespace perfscope {

class SpanTable : public Table {
public:
    /// Takes the trace's span sources that name this table.
    SpanTable(const Trace& trace, std::string_view name);

    std::string_view name() const override { return name_; }
    const FieldRegistry& fields() const override { return fields_; }
    const std::vector<const SpanSource*>& sources() const { return sources_; }

    RowSet rowsAround(const std::optional<TimeRange>& /*range*/) const override {
        return {0, firstRows_.back()};
    }
    bool keepsAll(std::optional<EventId> /*event*/) const override { return false; }
    void keep(const Reading& reading, std::optional<EventId> event, RowSet::Block rows,
              std::vector<RowIndex>& kept) const override;
    void readStacks(RowSet::Block rows, std::span<StackId> stacks) const override;
    void readTasks(RowSet::Block rows, std::span<TaskId> tasks) const override;
    RowPlace placeOf(RowIndex row) const override;

    Span spanAt(RowIndex row) const;
    /// Calls `visit(index, span)`.
    template <typename Visit>
    void forEach(RowSet::Block rows, Visit visit) const {
        constexpr std::size_t kSpansInCache = 128;
        std::array<Span, kSpansInCache> spans;
        for (std::size_t first = 0; first < rows.size(); first += spans.size()) {
            const std::size_t count = std::min(spans.size(), rows.size() - first);
            fill(rows.subspan(first, count), spans);
            for (std::size_t index = 0; index < count; ++index) {
                visit(first + index, spans[index]);
            }
        }
    }

    /// `field`, with `of(span, reading)` for its values.
    template <typename Of>
    Field fieldOf(Field field, Of of) const {
        field.isOfSpans = true;
        field.read = [this, of](const Reading& reading, RowSet::Block rows,
                                std::span<FieldValue> values) {
            forEach(rows, [&](std::size_t index, const Span& span) {
                values[index] = of(span, reading);
            });
        };
        return field;
    }

private:
    struct Track {
        std::uint16_t source = 0;
        std::uint32_t number = 0;
    };

    void fill(RowSet::Block rows, std::span<Span> spans) const;

    void addTimeFields();
    void addTaskFields();
    void addUseFields();
    Field borrowed(const Field& ofSamples) const;

    const Trace& trace_;
    std::string_view name_;
    std::vector<const SpanSource*> sources_;
    std::vector<Track> tracks_;
    /// Of each track, and then the number of rows.
    std::vector<RowIndex> firstRows_{0};
    FieldRegistry fields_;
};

/// Null when the trace has no such table.
const SpanTable* findSpanTable(const Trace& trace, std::string_view name);

} // namespace perfscope
