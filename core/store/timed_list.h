// Lists whose entries each hold from their `since` until that of the next.
#pragma once

#include "core/base/ids.h"

#include <algorithm>
#include <vector>

namespace perfscope {

/// How many entries have begun by `time`. Narrows `during`, if given, to where that is so.
template <typename Entry>
std::size_t countBegun(const std::vector<Entry>& entries, Nanoseconds time,
                       TimeRange* during = nullptr) {
    const auto next = std::ranges::upper_bound(entries, time, {}, &Entry::since);
    if (during != nullptr && next != entries.begin()) {
        during->begin = std::max(during->begin, next[-1].since);
    }
    if (during != nullptr && next != entries.end()) {
        during->end = std::min(during->end, next->since);
    }
    return static_cast<std::size_t>(next - entries.begin());
}

} // namespace perfscope
