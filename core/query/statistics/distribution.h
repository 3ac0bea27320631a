// How the values of a numeric field are distributed among some rows.
#pragma once

#include "core/query/engine/query.h"
#include "core/query/statistics/histogram.h"
#include "core/query/statistics/summary.h"

namespace perfscope {

struct Distribution {
    Histogram histogram;
    Summary summary;
    /// A logarithmic scale has no place for them.
    std::uint64_t negativeCount = 0;
};

/// If the source has a `by` field, that gives each row's series, below `seriesCount`. Fractions
/// are rounded.
Distribution distributionOf(const RowSource& source, const Field& field,
                            std::size_t seriesCount = 1, const std::stop_token& stop = {});

/// The field without its values in spans that have an open end, and so no known length.
Field withoutOpenSpans(const Table& table, const Field& field);

/// Matches these values of the field.
std::string rangeFilter(std::string_view field, ValueRange values);

} // namespace perfscope
