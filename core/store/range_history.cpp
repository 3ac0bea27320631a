#include "core/store/range_history.h"

#include <algorithm>
#include <numeric>

namespace perfscope {

template <typename Visit>
void RangeHistory::forEachNode(AddressRange range, Visit visit) const {
    const auto leafAt = [&](Address edge) {
        return edges_.size() +
               static_cast<std::size_t>(std::ranges::lower_bound(edges_, edge) - edges_.begin());
    };
    for (std::size_t low = leafAt(range.start), high = leafAt(range.end); low < high;
         low /= 2, high /= 2) {
        if (low % 2 == 1) {
            visit(low++);
        }
        if (high % 2 == 1) {
            visit(--high);
        }
    }
}

RangeHistory::RangeHistory(std::span<const AddressRange> ranges) {
    for (const AddressRange range : ranges) {
        edges_.insert(edges_.end(), {range.start, range.end});
    }
    std::ranges::sort(edges_);
    edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());

    starts_.assign(2 * edges_.size() + 1, 0);
    for (const AddressRange range : ranges) {
        forEachNode(range, [&](std::size_t node) { ++starts_[node]; });
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    numbers_.resize(starts_.back());
    for (auto number = static_cast<std::uint32_t>(ranges.size()); number-- > 0;) {
        forEachNode(ranges[number], [&](std::size_t node) { numbers_[--starts_[node]] = number; });
    }
}

RangeHistory::Neighbours RangeHistory::around(std::uint32_t number, Address address) const {
    Neighbours found;
    // Unlike std::upper_bound, this has no branch to mispredict, and each new frame comes here.
    std::size_t after = 0;
    for (std::size_t left = edges_.size(); left > 0; left /= 2) {
        after += (left - left / 2) * std::size_t{edges_[after + left / 2] <= address};
    }
    for (std::size_t node = after == 0 ? 0 : edges_.size() + after - 1; node > 0; node /= 2) {
        const auto numbers =
            std::span(numbers_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
        const auto next = std::ranges::lower_bound(numbers, number);
        if (next != numbers.begin()) {
            found.begun = std::max(found.begun, next[-1] + 1);
        }
        if (next != numbers.end()) {
            found.next = std::min(found.next, *next);
        }
    }
    return found;
}

} // namespace perfscope
