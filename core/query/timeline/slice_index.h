// Indexes spans that leave gaps between them and each have a colour of their own. A tree over every
// eight sums them up, so that painting visits a few nodes for each pixel, and those in order.
#pragma once

#include "core/base/column.h"
#include "core/query/timeline/interval_index.h"

namespace perfscope {

/// `Ranges` has `size()`, and an `operator[]` that gives a TimeRange. They are in time order and
/// do not overlap. The index adds under five bytes for each.
template <typename Ranges>
class SliceIndex final : public SpanIndex {
public:
    explicit SliceIndex(Ranges ranges) : ranges_(std::move(ranges)) {
        for (std::size_t count = size(); count > 1; count = tiers_.back().size()) {
            Column<Node> tier((count + kFanOut - 1) / kFanOut);
            for (std::size_t below = 0; below < count; ++below) {
                const Node child = nodeAt(tiers_.size(), below);
                Node& node = tier[below / kFanOut];
                node = below % kFanOut == 0 ? child : node.joined(child);
            }
            tiers_.push_back(std::move(tier));
        }
    }

    const Ranges& ranges() const { return ranges_; }
    std::size_t size() const override { return ranges_.size(); }
    Interval operator[](std::size_t position) const override { return {ranges_[position]}; }

    std::size_t firstEndingAfter(Nanoseconds time, std::size_t from) const override {
        return gallopPast(from, size(),
                          [&](std::size_t position) { return ranges_[position].end <= time; });
    }

    Coverage coverage(std::span<const Nanoseconds> edges) const override {
        Coverage result{1, std::vector<Nanoseconds>(edges.size() - 1)};
        for (std::size_t bucket = 0; bucket < result.times.size(); ++bucket) {
            const TimeRange range{edges[bucket], edges[bucket + 1]};
            descend(range, [&](const Node& node, bool isLeaf) {
                const bool isWhole = isLeaf || node.range.clippedTo(range) == node.range;
                result.times[bucket] +=
                    isWhole ? std::min(node.busy, node.range.overlap(range)) : 0;
                return !isWhole;
            });
        }
        return result;
    }

    std::vector<std::size_t> longerThan(Nanoseconds shortest,
                                        std::span<const Nanoseconds> edges) const override {
        std::vector<std::size_t> found;
        descend({edges.front(), edges.back()}, [&](const Node& node, bool isLeaf) {
            const bool isLong = node.longestLength >= static_cast<float>(shortest);
            if (isLong && isLeaf) {
                found.push_back(node.longest);
            }
            return isLong;
        });
        return found;
    }

    /// A run of spans that is no wider than a column is spread evenly over its time.
    std::vector<BusyColumn> busyColumns(std::span<const Nanoseconds> edges) const override {
        const TimeRange window{edges.front(), edges.back()};
        const Nanoseconds columnWidth = window.duration() / (edges.size() - 1);
        std::vector<BusyColumn> found;
        std::size_t column = 0;
        float longest = 0;
        descend(window, [&](const Node& node, bool isLeaf) {
            if (!isLeaf && (node.range.duration() > columnWidth ||
                            node.range.clippedTo(window) != node.range)) {
                return true;
            }
            const auto density =
                static_cast<double>(node.busy) /
                static_cast<double>(std::max<Nanoseconds>(node.range.duration(), 1));
            while (edges[column + 1] <= node.range.begin) {
                ++column;
            }
            for (std::size_t at = column;
                 at + 1 < edges.size() && (at == column || edges[at] < node.range.end); ++at) {
                if (found.empty() || found.back().column != at) {
                    found.push_back({at, 0, node.longest});
                    longest = 0;
                }
                found.back().time += static_cast<Nanoseconds>(
                    density * static_cast<double>(node.range.overlap({edges[at], edges[at + 1]})));
                found.back().position =
                    node.longestLength > longest ? node.longest : found.back().position;
                longest = std::max(longest, node.longestLength);
            }
            return false;
        });
        return found;
    }

private:
    static constexpr std::size_t kFanOut = 8;

    struct Node {
        TimeRange range;
        Nanoseconds busy = 0;
        float longestLength = 0;
        std::uint32_t longest = 0;

        Node joined(const Node& next) const {
            const Node& longer = next.longestLength > longestLength ? next : *this;
            return {{range.begin, next.range.end},
                    busy + next.busy,
                    longer.longestLength,
                    longer.longest};
        }
    };

    /// Tier 0 is the spans themselves.
    Node nodeAt(std::size_t tier, std::size_t index) const {
        if (tier > 0) {
            return tiers_[tier - 1][index];
        }
        const TimeRange range = ranges_[index];
        return {range, range.duration(), static_cast<float>(range.duration()),
                static_cast<std::uint32_t>(index)};
    }

    /// Calls `visit(node, isLeaf)` in time order for those that meet `window`, and goes into a node
    /// if it returns true.
    template <typename Visit>
    void descend(TimeRange window, const Visit& visit) const {
        descend(tiers_.size(), 0, window, visit);
    }

    template <typename Visit>
    void descend(std::size_t tier, std::size_t first, TimeRange window, const Visit& visit) const {
        const std::size_t end =
            std::min(first + kFanOut, tier == 0 ? size() : tiers_[tier - 1].size());
        for (std::size_t index = first; index < end; ++index) {
            const Node node = nodeAt(tier, index);
            // A span of no length still has its instant.
            const bool meets = node.range.begin < window.end &&
                               (node.range.end > window.begin || node.range.begin == window.begin ||
                                (tier > 0 && node.range.end == window.begin));
            if (meets && visit(node, tier == 0) && tier > 0) {
                descend(tier - 1, index * kFanOut, window, visit);
            }
        }
    }

    Ranges ranges_;
    std::vector<Column<Node>> tiers_;
};

} // namespace perfscope
