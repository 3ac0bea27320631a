#include "core/query/statistics/summary.h"

#include "core/base/parallel.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <vector>

namespace perfscope {
namespace {

/// Buckets keep this many bits below a value's top bit, so small values each have their own.
constexpr int kBucketBits = 9;
constexpr std::size_t kExactBuckets = std::size_t{2} << kBucketBits;
constexpr std::size_t kShortList = 4096;
constexpr std::size_t kSummaryBlock = 1 << 18;

struct Percentile {
    std::uint64_t percent;
    std::uint64_t Summary::* member;

    std::uint64_t rankAmong(std::uint64_t count) const { return (count * percent + 99) / 100 - 1; }
};
constexpr std::array<Percentile, 3> kPercentiles{
    {{50, &Summary::p50}, {90, &Summary::p90}, {99, &Summary::p99}}};

constexpr std::size_t bucketOf(std::uint64_t value) {
    const int shift = 63 - kBucketBits - std::countl_zero(value | (kExactBuckets - 1));
    return (static_cast<std::size_t>(shift) << kBucketBits) + (value >> shift);
}

std::uint64_t addWithoutWrapping(std::uint64_t first, std::uint64_t second) {
    return first + second < first ? std::numeric_limits<std::uint64_t>::max() : first + second;
}

struct Extent {
    std::uint64_t total = 0;
    std::uint64_t min = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t max = 0;

    void add(const Extent& other) {
        total = addWithoutWrapping(total, other.total);
        min = std::min(min, other.min);
        max = std::max(max, other.max);
    }
    Summary summary(std::uint64_t count) const {
        return {.count = count, .total = total, .min = min, .max = max};
    }
};

template <typename Value>
Summary summarizeShortList(std::span<const Value> values) {
    Extent extent;
    for (const Value value : values) {
        extent.add({value, value, value});
    }
    Summary summary = extent.summary(values.size());
    std::vector<Value> copy(values.begin(), values.end());
    auto from = copy.begin();
    for (const Percentile& percentile : kPercentiles) {
        const auto place = copy.begin() + percentile.rankAmong(copy.size());
        std::nth_element(from, place, copy.end());
        summary.*percentile.member = *place;
        from = place;
    }
    return summary;
}

struct BucketTally {
    Extent extent;
    std::vector<std::uint64_t> counts;
};

template <typename Value>
BucketTally tallyBuckets(std::span<const Value> values) {
    constexpr std::size_t kBuckets = bucketOf(std::numeric_limits<Value>::max()) + 1;
    std::vector<BucketTally> parts(workerCount());
    parallelBlocks(values.size(), kSummaryBlock, [&](std::size_t begin, std::size_t end) {
        BucketTally& part = parts[workerIndex()];
        part.counts.resize(kBuckets);
        std::uint64_t* const counts = part.counts.data();
        Extent extent;
        for (const Value value : values.subspan(begin, end - begin)) {
            extent.add({value, value, value});
            ++counts[bucketOf(value)];
        }
        part.extent.add(extent);
    });
    BucketTally whole{.counts = std::vector<std::uint64_t>(kBuckets)};
    for (const BucketTally& part : parts) {
        whole.extent.add(part.extent);
        for (std::size_t bucket = 0; bucket < part.counts.size(); ++bucket) {
            whole.counts[bucket] += part.counts[bucket];
        }
    }
    return whole;
}

/// Where a percentile lies: its bucket, and its rank among the values of that bucket.
struct BucketRank {
    std::size_t bucket = 0;
    std::uint64_t rank = 0;
};

BucketRank findRank(const BucketTally& tally, std::uint64_t rank) {
    std::size_t bucket = 0;
    for (; rank >= tally.counts[bucket]; ++bucket) {
        rank -= tally.counts[bucket];
    }
    return {bucket, rank};
}

template <typename Value>
Summary summarizeValues(std::span<const Value> values) {
    if (values.size() <= kShortList) {
        return values.empty() ? Summary{} : summarizeShortList(values);
    }
    const BucketTally tally = tallyBuckets(values);
    Summary summary = tally.extent.summary(values.size());
    std::vector<std::pair<BucketRank, std::uint64_t*>> open;
    std::vector<std::uint8_t> isWanted(tally.counts.size());
    for (const Percentile& percentile : kPercentiles) {
        const BucketRank place = findRank(tally, percentile.rankAmong(values.size()));
        if (place.bucket < kExactBuckets) {
            summary.*percentile.member = place.bucket;
        } else {
            open.emplace_back(place, &(summary.*percentile.member));
            isWanted[place.bucket] = 1;
        }
    }
    if (open.empty()) {
        return summary;
    }

    std::vector<std::vector<Value>> parts(workerCount());
    parallelBlocks(values.size(), kSummaryBlock, [&](std::size_t begin, std::size_t end) {
        std::ranges::copy_if(values.subspan(begin, end - begin),
                             std::back_inserter(parts[workerIndex()]),
                             [&](Value value) { return isWanted[bucketOf(value)] != 0; });
    });
    for (const auto& [place, result] : open) {
        std::vector<Value> members;
        const std::size_t bucket = place.bucket;
        for (const std::vector<Value>& part : parts) {
            std::ranges::copy_if(part, std::back_inserter(members),
                                 [bucket](Value value) { return bucketOf(value) == bucket; });
        }
        std::ranges::nth_element(members, members.begin() + place.rank);
        *result = members[place.rank];
    }
    return summary;
}

} // namespace

std::uint64_t Summary::mean() const {
    return count == 0 ? 0 : total / count + (total % count * 2 >= count ? 1 : 0);
}

Summary summarize(std::span<const std::uint64_t> values) {
    return summarizeValues(values);
}

Summary summarize(std::span<const std::uint32_t> values) {
    return summarizeValues(values);
}

} // namespace perfscope
