#include "core/base/time_set.h"

#include <algorithm>

namespace perfscope {

void TimeSet::add(TimeRange range) {
    if (!empty() && range.begin <= parts_.back().end) {
        parts_.back().end = std::max(parts_.back().end, range.end);
        return;
    }
    before_.push_back(empty() ? 0 : before_.back() + parts_.back().duration());
    parts_.push_back(range);
}

std::pair<std::size_t, std::size_t> TimeSet::meeting(TimeRange range) const {
    const auto first = std::ranges::upper_bound(parts_, range.begin, {}, &TimeRange::end);
    const auto end =
        std::ranges::lower_bound(first, parts_.end(), range.end, {}, &TimeRange::begin);
    return {first - parts_.begin(), end - parts_.begin()};
}

bool TimeSet::contains(Nanoseconds time) const {
    const auto part = std::ranges::upper_bound(parts_, time, {}, &TimeRange::end);
    return part != parts_.end() && part->begin <= time;
}

Nanoseconds TimeSet::covered(TimeRange range) const {
    const auto [first, end] = meeting(range);
    if (end - first <= 1) {
        return first == end ? 0 : parts_[first].overlap(range);
    }
    return parts_[first].overlap(range) + (before_[end - 1] - before_[first + 1]) +
           parts_[end - 1].overlap(range);
}

std::optional<TimeRange> TimeSet::hullWithin(TimeRange range) const {
    const auto [first, end] = meeting(range);
    if (first == end) {
        return std::nullopt;
    }
    return range.clippedTo({parts_[first].begin, parts_[end - 1].end});
}

std::vector<TimeRange> TimeSet::partsWithin(TimeRange range) const {
    const auto [first, end] = meeting(range);
    std::vector<TimeRange> found(end - first);
    for (std::size_t part = first; part < end; ++part) {
        found[part - first] = parts_[part].clippedTo(range);
    }
    return found;
}

} // namespace perfscope
