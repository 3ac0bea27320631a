#include "core/query/calls/flame_graph.h"
#include "tests/core/calls/call_fixtures.h"

namespace perfscope::test {
namespace {

Frames rankedNames(const std::shared_ptr<const CallCosts>& costs, CompareBy by) {
    Frames names;
    for (const FunctionChange& change : changedFunctions(costs, by)) {
        names.push_back(costs->labels().name(change.label));
    }
    return names;
}

Profile unnamedIn(const std::string& buildId, Address offset) {
    TraceWriter writer;
    writer.addEvent();
    writer.map(
        {}, {.start = 0x10000, .size = 0x1000, .path = "/nowhere/libgone.so", .buildId = buildId});
    writer.sample({.at = {.time = 1}, .callchain = {kUserContext, 0x10000 + offset}});
    return writer.load();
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

TEST_CASE("of two shares that trade places, the one that rose comes first", "[calls]") {
    const Profile before = NamedStacks().add("a", 500).add("b", 500).load();
    const Profile now = NamedStacks().add("a", 500).add("b", 1000).add("noise", 8).load();
    CHECK(rankedNames(comparedCosts(now, before), CompareBy::Share).front() == "b");
}

TEST_CASE("unnamed code matches by offset only within one build", "[calls]") {
    const std::string build(40, 'a');
    CHECK(rankedNames(comparedCosts(unnamedIn(build, 0x40), unnamedIn(build, 0x80)),
                      CompareBy::Share) == Frames{"libgone.so+0x40", "libgone.so+0x80"});
    CHECK(rankedNames(comparedCosts(unnamedIn(build, 0x40), unnamedIn(std::string(40, 'b'), 0x80)),
                      CompareBy::Share) == Frames{"[unnamed in libgone.so]"});
}

TEST_CASE("a baseline can be a range of the same trace, under the same transforms", "[calls]") {
    const Profile profile =
        NamedStacks().add("m;a", 10).add("m;b", 90).add("m;a", 30).add("m;b", 70).load();
    const StackShape shape{
        {{StackTransform::Action::Exclude, StackTransform::Target::Function, "b"}}};
    constexpr Nanoseconds kMiddle = NamedStacks::kStart + 100;
    const CallCosts costs = callCosts(std::make_shared<const CallPaths>(profile, shape),
                                      {.range = TimeRange{kMiddle, kMiddle + 100}},
                                      Selection{.range = TimeRange{0, kMiddle}});
    CHECK(costs.current().total == 30);
    CHECK(costs.baseline()->total == 10);
}

TEST_CASE("a baseline without the event is refused", "[calls]") {
    const auto paths = std::make_shared<const CallPaths>(
        NamedStacks().add("a").load(), StackShape(), NamedStacks().add("a").load());
    CHECK_THROWS_WITH(callCosts(paths, {}, Selection()),
                      ContainsSubstring("no samples of cpu-clock"));
}

} // namespace perfscope::test
