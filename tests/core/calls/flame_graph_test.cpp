#include "core/query/calls/flame_graph.h"

#include "core/base/errors.h"
#include "tests/core/calls/call_fixtures.h"

namespace perfscope::test {
namespace {

using PrefixCosts = std::map<Frames, RowCost>;

PrefixCosts scanPrefixes(const RandomProfile& random, bool inverted) {
    PrefixCosts costs;
    for (auto [frames, period] : random.samples) {
        if (inverted) {
            std::ranges::reverse(frames);
        }
        costs[frames].self += period;
        for (auto end = frames.begin(); end <= frames.end(); ++end) {
            costs[Frames(frames.begin(), end)].total += period;
        }
    }
    return costs;
}

Frames framesTo(const FlameGraph& graph, const FlameBox& box) {
    Frames frames;
    for (const Label label : graph.pathTo(box)) {
        frames.push_back(graph.labels().name(label));
    }
    return frames;
}

/// The graph has exactly the zoom's ancestors and its wide descendants, with their exact costs.
void checkAgainstScan(const FlameGraph& graph, const PrefixCosts& scanned,
                      std::uint32_t resolution) {
    const Frames zoom = framesTo(graph, graph.zoomed());
    const std::uint64_t narrowest = scanned.at(zoom).total / resolution;
    PrefixCosts expected;
    for (const auto& [frames, cost] : scanned) {
        const auto [inFrames, inZoom] = std::ranges::mismatch(frames, zoom);
        if (inFrames == frames.end() || (inZoom == zoom.end() && cost.total >= narrowest)) {
            expected[frames] = cost;
        }
    }
    PrefixCosts found;
    for (const FlameBox& box : graph.boxes()) {
        found[framesTo(graph, box)] = {box.self.current, box.total.current};
    }
    CHECK(found.size() == graph.boxes().size());
    CHECK((found == expected));
}

bool tilesItsParents(const FlameGraph& graph) {
    const auto whole = static_cast<double>(graph.zoomed().total.current);
    return std::ranges::all_of(graph.boxes(), [&](const FlameBox& box) {
        double edge = box.left;
        bool adjoins = true;
        for (const FlameBox& child : graph.childrenOf(box)) {
            adjoins = adjoins && child.left == Approx(edge).margin(1e-9) &&
                      graph.boxAt(child.depth, child.left + child.width / 2) == &child;
            edge += child.width;
        }
        const double end = edge + box.narrowWidth + static_cast<double>(box.self.current) / whole;
        return adjoins && (box.depth < graph.zoomed().depth || end == Approx(box.left + box.width));
    });
}

} // namespace

TEST_CASE("a flame graph agrees with a plain scan at any zoom and resolution", "[calls]") {
    const auto [seed, samples] = GENERATE(std::pair(1U, 1), std::pair(2U, 40), std::pair(3U, 2500));
    const RandomProfile random(seed, samples, 9);
    const auto costs = costsOf(random.profile);
    for (const bool inverted : {false, true}) {
        const PrefixCosts scanned = scanPrefixes(random, inverted);
        for (const std::uint32_t resolution : {3U, 150U, 1'000'000U}) {
            CAPTURE(seed, inverted, resolution);
            FlameRequest request{.inverted = inverted, .resolution = resolution};
            const FlameGraph whole(costs, request);
            checkAgainstScan(whole, scanned, resolution);
            CHECK(tilesItsParents(whole));

            request.zoom = whole.pathTo(whole.boxes()[whole.boxes().size() / 10]);
            const FlameGraph zoomed(costs, request);
            CHECK(zoomed.pathTo(zoomed.zoomed()) == request.zoom);
            checkAgainstScan(zoomed, scanned, resolution);
            CHECK(tilesItsParents(zoomed));
        }
    }
}

TEST_CASE("work that is split between threads gives the same graph", "[calls]") {
    const RandomProfile random(4, 30'000, 14);
    const auto costs = costsOf(random.profile);
    REQUIRE(costs->current().costs.stacks.size() > 17'000);
    checkAgainstScan(FlameGraph(costs, {.resolution = 500}), scanPrefixes(random, false), 500);
}

TEST_CASE("one heavy stack is found among thousands of light ones", "[calls]") {
    NamedStacks trace;
    for (int filler = 0; filler < 3000; ++filler) {
        trace.add("m;noise" + std::to_string(filler));
        if (filler == 777) {
            trace.add("m;rare;and;very;deep;but;heavy", 3000);
        }
    }
    const FlameGraph graph(costsOf(trace.load()), {.resolution = 100});
    CHECK(graph.boxes().size() == 8);
    CHECK(graph.boxes().back().width == 0.5);
    CHECK(graph.boxAt(1, 0.5)->narrowWidth == 0.5);
}

TEST_CASE("siblings are in the order of their names", "[calls]") {
    const FlameGraph graph(
        costsOf(NamedStacks().add("m;z", 6).add("m;a", 1).add("m;k", 2).add("m", 1).load()), {});
    CHECK(graph.caption(*graph.boxAt(2, 0.05)) == "a");
    CHECK(graph.caption(*graph.boxAt(2, 0.2)) == "k");
    CHECK(graph.caption(*graph.boxAt(2, 0.85)) == "z");
    CHECK(graph.boxAt(2, 0.95) == nullptr);
    CHECK(graph.boxAt(3, 0.5) == nullptr);
}

TEST_CASE("a zoom goes as far as its path still has cost", "[calls]") {
    const auto costs = costsOf(NamedStacks().add("m;a;x").add("m;b;y").load());
    const auto label = [&](const char* name) { return labelNamed(costs->labels(), name); };
    const FlameGraph partly(costs, {.zoom = {label("m"), label("a"), label("y")}});
    CHECK(framesTo(partly, partly.zoomed()) == Frames{"m", "a"});
    CHECK(FlameGraph(costs, {.zoom = {label("y")}}).zoomed().isRoot());
}

TEST_CASE("an empty selection has a root and nothing else", "[calls]") {
    const FlameGraph graph(costsOf(NamedStacks().load()), {});
    REQUIRE(graph.boxes().size() == 1);
    CHECK(graph.zoomed().total.current == 0);
}

TEST_CASE("stacks of thousands of frames need no recursion", "[calls]") {
    constexpr std::size_t kDepth = 7000;
    NamedStacks trace;
    for (std::size_t depth = 100; depth <= kDepth; depth += 100) {
        trace.add(absl::StrJoin(Frames(depth, "again"), ";"));
    }
    const FlameGraph graph(costsOf(trace.load()), {});
    CHECK(graph.depthCount() > kDepth);
    CHECK(graph.boxes().back().total.current == 1);
}

TEST_CASE("a box knows how much of it was spent waiting", "[calls]") {
    CallCosts costs = *costsOf(NamedStacks().add("m;work", 30).add("m;wait", 10).load());
    std::ranges::find(costs.series[0].costs.stacks, 10, &StackCost::amount)->kind =
        CostKind::OffCpu;
    const FlameGraph graph(std::make_shared<const CallCosts>(costs), {});
    CHECK(graph.boxAt(1, 0.5)->total.of(CostKind::OffCpu) == 10);
    CHECK(graph.boxAt(1, 0.5)->total.of(CostKind::OnCpu) == 30);
    CHECK(graph.boxAt(2, 0.1)->total.offCpu() == 10);
    CHECK(graph.boxAt(2, 0.9)->total.offCpu() == 0);
    CHECK(graph.describe(*graph.boxAt(1, 0.5)).back().value == "10 ns (25.0%)");
}

TEST_CASE("a cancelled query stops", "[calls]") {
    const auto costs = costsOf(NamedStacks().add("m;a").load());
    std::stop_source source;
    source.request_stop();
    CHECK_THROWS_AS(FlameGraph(costs, {}, source.get_token()), Cancelled);
    CHECK_THROWS_AS(CallTree(costs, {}).roots(source.get_token()), Cancelled);
}

} // namespace perfscope::test
