// The lengths of single waits: their distribution, and the longest of them.
#pragma once

#include "core/query/statistics/histogram.h"
#include "core/query/statistics/summary.h"
#include "core/query/waits/span_selection.h"

namespace perfscope {

struct ClippedWait {
    Wait wait;
    /// Within the selection.
    Nanoseconds length = 0;
};

/// A wait with an open end has no known length, and is left out of the distribution. One that
/// began before the recording is listed after all others.
struct WaitLengths {
    static constexpr std::size_t kMostListed = 500;

    /// A series for each ThreadState.
    Histogram histogram{kThreadStateCount};
    Summary summary;
    std::vector<ClippedWait> longest;
};

/// `listed` limits the lengths in WaitLengths::longest. Throws as selectSamples does.
WaitLengths measureWaits(const Profile& profile, const Selection& selection,
                         std::optional<ValueRange> listed = {}, const std::stop_token& stop = {});

} // namespace perfscope
