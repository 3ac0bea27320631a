#include "core/query/calls/tree_outline.h"
#include "core/query/calls/tree_table.h"
#include "core/query/results/row_writer.h"
#include "tests/core/calls/call_fixtures.h"

#include <set>

namespace perfscope::test {
namespace {

using Rows = std::map<std::string, RowCost>;

/// The rows below `path`. Bottom-up, that leads outwards from a function's innermost call.
Rows scanChildren(const RandomProfile& random, TreeShape shape, const Frames& path) {
    Rows rows;
    for (auto [frames, period] : random.samples) {
        bool startsAtLeaf = false;
        if (shape == TreeShape::BottomUp) {
            std::ranges::reverse(frames);
            startsAtLeaf = frames.front() == path.front();
            frames.erase(frames.begin(), std::ranges::find(frames, path.front()));
        }
        if (frames.size() > path.size() && std::equal(path.begin(), path.end(), frames.begin())) {
            const bool isSelf =
                shape == TreeShape::TopDown ? frames.size() == path.size() + 1 : startsAtLeaf;
            rows[frames[path.size()]].total += period;
            rows[frames[path.size()]].self += isSelf ? period : 0;
        }
    }
    return rows;
}

Rows scanFunctions(const RandomProfile& random) {
    Rows rows;
    for (const auto& [frames, period] : random.samples) {
        rows[frames.back()].self += period;
        for (const std::string& function : std::set(frames.begin(), frames.end())) {
            rows[function].total += period;
        }
    }
    return rows;
}

TreeColumns columnsOf(const std::shared_ptr<const CallCosts>& costs,
                      const TreeOptions& options = {},
                      const std::optional<SeriesRatio>& ratio = {}) {
    return {std::make_shared<const CallTree>(costs, options), ratio, CompareBy::Share};
}

Frames orderedNames(const TreeColumns& columns, const TreeLevel& level, TreeOrder order = {}) {
    Frames names;
    for (const std::uint32_t row : columns.order(level, order.column, order.direction)) {
        names.push_back(columns.tree().name(level.keyOf(row)));
    }
    return names;
}

Frames hottestPathOf(const TreeColumns& columns) {
    const SharedLevel roots = columns.tree().roots();
    const OpenedPath path =
        openPath(columns, {}, *roots, *hottestRow(columns.tree(), *roots), Descent::HottestPath);
    Frames names;
    for (const OpenNode& node : path.nodes) {
        names.push_back(columns.tree().name(node.key));
    }
    if (path.lastRow) {
        names.push_back(columns.tree().name(path.nodes.back().level->keyOf(*path.lastRow)));
    }
    return names;
}

Profile shop() {
    return NamedStacks()
        .add("main;serve;parse;scan", 40)
        .add("main;serve;parse", 5)
        .add("main;serve;reply;sys_write", 20)
        .add("main;log;sys_write", 8)
        .add("main;log;format", 2)
        .load();
}

} // namespace

TEST_CASE("trees agree with plain scans along random paths", "[calls]") {
    const auto [seed, samples] = GENERATE(std::pair(5U, 300), std::pair(6U, 50'000));
    const RandomProfile random(seed, samples, 20);
    const auto costs = costsOf(random.profile);
    std::mt19937 choose(seed);
    for (const TreeShape shape : {TreeShape::TopDown, TreeShape::BottomUp}) {
        const CallTree tree(costs, {.shape = shape});
        SharedLevel level = tree.roots();
        CHECK(
            (rowsOf(tree, *level) == (shape == TreeShape::TopDown ? scanChildren(random, shape, {})
                                                                  : scanFunctions(random))));
        for (Frames path; level->size() > 0 && path.size() < 4;) {
            const std::size_t row = choose() % std::min<std::size_t>(level->size(), 3);
            path.push_back(tree.name(level->keyOf(row)));
            const SharedLevel below = tree.children(*level, row);
            CAPTURE(seed, shape, path);
            CHECK((rowsOf(tree, *below) == scanChildren(random, shape, path)));
            CHECK(level->rows[row].hasChildren == (below->size() > 0));
            level = below;
        }
    }
}

TEST_CASE("recursion counts once, for functions and for calls", "[calls]") {
    const auto costs = costsOf(NamedStacks().add("main;f;f;f;g", 10).add("main;f;g;f", 1).load());
    const CallTree tree(costs, {.shape = TreeShape::Flat});
    CHECK(rowsOf(tree, *tree.roots()) == Rows{{"main", {0, 11}}, {"f", {1, 11}}, {"g", {10, 11}}});
    const Label recursive = labelNamed(costs->labels(), "f");
    CHECK(rowsOf(tree, *tree.callersOf(recursive)) ==
          Rows{{"main", {0, 11}}, {"f", {0, 10}}, {"g", {1, 1}}});
    CHECK(rowsOf(tree, *tree.calleesOf(recursive)) == Rows{{"f", {0, 10}}, {"g", {10, 11}}});
}

TEST_CASE("a tree groups by thread and by process", "[calls]") {
    NamedStacks trace;
    trace.writer().comm({.tid = 101}, "helper");
    const Profile profile = trace.add("main;a", 3).add("start;a", 4, {.tid = 101}).load();
    const auto costs = costsOf(profile, {}, CostSplit::ByStackAndTask);

    const CallTree threads(costs, {.grouping = TreeGrouping::Thread});
    const SharedLevel roots = threads.roots();
    CHECK(rowsOf(threads, *roots) == Rows{{"subject (100)", {3, 3}}, {"helper (101)", {4, 4}}});
    CHECK(rowsOf(threads, *threads.children(*roots, rowNamed(threads, *roots, "helper (101)"))) ==
          Rows{{"start", {0, 4}}});

    const CallTree processes(costs, {.shape = TreeShape::Flat, .grouping = TreeGrouping::Process});
    REQUIRE(processes.roots()->size() == 1);
    CHECK(rowsOf(processes, *processes.children(*processes.roots(), 0)).at("a") == RowCost{7, 7});
}

TEST_CASE("a list grouped by binary shows each function under its own", "[calls]") {
    const CallTree tree(costsOf(shop()),
                        {.shape = TreeShape::Flat, .grouping = TreeGrouping::Binary});
    const SharedLevel roots = tree.roots();
    CHECK(rowsOf(tree, *roots) == Rows{{"//anon", {47, 75}}, {"[kernel.kallsyms]", {28, 28}}});
    CHECK(rowsOf(tree, *tree.children(*roots, rowNamed(tree, *roots, "[kernel.kallsyms]"))) ==
          Rows{{"sys_write", {28, 28}}});
    CHECK(rowsOf(tree, *tree.children(*roots, rowNamed(tree, *roots, "//anon"))).at("log") ==
          RowCost{0, 10});
}

TEST_CASE("the hottest path ends where a function's own code costs most", "[calls]") {
    CHECK(hottestPathOf(columnsOf(costsOf(shop()))) == Frames{"main", "serve", "parse", "scan"});
    CHECK(hottestPathOf(columnsOf(costsOf(NamedStacks().add("m;a", 9).add("m;a;b", 2).load()))) ==
          Frames{"m", "a"});
    CHECK(hottestPathOf(columnsOf(costsOf(shop()), {.shape = TreeShape::BottomUp})) ==
          Frames{"scan", "parse", "serve", "main"});
}

TEST_CASE("the hottest path ends where the cost spreads thin", "[calls]") {
    NamedStacks trace;
    for (int callee = 0; callee < 100; ++callee) {
        trace.add("main;run;pass" + std::to_string(callee), 1);
    }
    CHECK(hottestPathOf(columnsOf(costsOf(trace.load()))) == Frames{"main", "run"});
}

TEST_CASE("a search hides other branches, keeps true costs, and leads to its match", "[calls]") {
    const TreeColumns columns = columnsOf(costsOf(shop()), {.search = "FORM"});
    const SharedLevel below = columns.tree().children(*columns.tree().roots(), 0);
    CHECK(orderedNames(columns, *below) == Frames{"log"});
    CHECK(rowsOf(columns.tree(), *below).at("log").total == 10);
    CHECK(hottestPathOf(columns) == Frames{"main", "log", "format"});

    const TreeColumns flat = columnsOf(costsOf(shop()), {.shape = TreeShape::Flat, .search = "se"});
    CHECK(orderedNames(flat, *flat.tree().roots()) == Frames{"parse", "serve"});
    CHECK(orderedNames(flat, *flat.tree().roots(), {0, SortOrder::Descending}) ==
          Frames{"serve", "parse"});
}

TEST_CASE("the ratio of two events is per millisecond of a clock", "[calls]") {
    NamedStacks trace;
    const std::size_t faults = trace.writer().addEvent({.name = "page-faults", .config = 2});
    trace.add("fill", 2'000'000)
        .add("fill", 9, {.event = faults})
        .add("only", 1, {.event = faults});
    CallCosts costs = *costsOf(trace.load());
    addEventSeries(costs, {}, {EventId{1}}, CostSplit::ByStack);
    const TreeColumns columns = columnsOf(std::make_shared<const CallCosts>(costs), {},
                                          SeriesRatio{"page-faults", "cpu-clock"});
    const SharedLevel roots = columns.tree().roots();
    constexpr std::size_t kRatio = 3;
    CHECK(columns.all()[kRatio].title == "Total: page-faults / ms of cpu-clock");
    CHECK(columns.text(kRatio, *roots, rowNamed(columns.tree(), *roots, "fill")) == "4.5");
    CHECK(columns.text(kRatio, *roots, rowNamed(columns.tree(), *roots, "only")).empty());
    CHECK(orderedNames(columns, *roots, {kRatio, SortOrder::Ascending}) == Frames{"fill", "only"});
}

TEST_CASE("CSV holds the open rows in tree order, and names stay text", "[calls]") {
    const auto columns = std::make_shared<TreeColumns>(
        columnsOf(costsOf(NamedStacks().add("m;=cmd(1,2)", 3).add("m;b;c", 1).load())));
    const TreeOutline wanted{{}, {.key = columns->tree().roots()->keyOf(0)}};
    CHECK(rowsAsText(tableOfOutline(columns, openOutline(*columns, {}, wanted)),
                     {TableFormat::Csv}) ==
          "Depth,Function,Total (ns),Total (%),Self (ns),Self (%),Binary,Inlined\n"
          "0,m,4,100.0000,0,0.0000,//anon,0\n"
          "1,\"'=cmd(1,2)\",3,75.0000,3,75.0000,//anon,0\n"
          "1,b,1,25.0000,0,0.0000,//anon,0\n");
}

} // namespace perfscope::test
