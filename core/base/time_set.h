// A union of stretches of time.
#pragma once

#include "core/base/ids.h"

#include <optional>
#include <vector>

namespace perfscope {

class TimeSet {
public:
    /// Calls come in the order of their beginnings.
    void add(TimeRange range);

    bool empty() const { return parts_.empty(); }
    bool contains(Nanoseconds time) const;
    /// How much of `range` it holds, at the cost of two searches.
    Nanoseconds covered(TimeRange range) const;
    /// From the first time of `range` that it holds to the last. A part of no length counts too.
    std::optional<TimeRange> hullWithin(TimeRange range) const;
    /// What it holds of `range`, in order.
    std::vector<TimeRange> partsWithin(TimeRange range) const;

private:
    /// The positions [first, second) of the parts that meet `range`.
    std::pair<std::size_t, std::size_t> meeting(TimeRange range) const;

    /// In order, and without overlaps.
    std::vector<TimeRange> parts_;
    /// For each part, the length of those before it.
    std::vector<Nanoseconds> before_;
};

} // namespace perfscope
