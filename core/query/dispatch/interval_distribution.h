// How the lengths of the three intervals of an absence are distributed.
#pragma once

#include "core/query/dispatch/dispatch_selection.h"
#include "core/query/statistics/histogram.h"
#include "core/query/statistics/summary.h"

namespace perfscope {

/// In nanoseconds.
struct IntervalDistribution {
    Histogram histogram;
    Summary summary;
};

IntervalDistribution distributionOf(const DispatchSelection& selection,
                                    const DispatchInterval& interval,
                                    const std::stop_token& stop = {});

} // namespace perfscope
