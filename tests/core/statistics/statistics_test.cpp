#include "core/query/statistics/heat_grid.h"
#include "core/query/statistics/histogram.h"
#include "core/query/statistics/summary.h"
#include "tests/support/catch.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <random>

namespace perfscope {

TEST_CASE("Logarithmic bins cover every value once", "[statistics]") {
    std::uint64_t next = 0;
    for (std::size_t bin = 0; bin < kLogBinCount; ++bin) {
        const ValueRange range = logBinRange(bin);
        REQUIRE(range.low == next);
        if (!range.empty()) {
            REQUIRE(logBinOf(range.low) == bin);
            REQUIRE(logBinOf(range.high) == bin);
        }
        next = range.high + 1;
    }
    CHECK(next == 0);
    CHECK(logBinRange(logBinOf(1000)) == ValueRange{862, 1023});
}

TEST_CASE("A value's place on the logarithmic axis lies in its bin", "[statistics]") {
    for (std::uint64_t value = 0; value < 5000; ++value) {
        REQUIRE(static_cast<std::size_t>(logPosition(value)) == logBinOf(value));
        REQUIRE(valueAtLogPosition(logPosition(value)) == value);
    }
}

TEST_CASE("Percentiles equal those of the sorted values", "[statistics]") {
    const std::size_t count = GENERATE(1, 2, 100, 4097, 300'000);
    const int bits = GENERATE(3, 12, 40);
    std::mt19937_64 random(count + bits);
    std::vector<std::uint64_t> values(count);
    std::ranges::generate(values, [&] { return random() >> (64 - bits + random() % bits); });

    const Summary summary = summarize(values);
    std::ranges::sort(values);
    const auto at = [&](std::size_t percent) { return values[(count * percent + 99) / 100 - 1]; };
    CHECK(summary == Summary{count, std::reduce(values.begin(), values.end()), values.front(),
                             at(50), at(90), at(99), values.back()});
}

TEST_CASE("Summaries of no values and of huge values stay defined", "[statistics]") {
    constexpr std::uint64_t kHuge = std::numeric_limits<std::uint64_t>::max();
    CHECK(summarize(std::vector<std::uint64_t>{}).mean() == 0);
    CHECK(summarize(std::vector<std::uint64_t>{1, 2, 2}).mean() == 2);
    const Summary huge = summarize(std::vector<std::uint64_t>(5000, kHuge));
    CHECK(huge.total == kHuge);
    CHECK(huge.p99 == kHuge);
}

TEST_CASE("A histogram counts each series apart", "[statistics]") {
    Histogram histogram(2);
    histogram.add(0);
    histogram.add(100);
    histogram.add(101, 1);
    histogram.add(5000, 1);
    CHECK(histogram.count() == 4);
    CHECK(histogram.countInBin(logBinOf(100)) == 2);
    CHECK(histogram.series[1][logBinOf(100)] == 1);
    CHECK(histogram.usedBins() == ValueRange{0, logBinOf(5000)});
    CHECK_FALSE(Histogram().usedBins());
}

TEST_CASE("A heat map's column holds the times that map to it", "[statistics]") {
    const HeatWindow window{{{1000, 1103}, 0, 4}, 7, 2};
    for (Nanoseconds time = 1000; time < 1103; ++time) {
        REQUIRE(window.timeOfColumn(window.columnOf(time)).contains(time));
    }
    CHECK(window.timeOfColumn(6).end == 1103);
    CHECK(window.rowOf(1.99) == 0);
    CHECK(window.cell(0, 1).low == 2);
}

} // namespace perfscope
