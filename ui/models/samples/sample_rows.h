// The rows of the Samples tab: the selection in the chosen order.
#pragma once

#include "core/query/results/ordering.h"
#include "core/query/scope.h"
#include "core/query/selection.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace perfscope {

/// Cheap to copy, and safe to read from any thread.
struct SampleRows {
    Profile profile;
    std::shared_ptr<const RowSet> samples;
    /// Null for time order.
    std::shared_ptr<const RowSet> sorted;

    std::size_t size() const { return samples ? samples->size() : 0; }
    SampleIndex operator[](std::size_t row) const {
        return sorted ? (*sorted)[row] : (*samples)[row];
    }
    std::vector<SampleIndex> between(std::size_t begin, std::size_t end) const;
    /// Scans sorted rows, so call it off the GUI thread.
    std::optional<std::size_t> rowOf(SampleIndex sample) const;
};

/// An empty `field` leaves them in time order.
SampleRows sortedSamples(const Scope& scope, const std::string& field, SortOrder order,
                         const std::stop_token& stop);

/// The columns that suit the event: the usual ones, and those that set it apart.
std::vector<std::string> usualColumns(const Trace& trace, std::optional<EventId> event);

} // namespace perfscope
