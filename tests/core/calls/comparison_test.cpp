#include "core/query/calls/flame_graph.h"
#include "core/query/calls/function_tables.h"
#include "core/query/report.h"
#include "tests/core/calls/call_fixtures.h"
#include "tests/support/results.h"

namespace perfscope::test {
namespace {

Frames rankedNames(const std::shared_ptr<const CallCosts>& costs, CompareBy by) {
    return shownIn(changedFunctions(costs, by), "Function");
}

} // namespace

TEST_CASE("functions of two traces match by name, whatever their addresses", "[calls]") {
    const Profile before =
        NamedStacks().add("main;old", 10).add("main;same", 50).add("main;slow", 40).load();
    const Profile now =
        NamedStacks().add("main;slow", 80).add("main;same", 50).add("main;fresh", 5).load();
    const auto costs = comparedCosts(now, before);
    CHECK(rankedNames(costs, CompareBy::Absolute) ==
          Frames{"slow", "old", "fresh", "main", "same"});
    CHECK(rankedNames(costs, CompareBy::Share) == Frames{"slow", "same", "old", "fresh", "main"});

    const FlameGraph graph(costs, {});
    const auto boxOf = [&](const FlameGraph& in, const char* name) {
        return in.boxAt(
            std::array{labelNamed(costs->labels(), "main"), labelNamed(costs->labels(), name)});
    };
    CHECK(graph.changeOf(*boxOf(graph, "slow"), CompareBy::Absolute).describe() ==
          "+40 ns (×2.00)");
    CHECK(graph.changeOf(*boxOf(graph, "slow"), CompareBy::Absolute).strength() == 0.5);
    CHECK(graph.changeOf(*boxOf(graph, "same"), CompareBy::Share).describe() ==
          "−12.96 pp (×0.74)");
    CHECK(graph.changeOf(*boxOf(graph, "fresh"), CompareBy::Share).ratioText() == "new");
    CHECK(boxOf(graph, "old") == nullptr);

    const FlameGraph asItWas(costs, {.widths = Side::Baseline});
    CHECK(boxOf(asItWas, "old")->width == 0.1);
    CHECK(asItWas.changeOf(*boxOf(asItWas, "old"), CompareBy::Share).ratioText() == "vanished");
}

TEST_CASE("of two shares that move alike, the one whose cost moved comes first", "[calls]") {
    const Profile less = NamedStacks().add("a", 500).add("b", 500).load();
    const Profile more = NamedStacks().add("a", 500).add("b", 1000).load();
    CHECK(rankedNames(comparedCosts(more, less), CompareBy::Share).front() == "b");
    CHECK(rankedNames(comparedCosts(less, more), CompareBy::Share).front() == "b");
}

TEST_CASE("a gain is ranked as a loss is, in the window and in a report", "[calls]") {
    const Profile before = NamedStacks().add("a", 500).add("b", 1000).add("c", 50).load();
    const Profile now = NamedStacks().add("a", 500).add("b", 500).add("c", 50).load();
    CHECK(rankedNames(comparedCosts(now, before), CompareBy::Share) == Frames{"b", "a", "c"});
    CHECK(shownIn(makeReport({now, {}, {}, baselineFor(now, {}, before, {})}, {}), "sym") ==
          Frames{"b", "a", "c"});
}

TEST_CASE("events with one name pair up in their order, in the window and in a report", "[calls]") {
    const auto twice = [](std::uint64_t first, std::uint64_t second) {
        NamedStacks trace;
        const std::size_t again = trace.writer().addEvent();
        return trace.add("a", first).add("a", second, {.event = again}).load();
    };
    Scope scope{twice(1, 2)};
    scope.selection.event = findEvent(scope.trace(), "cpu-clock#2");
    scope.baseline = baselineFor(scope.profile, scope.selection, twice(10, 20), {});
    CHECK(callCostsOf(scope).baseline()->total == 20);
    CHECK(totalIn(makeReport(scope, {}), "baseline_period") == 20);
}

TEST_CASE("a baseline can be a range of the same trace, under the same transforms", "[calls]") {
    const Profile profile =
        NamedStacks().add("m;a", 10).add("m;b", 90).add("m;a", 30).add("m;b", 70).load();
    const StackShape shape{
        {{StackTransform::Action::Exclude, StackTransform::Target::Function, "b"}}};
    constexpr Nanoseconds kMiddle = NamedStacks::kStart + 100;
    const CallCosts costs =
        callCostsOf({profile,
                     {.range = TimeRange{kMiddle, kMiddle + 100}},
                     shape,
                     baselineFor(profile, {}, profile, TimeBounds::of({0, kMiddle}))});
    CHECK(costs.current().total == 30);
    CHECK(costs.baseline()->total == 10);
}

TEST_CASE("a baseline without the event is refused", "[calls]") {
    TraceWriter other;
    other.addEvent({.name = "page-faults", .config = 2});
    other.sample({.callchain = {0x10}});
    CHECK_THROWS_WITH(comparedCosts(NamedStacks().add("a").load(), other.load()),
                      ContainsSubstring("no samples of cpu-clock"));
}

} // namespace perfscope::test
