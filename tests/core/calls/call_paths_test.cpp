#include "core/symbols/frame_naming.h"
#include "tests/core/calls/call_fixtures.h"

namespace perfscope::test {
namespace {

using Action = StackTransform::Action;
using Target = StackTransform::Target;

Profile transformSubject() {
    return NamedStacks()
        .add("main;walk;visit;walk;leaf", 1)
        .add("main;read;sys_read;sys_copy;sys_move", 10)
        .add("main;idle", 100)
        .load();
}

Folded transformed(std::vector<StackTransform> transforms) {
    return foldedOf(*costsOf(transformSubject(), {.transforms = std::move(transforms)}));
}

/// The same trace, with "tiny" inlined into "small", inlined into every frame of `host`.
Profile withInlines(Profile profile, const std::string& host) {
    auto names = std::make_shared<Names>(*profile.names);
    const FunctionId tiny = names->functions.add({.name = "tiny", .inlined = true});
    const FunctionId small = names->functions.add({.name = "small", .inlined = true});
    names->inlinedStart = {0};
    names->inlinedFunctions.clear();
    for (const FunctionId function : names->functionOf) {
        if (names->functions[function].name == host) {
            names->inlinedFunctions.insert(names->inlinedFunctions.end(), {tiny, small});
        }
        names->inlinedStart.push_back(static_cast<std::uint32_t>(names->inlinedFunctions.size()));
    }
    profile.names = names;
    return profile;
}

} // namespace

TEST_CASE("focus keeps the stacks of a function from its outermost call", "[calls]") {
    CHECK(transformed({{Action::Focus, Target::Function, "walk"}}) ==
          Folded{{"walk;visit;walk;leaf", 1}});
    CHECK(transformed({{Action::Focus, Target::Binary, "[kernel.kallsyms]"}}) ==
          Folded{{"sys_read;sys_copy;sys_move", 10}});
    CHECK(transformed({{Action::Focus, Target::Function, "absent"}}).empty());
}

TEST_CASE("exclude drops whole stacks, and the series knows how much", "[calls]") {
    const auto costs =
        costsOf(transformSubject(), {{{Action::Exclude, Target::Function, "sys_copy"}}});
    CHECK(foldedOf(*costs) == Folded{{"main;walk;visit;walk;leaf", 1}, {"main;idle", 100}});
    CHECK(costs->current().total == 101);
    CHECK(costs->current().totalBeforeTransforms == 111);
}

TEST_CASE("fold and skip lose no cost", "[calls]") {
    CHECK(transformed({{Action::Fold, Target::Function, "walk"},
                       {Action::Fold, Target::Binary, "[kernel.kallsyms]"}}) ==
          Folded{{"main;walk", 1}, {"main;read;sys_read", 10}, {"main;idle", 100}});
    CHECK(transformed({{Action::Skip, Target::Function, "walk"},
                       {Action::Skip, Target::Binary, "[kernel.kallsyms]"}}) ==
          Folded{{"main;visit;leaf", 1}, {"main;read", 10}, {"main;idle", 100}});
    CHECK(transformed({{Action::Skip, Target::Binary, "//anon"}}) ==
          Folded{{"[no stack]", 101}, {"sys_read;sys_copy;sys_move", 10}});
}

TEST_CASE("transforms apply in order", "[calls]") {
    const StackTransform focus{Action::Focus, Target::Function, "visit"};
    const StackTransform exclude{Action::Exclude, Target::Function, "main"};
    CHECK(transformed({focus, exclude}) == Folded{{"visit;walk;leaf", 1}});
    CHECK(transformed({exclude, focus}).empty());
}

TEST_CASE("only direct recursion is folded", "[calls]") {
    const Profile profile = NamedStacks().add("main;a;a;a;b;a").load();
    CHECK(foldedOf(*costsOf(profile, {.foldRecursion = true})) == Folded{{"main;a;b;a", 1}});
}

TEST_CASE("inlined functions are marked frames until they are folded", "[calls]") {
    const Profile profile =
        withInlines(NamedStacks().add("main;run;leaf").add("main;other").load(), "run");
    CHECK(foldedOf(*costsOf(profile)) ==
          Folded{{"main;run;small (inlined);tiny (inlined);leaf", 1}, {"main;other", 1}});
    CHECK(foldedOf(*costsOf(profile, {.foldInlines = true})) ==
          Folded{{"main;run;leaf", 1}, {"main;other", 1}});
    CHECK(foldedOf(*costsOf(profile, {{{Action::Focus, Target::Function, "tiny"}}})) ==
          Folded{{"tiny (inlined);leaf", 1}});
}

TEST_CASE("unnamed frames keep their binary, and samples need no stack", "[calls]") {
    TraceWriter writer;
    writer.addEvent();
    writer.map({}, {.start = 0x10000, .size = 0x1000, .path = "/nowhere/libgone.so"});
    writer.sample({.at = {.time = 1}, .callchain = {kUserContext, 0x10040, 0x77}});
    CHECK(foldedOf(*costsOf(writer.load())) == Folded{{"[cut short];[libgone.so]", 1}});

    TraceWriter bare;
    bare.addEvent({.sampleType = bitsOf({SampleBit::Tid, SampleBit::Period})});
    bare.sample({.period = 5});
    CHECK(foldedOf(*costsOf(bare.load())) == Folded{{"[no stack]", 5}});
}

TEST_CASE("a stack that was cut short does not pass for a rooted one", "[calls]") {
    Profile profile = NamedStacks().add("lost;deep").add("deep").load();
    auto names = std::make_shared<Names>(*profile.names);
    *std::ranges::find(names->functions, "lost", &Function::name) = {std::string(kCutShortName)};
    profile.names = names;
    const auto costs = costsOf(profile);
    const auto roots = CallTree(costs, {}).roots();
    REQUIRE(roots->size() == 2);
    CHECK(roots->keyOf(0).label() == kCutShortLabel);
}

TEST_CASE("a search counts each stack once, in either case, with alternatives", "[calls]") {
    const auto costs = costsOf(transformSubject());
    const auto matched = [&](std::string_view text) {
        return costThrough(*costs->paths, costs->current(), costs->labels().matching(text));
    };
    CHECK(matched("WALK") == 1);
    CHECK(matched("sys_") == 10);
    CHECK(matched("sys_|idle|") == 110);
    CHECK(matched("nothing") == 0);
}

TEST_CASE("events are never added, and each can have a series", "[calls]") {
    NamedStacks trace;
    const std::size_t faults = trace.writer().addEvent({.name = "page-faults", .config = 2});
    const Profile profile = trace.add("main;a", 1000).add("main;b", 7, {.event = faults}).load();
    CallCosts costs = callCostsOf({profile});
    addEventSeries(costs, {}, {EventId{0}, EventId{1}}, CostSplit::ByStack);
    REQUIRE(costs.series.size() == 2);
    CHECK(costs.series[0].title == "cpu-clock");
    CHECK(costs.series[0].total == 1000);
    CHECK(costs.series[1].title == "page-faults");
    CHECK(costs.series[1].total == 7);
}

} // namespace perfscope::test
