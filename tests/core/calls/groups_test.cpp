#include "core/query/calls/flame_graph.h"
#include "core/query/calls/tree_table.h"
#include "core/query/calls/usual_shape.h"
#include "core/symbols/jit/script_names.h"
#include "tests/support/catch.h"
#include "tests/support/exporting.h"
#include "tests/support/named_stacks.h"

#include <fmt/format.h>

#include <random>

namespace perfscope::test {
namespace {

/// Two runs of sed, a shell that renames itself, and the idle task.
NamedStacks& describeBusyMachine(NamedStacks& trace) {
    TraceWriter& writer = trace.writer();
    for (const std::int32_t pid : {7, 8}) {
        writer.comm({pid, pid}, "sed");
    }
    trace.add("sys_read", 1, {7, 7})
        .add("sys_read", 2, {8, 8})
        .add("sys_idle", 40, {0, 0})
        .add("main;sys_read", 4);
    writer.comm({.time = 2 * NamedStacks::kStart}, "later");
    return trace.add("main;sys_read", 8, {.time = 3 * NamedStacks::kStart});
}

TEST_CASE("a group goes under each stack of an export and a flame graph", "[calls]") {
    NamedStacks trace;
    const Profile profile = describeBusyMachine(trace).load();
    const auto folded = [&](const StackShape& shape) {
        return exported("folded", {profile, {}, shape});
    };
    CHECK(folded({.group = RootGroup::Command}) ==
          "swapper;sys_idle 40\nlater;main;sys_read 8\nsubject;main;sys_read 4\nsed;sys_read 3\n");
    CHECK(folded({.hidesIdle = true, .group = RootGroup::Process}) ==
          "later (100);main;sys_read 12\nsed (8);sys_read 2\nsed (7);sys_read 1\n");
    CHECK(folded({.transforms = {{StackTransform::Action::Focus, {}, "sys_read"}},
                  .group = RootGroup::Thread}) ==
          "later (100);sys_read 12\nsed (8);sys_read 2\nsed (7);sys_read 1\n");
    CHECK(folded({.hidesIdle = true}) == "main;sys_read 12\nsys_read 3\n");

    const Scope scope{profile, {}, usualShape(*profile.trace)};
    REQUIRE(scope.shape == StackShape{.hidesIdle = true, .group = RootGroup::Command});
    const auto costs = std::make_shared<CallCosts>(callCostsOf(scope, splitFor(scope.shape.group)));
    const FlameGraph graph(costs, {});
    REQUIRE(graph.row(1).size() == 3);
    CHECK(graph.caption(graph.row(1)[1]) == "sed");
    CHECK(graph.row(1)[1].total.current == 3);
    CHECK(graph.labels().groupFilter(graph.row(1)[1].label) == "comm == \"sed\"");
    const FlameGraph inverted(costs, {.inverted = true});
    CHECK(inverted.caption(inverted.row(1).front()) == "sys_read");
    CHECK(inverted.row(2).size() == 2);
}

TEST_CASE("costs by group equal a scan, with each stack of a group once", "[calls]") {
    NamedStacks trace;
    std::mt19937 random(4);
    std::map<std::string, std::uint64_t> expected;
    for (std::int32_t pid = 1; pid <= 12; ++pid) {
        trace.writer().comm({pid, pid}, fmt::format("c{}", pid % 5));
    }
    for (int sample = 0; sample < 40'000; ++sample) {
        const auto pid = static_cast<std::int32_t>(1 + random() % 12);
        const std::string stack = fmt::format("sys_{};sys_{}", random() % 60, random() % 60);
        const std::uint64_t period = 1 + random() % 9;
        trace.add(stack, period, {pid, pid});
        expected[fmt::format("c{};{}", pid % 5, stack)] += period;
    }
    const Profile profile = trace.load();
    CHECK(stackCosts(profile, {}, CostSplit::ByCommand).stacks.size() == expected.size());
    std::map<std::string, std::uint64_t> found;
    for (const auto& row :
         splitTable(exported("folded", {profile, {}, {.group = RootGroup::Command}}), ' ')) {
        found[row[0]] = std::stoull(row[1]);
    }
    CHECK(found == expected);
}

TEST_CASE("the tree groups by command, and one program is not grouped unasked", "[calls]") {
    NamedStacks trace;
    const Profile profile = describeBusyMachine(trace).load();
    const CallTree tree(treeCosts({profile}, TreeGrouping::Command, {}, {}),
                        {.grouping = TreeGrouping::Command});
    const SharedLevel roots = tree.roots();
    std::map<std::string, std::uint64_t> totals;
    for (std::size_t row = 0; row < roots->size(); ++row) {
        totals[tree.name(roots->keyOf(row))] = roots->cost(row, 0).total;
    }
    CHECK(totals == std::map<std::string, std::uint64_t>{
                        {"later", 8}, {"sed", 3}, {"subject", 4}, {"swapper", 40}});

    NamedStacks threads;
    threads.writer().comm({.tid = 101}, "worker");
    CHECK(usualShape(*threads.add("main", 1).add("main", 1, {.tid = 101}).load().trace) ==
          StackShape());
}

TEST_CASE("only scripts: a function's tiers are one, and the runtime's frames go", "[calls]") {
    NamedStacks trace;
    trace.add("Builtin:JSEntry;JS:~main a.js:1;Builtin:Call;JS:*fib a.js:2;sys_write", 1)
        .add("Builtin:JSEntry;JS:^main a.js:1;JS:~fib a.js:2;BytecodeHandler:Add", 2)
        .add("JS:~ a.js:9;py::leaf:x.py", 4)
        .add("Builtin:JSEntry;sys_write", 8);
    const Profile profile = trace.load();
    CHECK(hasScriptFunctions(profile));
    CHECK(exported("folded", {profile, {}, {.onlyScripts = true}}) ==
          "[native code] 8\n(anonymous) a.js:9;leaf:x.py 4\nmain a.js:1;fib a.js:2 3\n");
    CHECK(selectSamples(profile, {.filter = "stack == \"fib a.js:2\""}).size() == 2);
}

} // namespace

} // namespace perfscope::test
