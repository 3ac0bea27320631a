#include "core/query/timeline/slice_index.h"

#include "core/base/time_set.h"
#include "tests/support/catch.h"

#include <random>

namespace perfscope::test {

TEST_CASE("A set of times holds the union of its ranges", "[spans][property]") {
    std::mt19937_64 random(GENERATE(range(0, 20)));
    TimeSet set;
    std::vector<bool> held(600);
    for (Nanoseconds begin = random() % 20; begin < 500; begin += random() % 30) {
        const Nanoseconds length = random() % 25;
        set.add({begin, begin + length});
        std::fill_n(held.begin() + static_cast<std::ptrdiff_t>(begin), length, true);
    }
    for (int round = 0; round < 100; ++round) {
        const Nanoseconds begin = random() % 500;
        const TimeRange range{begin, begin + random() % 100};
        Nanoseconds expected = 0;
        for (Nanoseconds time = range.begin; time < range.end; ++time) {
            expected += held[time] ? 1 : 0;
        }
        Nanoseconds inParts = 0;
        for (const TimeRange part : set.partsWithin(range)) {
            inParts += part.duration();
        }
        REQUIRE(set.covered(range) == expected);
        REQUIRE(inParts == expected);
        REQUIRE((set.contains(begin) || !held[begin]));
    }
}

TEST_CASE("The index of slices agrees with a plain walk", "[spans][property]") {
    std::mt19937_64 random(GENERATE(range(0, 20)));
    std::vector<TimeRange> ranges(1 + random() % 1500);
    Nanoseconds time = 0;
    for (TimeRange& range : ranges) {
        range.begin = time + random() % (random() % 50 == 0 ? 5000 : 20);
        time = range.end = range.begin + 1 + random() % (random() % 50 == 0 ? 3000 : 10);
    }
    const SliceIndex index(ranges);
    std::vector<Nanoseconds> edges{random() % time};
    const Nanoseconds width = 1 + random() % 400;
    while (edges.size() < 60) {
        edges.push_back(edges.back() + width);
    }

    std::vector<Nanoseconds> busy(edges.size() - 1);
    std::vector<std::size_t> wide;
    for (std::size_t position = 0; position < ranges.size(); ++position) {
        for (std::size_t column = 0; column < busy.size(); ++column) {
            busy[column] += ranges[position].overlap({edges[column], edges[column + 1]});
        }
        if (ranges[position].duration() >= width &&
            ranges[position].overlap({edges.front(), edges.back()}) > 0) {
            wide.push_back(position);
        }
    }
    CHECK(index.coverage(edges).times == busy);
    CHECK(index.longerThan(width, edges) == wide);

    const std::vector<BusyColumn> drawn = index.busyColumns(edges);
    for (std::size_t column = 0; column < busy.size(); ++column) {
        REQUIRE((busy[column] == 0 || std::ranges::count(drawn, column, &BusyColumn::column) == 1));
    }
}

} // namespace perfscope::test
