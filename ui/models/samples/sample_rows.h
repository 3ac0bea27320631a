// The rows of the Samples tab: the selection in the chosen order.
#pragma once

#include "core/query/results/ordering.h"
#include "core/query/scope.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace perfscope {

/// Cheap to copy, and safe to read from any thread.
struct SampleRows {
    Profile profile;
    RowSet samples;
    bool isInTimeOrder = true;
    /// Stands for the selection that they are of. Null before the first result.
    std::shared_ptr<const SharedSamples> source;

    std::size_t size() const { return samples.size(); }
    SampleIndex operator[](std::size_t row) const { return samples[row]; }
    ResultTable listed(std::span<const Field> fields, const std::stop_token& stop) const {
        return listRows({profile, {}, stop}, profile.trace->sampleRows(), samples, fields);
    }
    /// Scans sorted rows, so call it off the GUI thread.
    std::optional<std::size_t> rowOf(SampleIndex sample) const;
};

/// An empty `field` leaves them in time order.
SampleRows sortedSamples(const Scope& scope, const std::string& field, SortOrder order,
                         const std::stop_token& stop);

/// The columns that suit the event: the usual ones, and those that set it apart.
std::vector<std::string> usualColumns(const Trace& trace, std::optional<EventId> event);

} // namespace perfscope
