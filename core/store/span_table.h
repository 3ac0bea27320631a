// The spans of several sources as one table. Rows are numbered track by track, which spares a
// sorted copy of them all; only a listing needs time order.
#pragma once

#include "core/store/profile.h"
#include "core/store/row_set.h"
#include "core/store/spans.h"
#include "core/store/table.h"
#include "core/store/trace.h"
#include "core/store/values.h"

#include <memory>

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
    bool keepsAll(std::optional<EventId> /*event*/, bool hasRange) const override {
        return !hasRange && std::ranges::all_of(sources_, &SpanSource::isOfPairs);
    }
    void keep(const Reading& reading, std::optional<EventId> event, RowSet::Block rows,
              std::vector<RowIndex>& kept) const override;
    void readStacks(RowSet::Block rows, std::span<StackId> stacks) const override;
    void readTasks(RowSet::Block rows, std::span<TaskId> tasks) const override;
    RowPlace placeOf(RowIndex row) const override;

    Span spanAt(RowIndex row) const;
    RowIndex rowOf(const SpanSource& source, std::uint32_t track, std::uint32_t position) const;
    /// The rows of the sources for which `test` holds, which must be neighbours.
    RowSet rowsOfSources(const std::function<bool(const SpanSource&)>& test) const;
    /// Calls `visit(index, span)`.
    template <typename Visit>
    void forEach(RowSet::Block rows, Visit visit) const {
        for (std::size_t first = 0; first < rows.size(); first += RowSet::kBlockSize) {
            const std::shared_ptr<const Filled> block =
                filled(rows.subspan(first, std::min(RowSet::kBlockSize, rows.size() - first)));
            for (std::size_t index = 0; index < block->spans.size(); ++index) {
                visit(first + index, block->spans[index]);
            }
        }
    }

    /// Calls `visit(row, span)` for each, in order and on this thread.
    template <typename Visit>
    void forEachOf(const RowSet& rows, const std::stop_token& stop, Visit visit) const {
        std::vector<RowIndex> scratch;
        for (std::size_t first = 0; first < rows.size(); first += RowSet::kBlockSize) {
            throwIfStopped(stop);
            const RowSet::Block block =
                rows.slice(first, std::min(first + RowSet::kBlockSize, rows.size()), scratch);
            forEach(block, [&](std::size_t index, const Span& span) { visit(block[index], span); });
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

    struct Filled {
        std::uint64_t tableSerial = 0;
        std::vector<RowIndex> rows;
        std::vector<Span> spans;
    };

    /// A query reads one field after another of the same rows, so each thread keeps its last.
    std::shared_ptr<const Filled> filled(RowSet::Block rows) const;
    void fill(RowSet::Block rows, std::span<Span> spans) const;

    void addTimeFields();
    void addTaskFields();
    void addUseFields();
    void addOwnFields();
    Field borrowed(const Field& ofSamples) const;

    const Trace& trace_;
    /// Unlike its address, no later table has it.
    std::uint64_t serial_;
    std::string_view name_;
    std::vector<const SpanSource*> sources_;
    std::vector<Track> tracks_;
    /// Of each source, and then the number of tracks.
    std::vector<std::size_t> firstTracks_{0};
    /// Of each track, and then the number of rows.
    std::vector<RowIndex> firstRows_{0};
    FieldRegistry fields_;
};

/// Null when the trace has no such table.
const SpanTable* findSpanTable(const Trace& trace, std::string_view name);

} // namespace perfscope
