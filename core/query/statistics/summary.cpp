#include "core/query/statistics/summary.h"

#include "core/base/parallel.h"
#include "core/store/values.h"

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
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

struct Extent {
    std::uint64_t total = 0;
    std::uint64_t min = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t max = 0;

    void add(const Extent& other) {
        total = sumOfValues(FieldType::Unsigned, total, other.total);
        min = std::min(min, other.min);
        max = std::max(max, other.max);
    }
    Summary summary(std::uint64_t count) const {
        return {.count = count, .total = total, .min = min, .max = max};
    }
};

Summary summarizeShortList(std::span<const std::uint64_t> values) {
    Extent extent;
    for (const std::uint64_t value : values) {
        extent.add({value, value, value});
    }
    Summary summary = extent.summary(values.size());
    std::vector<std::uint64_t> copy(values.begin(), values.end());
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

BucketTally tallyBuckets(std::span<const std::uint64_t> values) {
    constexpr std::size_t kBuckets = bucketOf(UINT64_MAX) + 1;
    const auto add = [&](BucketTally& part, std::size_t begin, std::size_t end) {
        std::uint64_t* const counts = part.counts.data();
        Extent extent;
        for (const std::uint64_t value : values.subspan(begin, end - begin)) {
            extent.add({value, value, value});
            ++counts[bucketOf(value)];
        }
        part.extent.add(extent);
    };
    return parallelReduce(
        values.size(), kSummaryBlock, BucketTally{.counts = std::vector<std::uint64_t>(kBuckets)},
        add, [](BucketTally& whole, const BucketTally& part) {
            whole.extent.add(part.extent);
            std::ranges::transform(whole.counts, part.counts, whole.counts.begin(), std::plus());
        });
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

} // namespace

Summary summarize(std::span<const std::uint64_t> values) {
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

    const auto parts =
        parallelParts(values.size(), kSummaryBlock, std::vector<std::uint64_t>(),
                      [&](std::vector<std::uint64_t>& part, std::size_t begin, std::size_t end) {
                          std::ranges::copy_if(
                              values.subspan(begin, end - begin), std::back_inserter(part),
                              [&](std::uint64_t value) { return isWanted[bucketOf(value)] != 0; });
                      });
    for (const auto& [place, result] : open) {
        std::vector<std::uint64_t> members;
        const std::size_t bucket = place.bucket;
        for (const std::vector<std::uint64_t>& part : parts) {
            std::ranges::copy_if(part, std::back_inserter(members), [bucket](std::uint64_t value) {
                return bucketOf(value) == bucket;
            });
        }
        std::ranges::nth_element(members, members.begin() + place.rank);
        *result = members[place.rank];
    }
    return summary;
}

std::uint64_t Summary::mean() const {
    return count == 0 ? 0 : total / count + (total % count * 2 >= count ? 1 : 0);
}

} // namespace perfscope
