// Answers what one track's intervals cover of any stretch of time, at a cost that does not grow
// with the number of intervals in the stretch.
#pragma once

#include "core/base/ids.h"
#include "core/query/timeline/galloping_search.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace perfscope {

struct Interval {
    TimeRange range;
    std::uint32_t category = 0;
};

/// The time that each category covers of each bucket.
struct Coverage {
    std::size_t categoryCount = 0;
    std::vector<Nanoseconds> times;

    std::span<const Nanoseconds> of(std::size_t bucket) const {
        return std::span(times).subspan(bucket * categoryCount, categoryCount);
    }
};

/// A column that holds some of the first category.
struct BusyColumn {
    std::size_t column = 0;
    Nanoseconds time = 0;
    /// An interval that can stand for the column.
    std::size_t position = 0;
};

/// An index of one track's intervals, whatever holds them.
class SpanIndex {
public:
    virtual ~SpanIndex() = default;

    virtual std::size_t size() const = 0;
    virtual Interval operator[](std::size_t position) const = 0;
    /// The first interval from position `from` on that ends after `time`, or size().
    virtual std::size_t firstEndingAfter(Nanoseconds time, std::size_t from) const = 0;
    /// Bucket n is [edges[n], edges[n + 1]). The edges ascend, and there is at least one.
    virtual Coverage coverage(std::span<const Nanoseconds> edges) const = 0;
    /// Those that hold an edge and are at least that long, at a cost that goes by the edges.
    virtual std::vector<std::size_t> longerThan(Nanoseconds shortest,
                                                std::span<const Nanoseconds> edges) const = 0;
    /// In order.
    virtual std::vector<BusyColumn> busyColumns(std::span<const Nanoseconds> edges) const = 0;
};

/// `Intervals` has `size()`, and an `operator[]` that gives an Interval: a vector, or a light view
/// of another table, which is then not copied. The intervals are in time order and do not overlap;
/// they may be empty. The index adds `categoryCount / 2` bytes for each.
template <typename Intervals = std::vector<Interval>>
class IntervalIndex final : public SpanIndex {
public:
    IntervalIndex() = default;

    /// Categories from `categoryCount` up are left out of the sums.
    IntervalIndex(Intervals intervals, std::size_t categoryCount)
        : intervals_(std::move(intervals)), categoryCount_(categoryCount) {
        std::vector<Nanoseconds> sums(categoryCount);
        checkpoints_.reserve((size() / kStride + 1) * categoryCount);
        for (std::size_t begin = 0; begin <= size(); begin += kStride) {
            checkpoints_.append_range(sums);
            addWhole(begin, std::min(begin + kStride, size()), sums);
        }
    }

    const Intervals& intervals() const { return intervals_; }
    std::size_t size() const override { return intervals_.size(); }
    Interval operator[](std::size_t position) const override { return intervals_[position]; }

    std::size_t firstEndingAfter(Nanoseconds time, std::size_t from) const override {
        return gallopPast(from, size(), [&](std::size_t position) {
            return (*this)[position].range.end <= time;
        });
    }

    /// The interval that holds `time`.
    std::optional<std::size_t> find(Nanoseconds time) const {
        const std::size_t position = firstEndingAfter(time, 0);
        return position < size() && (*this)[position].range.begin <= time ? std::optional(position)
                                                                          : std::nullopt;
    }

    /// By category.
    std::vector<Nanoseconds> covered(TimeRange range) const {
        const Nanoseconds edges[] = {range.begin, range.end};
        return coverage(edges).times;
    }

    Coverage coverage(std::span<const Nanoseconds> edges) const override {
        Coverage result{categoryCount_,
                        std::vector<Nanoseconds>((edges.size() - 1) * categoryCount_)};
        std::size_t position = firstEndingAfter(edges.front(), 0);
        Interval current = intervalOrEnd(position);
        for (std::size_t bucket = 0; bucket + 1 < edges.size(); ++bucket) {
            const TimeRange range{edges[bucket], edges[bucket + 1]};
            const auto sums =
                std::span(result.times).subspan(bucket * categoryCount_, categoryCount_);
            // A few intervals are quicker walked than searched.
            for (std::size_t walked = 0; position < size() && current.range.end <= range.end;
                 ++walked) {
                addPart(current, range, sums);
                ++position;
                if (walked >= kStride && position % kStride == 0) {
                    const std::size_t last = firstEndingAfter(range.end, position);
                    addRun(std::exchange(position, last), last, sums);
                }
                current = intervalOrEnd(position);
            }
            addPart(current, range, sums);
        }
        return result;
    }

    std::vector<std::size_t> longerThan(Nanoseconds shortest,
                                        std::span<const Nanoseconds> edges) const override {
        std::vector<std::size_t> found;
        std::size_t position = 0;
        for (const Nanoseconds edge : edges.first(edges.size() - 1)) {
            if (position = firstEndingAfter(edge, position); position == size()) {
                break;
            }
            if (const TimeRange range = (*this)[position].range;
                range.begin <= edge && range.duration() >= shortest) {
                found.push_back(position++);
            }
        }
        return found;
    }

    std::vector<BusyColumn> busyColumns(std::span<const Nanoseconds> edges) const override {
        const Coverage times = coverage(edges);
        std::vector<BusyColumn> found;
        std::size_t position = 0;
        for (std::size_t column = 0; column + 1 < edges.size(); ++column) {
            if (const Nanoseconds time = times.of(column).front(); time > 0) {
                for (position = firstEndingAfter(edges[column], position);
                     (*this)[position].category != 0; ++position) {
                }
                found.push_back({column, time, position});
            }
        }
        return found;
    }

private:
    static constexpr std::size_t kStride = 16;

    Interval intervalOrEnd(std::size_t position) const {
        return position < size() ? (*this)[position] : Interval();
    }

    void addPart(const Interval& interval, TimeRange range, std::span<Nanoseconds> sums) const {
        if (interval.category < categoryCount_) {
            sums[interval.category] += interval.range.overlap(range);
        }
    }

    void addWhole(std::size_t begin, std::size_t end, std::span<Nanoseconds> sums) const {
        for (std::size_t position = begin; position < end; ++position) {
            addPart((*this)[position], {0, kNoTime}, sums);
        }
    }

    /// The same as addWhole, in one leap from the checkpoint at `begin` to the last before `end`.
    void addRun(std::size_t begin, std::size_t end, std::span<Nanoseconds> sums) const {
        const std::size_t from = begin / kStride;
        const std::size_t to = end / kStride;
        for (std::size_t category = 0; category < categoryCount_; ++category) {
            sums[category] += checkpoints_[to * categoryCount_ + category] -
                              checkpoints_[from * categoryCount_ + category];
        }
        addWhole(to * kStride, end, sums);
    }

    Intervals intervals_{};
    std::size_t categoryCount_ = 0;
    /// For each category, the time of the intervals before every kStride-th one.
    std::vector<Nanoseconds> checkpoints_;
};

} // namespace perfscope
