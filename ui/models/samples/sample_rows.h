// The rows of the Samples tab: the selection in the chosen order, and stretches of it as text.
#pragma once

#include "core/query/selection.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace perfscope {

/// Cheap to copy, and safe to read from any thread.
struct SampleRows {
    Profile profile;
    std::shared_ptr<const SampleSet> samples;
    /// Null for time order.
    std::shared_ptr<const Column<SampleIndex>> sorted;

    std::size_t size() const { return samples ? samples->size() : 0; }
    SampleIndex operator[](std::size_t row) const {
        return sorted ? (*sorted)[row] : (*samples)[row];
    }
    std::vector<SampleIndex> between(std::size_t begin, std::size_t end) const;
    /// Scans sorted rows, so call it off the GUI thread.
    std::optional<std::size_t> rowOf(SampleIndex sample) const;
};

/// For each field, its value in each of the samples.
std::vector<std::vector<FieldValue>> readColumns(const Profile& profile,
                                                 std::span<const SampleIndex> samples,
                                                 std::span<const Field> fields);

enum class RowFormat : char { Csv = ',', Tsv = '\t' };

/// A header and the rows [begin, end), in pieces, with values as `perfscope samples` prints them.
void writeSampleRows(const SampleRows& rows, std::size_t begin, std::size_t end,
                     std::span<const Field> fields, RowFormat format,
                     const std::function<void(std::string_view)>& write,
                     const std::stop_token& stop);

/// The columns that suit the event: the usual ones, and those that set it apart.
std::vector<std::string> usualColumns(const Trace& trace, std::optional<EventId> event);

} // namespace perfscope
