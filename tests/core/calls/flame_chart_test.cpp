#include "core/query/calls/flame_chart.h"

#include "core/query/timeline/time_scale.h"
#include "tests/core/calls/call_fixtures.h"

#include <fmt/format.h>

#include <numeric>

namespace perfscope::test {
namespace {

FlameChart chartOf(const Profile& profile, Nanoseconds from, Nanoseconds to, int width) {
    std::vector<SampleIndex> samples(profile.trace->samples.size());
    std::ranges::iota(samples, 0);
    const TimeScale scale{{NamedStacks::kStart + from, NamedStacks::kStart + to}, width};
    return layOutFlameChart(profile, samples, scale.columnEdges(), false);
}

Frames slicesOf(const Profile& profile, const FlameChart& chart) {
    Frames slices;
    for (const ChartSlice& slice : chart.slices) {
        slices.push_back(fmt::format("{} {} {}-{}", slice.depth,
                                     profile.names->functions[slice.function].name, slice.begin,
                                     slice.end));
    }
    return slices;
}

} // namespace

TEST_CASE("a flame chart joins a function's samples until the thread stops running", "[calls]") {
    const Profile profile = NamedStacks()
                                .add("m;a;x", 100)
                                .add("m;a", 100)
                                .add("m;b;x", 100)
                                .add("m;b", 100, {.time = NamedStacks::kStart + 800})
                                .load();
    const FlameChart chart = chartOf(profile, 0, 1000, 100);
    CHECK(slicesOf(profile, chart) == Frames{"0 m 0-30", "1 a 0-20", "2 x 0-10", "1 b 20-30",
                                             "2 x 20-30", "0 m 80-90", "1 b 80-90"});
    CHECK(chart.slices[1].range.duration() == 200);
    CHECK(chart.sampleOfColumn[15] == 1);
    CHECK_FALSE(chart.sampleOfColumn[50]);
    CHECK(chart.commonDepth == 1);
    CHECK(chart.depthCount == 3);

    CHECK(slicesOf(profile, chartOf(profile, 130, 135, 50)) == Frames{"0 m 0-50", "1 a 0-50"});
}

TEST_CASE("a flame chart says how many samples found no column", "[calls]") {
    const RandomProfile random(7, 500, 5);
    const FlameChart chart = chartOf(random.profile, 0, 1'000'000, 200);
    CHECK(chart.sampleCount == 500);
    CHECK(chart.shownCount < 20);
    CHECK(chart.shownCount > 0);
}

} // namespace perfscope::test
