#include "core/query/timeline/ruler.h"
#include "tests/support/catch.h"

#include <random>

namespace perfscope {
namespace {

constexpr TimeRange kTraceBounds{1'000'000, 2'000'000};

std::vector<std::string> tickLabelsOf(const Ruler& ruler) {
    std::vector<std::string> labels;
    for (const RulerTick& tick : ruler.ticks) {
        if (!tick.label.empty()) {
            labels.push_back(tick.label);
        }
    }
    return labels;
}

TEST_CASE("A time lies in the column at its pixel, at any zoom and uptime", "[timeline]") {
    std::mt19937_64 random(1);
    for (int round = 0; round < 200; ++round) {
        const Nanoseconds begin = random() >> (2 + random() % 40);
        const TimeScale scale{{begin, begin + 1 + (random() >> (24 + random() % 40))},
                              static_cast<int>(1 + random() % 900)};
        const std::vector<Nanoseconds> edges = scale.columnEdges();
        REQUIRE(TimeRange{edges.front(), edges.back()} == scale.window);
        REQUIRE(std::ranges::is_sorted(edges));
        const Nanoseconds time = begin + random() % scale.window.duration();
        const auto column = static_cast<int>(scale.xOf(time));
        REQUIRE(TimeRange{edges[column], edges[column + 1]}.contains(time));
        REQUIRE(scale.around(static_cast<int>(random() % scale.width), 0).duration() > 0);
    }
}

TEST_CASE("Zooming keeps the time at the anchor, and stops at both limits", "[timeline]") {
    CHECK(zoomWindow(kTraceBounds, 0.5, 0.2, kTraceBounds) == TimeRange{1'100'000, 1'600'000});
    CHECK(zoomWindow({1'000'100, 1'000'200}, 1e30, 0.5, kTraceBounds) == kTraceBounds);
    CHECK(zoomWindow(kTraceBounds, 1e-30, 0.5, kTraceBounds).duration() == kShortestWindow);
    CHECK(zoomWindow({1'500'000, 1'500'010}, 1.01, 0.5, kTraceBounds).duration() == 11);
    CHECK(zoomWindow({5, 6}, 0.5, 0.5, {5, 6}) == TimeRange{5, 6});
}

TEST_CASE("Panning keeps the length, and stops at the ends", "[timeline]") {
    const TimeRange window{1'100'000, 1'200'000};
    CHECK(panWindow(window, 0.5, kTraceBounds) == TimeRange{1'150'000, 1'250'000});
    CHECK(panWindow(window, -1e30, kTraceBounds) == TimeRange{1'000'000, 1'100'000});
    CHECK(panWindow(window, 1e30, kTraceBounds) == TimeRange{1'900'000, 2'000'000});
    CHECK(revealTime(window, 1'150'000, kTraceBounds) == window);
    CHECK(revealTime(window, 1'500'000, kTraceBounds) == TimeRange{1'450'000, 1'550'000});
    CHECK(fitWindow(window, kTraceBounds) == TimeRange{1'095'000, 1'205'000});
}

TEST_CASE("The ruler counts from the trace's start, and keeps its labels short", "[timeline]") {
    constexpr Nanoseconds kOrigin = 777'000'000'123;
    const TimeAxis axis{kOrigin};
    const Ruler whole = axis.ruler({{kOrigin, kOrigin + 1'600'000'000}, 400}, 100);
    CHECK(whole.base.empty());
    CHECK(tickLabelsOf(whole) == std::vector<std::string>{"0.0 s", "0.5 s", "1.0 s", "1.5 s"});

    const Ruler deep = axis.ruler({{kOrigin + 12'345'600'100, kOrigin + 12'345'604'100}, 200}, 100);
    CHECK(deep.base == "12.345 s");
    CHECK(tickLabelsOf(deep) == std::vector<std::string>{"+602 µs", "+604 µs"});
    CHECK(axis.position(kOrigin + 12'345'600'100, 1) == "12.345 600 100 s");
    CHECK(axis.position(kOrigin + 4'560'000, 100'000) == "4.5 ms");
}

TEST_CASE("Without timestamps the ruler counts samples", "[timeline]") {
    const TimeAxis axis{.hasTime = false};
    CHECK(tickLabelsOf(axis.ruler({{0, 2500}, 250}, 100)) ==
          std::vector<std::string>{"#0", "#1,000", "#2,000"});
    CHECK(axis.length(300) == "300 samples");
}

} // namespace
} // namespace perfscope
