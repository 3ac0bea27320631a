// The stretches of each track in which samples were lost or throttled.
#pragma once

#include "core/query/timeline/track_key.h"
#include "core/store/trace.h"

#include <array>
#include <map>
#include <span>
#include <vector>

namespace perfscope {

inline constexpr std::array kGapKinds{GapKind::Throttled, GapKind::Lost};

/// Every list is in time order. Gaps of one kind that overlap are joined, with their counts.
class GapIndex {
public:
    explicit GapIndex(const Trace& trace);

    std::span<const Gap> of(TrackKey track, GapKind kind) const;
    std::span<const Gap> ofAllTracks(GapKind kind) const { return all_[indexOf(kind)]; }

private:
    using ByKind = std::array<std::vector<Gap>, kGapKinds.size()>;

    std::map<TrackKey, ByKind> byTrack_;
    ByKind all_;
};

/// The part of one of those lists that overlaps `range`.
std::span<const Gap> gapsWithin(std::span<const Gap> gaps, TimeRange range);

/// The runs [first, last) of columns that the gaps touch. The cost is bounded by the columns.
std::vector<std::pair<int, int>> gapColumns(std::span<const Gap> gaps,
                                            std::span<const Nanoseconds> edges);

} // namespace perfscope
