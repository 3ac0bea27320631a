#include "core/store/time_order.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

// A trace is a series of sorted runs, one for each time that perf drained a ring. So the samples
// are dealt into buckets of time, and the few runs within each bucket are merged.

namespace perfscope {
namespace {

constexpr std::size_t kSamplesPerBucket = 16'384;
constexpr std::size_t kMostBuckets = 4096;
constexpr std::size_t kProbesPerBucket = 8;
constexpr std::size_t kMostDealers = 64;
constexpr std::size_t kGatherBlock = 65'536;

struct TimedIndex {
    Nanoseconds time;
    SampleIndex index;
};

/// Bucket n holds the times in [limits[n - 1], limits[n]).
std::vector<Nanoseconds> chooseBucketLimits(const Column<Nanoseconds>& times) {
    const std::size_t buckets = std::min(times.size() / kSamplesPerBucket, kMostBuckets);
    std::vector<Nanoseconds> probes(buckets * kProbesPerBucket);
    for (std::size_t probe = 0; probe < probes.size(); ++probe) {
        probes[probe] = times[probe * times.size() / probes.size()];
    }
    std::ranges::sort(probes);
    std::vector<Nanoseconds> limits;
    for (std::size_t bucket = 1; bucket < buckets; ++bucket) {
        limits.push_back(probes[bucket * kProbesPerBucket]);
    }
    return limits;
}

template <typename Visit>
void dealToBuckets(const SampleTable& samples, const std::vector<Nanoseconds>& limits,
                   std::size_t begin, std::size_t end, Visit visit) {
    std::size_t bucket = 0;
    TimeRange held;
    for (std::size_t index = begin; index < end; ++index) {
        if (const Nanoseconds time = samples.time[index]; !held.contains(time)) {
            bucket =
                static_cast<std::size_t>(std::ranges::upper_bound(limits, time) - limits.begin());
            held = {bucket == 0 ? 0 : limits[bucket - 1],
                    bucket == limits.size() ? kNoTime : limits[bucket]};
        }
        if (samples.event[index] != kNoEvent) {
            visit(bucket, static_cast<SampleIndex>(index));
        }
    }
}

void mergeRuns(std::span<SampleIndex> bucket, const Column<Nanoseconds>& times) {
    Column<TimedIndex> from(bucket.size());
    std::vector<std::size_t> runStarts{0};
    for (std::size_t position = 0; position < bucket.size(); ++position) {
        from[position] = {times[bucket[position]], bucket[position]};
        if (position > 0 && from[position].time < from[position - 1].time) {
            runStarts.push_back(position);
        }
    }
    Column<TimedIndex> to(bucket.size());
    for (std::size_t width = 1; width < runStarts.size(); width *= 2) {
        const auto startOf = [&](std::size_t run) {
            return from.data() + (run < runStarts.size() ? runStarts[run] : from.size());
        };
        for (std::size_t run = 0; run < runStarts.size(); run += 2 * width) {
            std::ranges::merge(startOf(run), startOf(run + width), startOf(run + width),
                               startOf(run + 2 * width), to.data() + runStarts[run], {},
                               &TimedIndex::time, &TimedIndex::time);
        }
        from.swap(to);
    }
    std::ranges::transform(from, bucket.begin(), &TimedIndex::index);
}

Column<SampleIndex> orderByTime(const SampleTable& samples, const std::stop_token& stop) {
    const std::vector<Nanoseconds> limits = chooseBucketLimits(samples.time);
    const std::size_t buckets = limits.size() + 1;
    const std::size_t share = std::max(blockCount(samples.size(), kMostDealers), kGatherBlock);
    std::vector<std::vector<std::size_t>> places(blockCount(samples.size(), share),
                                                 std::vector<std::size_t>(buckets));
    parallelBlocks(samples.size(), share, [&](std::size_t begin, std::size_t end) {
        std::vector<std::size_t>& counts = places[begin / share];
        dealToBuckets(samples, limits, begin, end,
                      [&](std::size_t bucket, SampleIndex) { ++counts[bucket]; });
    });
    std::vector<std::size_t> bucketStarts(buckets + 1);
    for (std::size_t bucket = 0, total = 0; bucket < buckets; ++bucket) {
        for (std::vector<std::size_t>& dealer : places) {
            total += std::exchange(dealer[bucket], total);
        }
        bucketStarts[bucket + 1] = total;
    }
    Column<SampleIndex> order(bucketStarts.back());
    parallelBlocks(samples.size(), share, [&](std::size_t begin, std::size_t end) {
        throwIfStopped(stop);
        std::vector<std::size_t>& next = places[begin / share];
        dealToBuckets(samples, limits, begin, end, [&](std::size_t bucket, SampleIndex index) {
            order[next[bucket]++] = index;
        });
    });
    parallelFor(buckets, [&](std::size_t bucket) {
        throwIfStopped(stop);
        mergeRuns({order.data() + bucketStarts[bucket], order.data() + bucketStarts[bucket + 1]},
                  samples.time);
    });
    return order;
}

} // namespace

void sortByTime(SampleTable& samples, const std::stop_token& stop) {
    const Column<SampleIndex> order = orderByTime(samples, stop);
    const auto inBlocks = [&](const auto& copy) {
        parallelBlocks(order.size(), kGatherBlock, [&](std::size_t begin, std::size_t end) {
            throwIfStopped(stop);
            copy(begin, end);
        });
    };
    // Fresh pages cost more than a second copy does, so all columns go through one buffer.
    Column<Nanoseconds> buffer(order.size());
    auto* const bytes = reinterpret_cast<std::byte*>(buffer.data());
    samples.forEachColumn([&]<typename T>(Column<T>& column) {
        if constexpr (sizeof(T) < sizeof(Nanoseconds)) {
            inBlocks([&, from = column.data()](std::size_t begin, std::size_t end) {
                for (std::size_t position = begin; position < end; ++position) {
                    std::memcpy(bytes + position * sizeof(T), from + order[position], sizeof(T));
                }
            });
            inBlocks([&](std::size_t begin, std::size_t end) {
                std::memcpy(column.data() + begin, bytes + begin * sizeof(T),
                            (end - begin) * sizeof(T));
            });
            column.resize(order.size());
        }
    });
    inBlocks([&](std::size_t begin, std::size_t end) {
        for (std::size_t position = begin; position < end; ++position) {
            buffer[position] = samples.time[order[position]];
        }
    });
    samples.time = std::move(buffer);
}

} // namespace perfscope
