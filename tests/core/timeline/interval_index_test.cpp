#include "core/query/timeline/interval_index.h"

#include "core/query/timeline/gap_index.h"
#include "tests/support/catch.h"

#include <random>

namespace perfscope {
namespace {

TEST_CASE("Coverage equals the sum over every interval", "[timeline]") {
    constexpr std::size_t kCategories = 3;
    std::mt19937_64 random(2);
    for (int round = 0; round < 200; ++round) {
        std::vector<Interval> intervals(random() % 300);
        Nanoseconds time = 20;
        for (Interval& interval : intervals) {
            const Nanoseconds begin = time + random() % 3;
            time = begin + random() % 10;
            interval = {{begin, time}, static_cast<std::uint32_t>(random() % (kCategories + 1))};
        }
        std::vector<Nanoseconds> edges(2 + random() % 40);
        std::ranges::generate(edges, [&] { return random() % (time + 20); });
        std::ranges::sort(edges);

        std::vector<Nanoseconds> expected((edges.size() - 1) * kCategories);
        for (std::size_t bucket = 0; bucket + 1 < edges.size(); ++bucket) {
            for (const auto& [range, category] : intervals) {
                if (category < kCategories) {
                    expected[bucket * kCategories + category] +=
                        range.overlap({edges[bucket], edges[bucket + 1]});
                }
            }
        }
        REQUIRE(IntervalIndex(intervals, kCategories).coverage(edges).times == expected);
    }
}

TEST_CASE("An interval holds its beginning and not its end", "[timeline]") {
    const IntervalIndex index(std::vector<Interval>{{{10, 20}}, {{20, 20}}, {{25, 30}}}, 1);
    CHECK(index.find(10) == 0);
    CHECK_FALSE(index.find(20));
    CHECK(index.find(29) == 2);
    CHECK_FALSE(index.find(30));
}

TEST_CASE("Gaps that overlap are joined, and each marks at least a column", "[timeline]") {
    Trace trace;
    trace.gaps = {{GapKind::Lost, {10, 30}, 0, kNoTask, 5},
                  {GapKind::Throttled, {15, 16}, 0},
                  {GapKind::Lost, {20, 35}, 1, kNoTask, 7},
                  {GapKind::Lost, {72, 72}, 1, kNoTask, 1}};
    const GapIndex index(trace);
    CHECK(index.of(TrackKey::ofCpu(0), GapKind::Lost).size() == 1);
    CHECK(index.of(TrackKey::ofCpu(2), GapKind::Lost).empty());
    const std::span<const Gap> all = index.ofAllTracks(GapKind::Lost);
    CHECK(all.front().lostRecords == 12);
    const std::vector<Nanoseconds> edges{0, 10, 20, 30, 40, 50, 60, 70, 80};
    CHECK(gapColumns(all, edges) == std::vector<std::pair<int, int>>{{1, 4}, {7, 8}});
}

} // namespace
} // namespace perfscope
