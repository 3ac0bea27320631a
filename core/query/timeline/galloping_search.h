// A search whose cost grows with the distance to the answer, for walking the columns of a track.
#pragma once

#include <algorithm>
#include <cstddef>

namespace perfscope {

/// The first position in [from, size) that is not `isBefore`, which holds for a leading run only.
template <typename IsBefore>
std::size_t gallopPast(std::size_t from, std::size_t size, IsBefore isBefore) {
    std::size_t low = from;
    std::size_t high = from;
    for (std::size_t step = 1; high < size && isBefore(high); step *= 2) {
        low = high + 1;
        high += step;
    }
    high = std::min(high, size);
    while (low < high) {
        const std::size_t middle = low + (high - low) / 2;
        if (isBefore(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

} // namespace perfscope
