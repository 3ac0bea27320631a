#include "tests/support/named_stacks.h"
#include "tests/support/results.h"
#include "tests/ui/support/window_fixture.h"
#include "ui/views/common/result_view.h"
#include "ui/views/tree/call_tree_view.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QTest>
#include <QToolButton>

namespace perfscope::test {
namespace {

using Lines = std::vector<std::string>;

class TreeWindow : public WindowFixture {
public:
    explicit TreeWindow(const NamedStacks& trace) : WindowFixture(trace.save(), trace.options()) {
        showTab("tree");
    }

    CallTreeView& view() { return find<CallTreeView>(); }

    QModelIndexList rows() {
        QModelIndexList rows;
        const CallTreeView& tree = view();
        for (QModelIndex row = tree.model()->index(0, 0); row.isValid();
             row = tree.indexBelow(row)) {
            rows.push_back(row);
        }
        return rows;
    }

    /// The visible names, with a dot for each level.
    Lines lines() {
        Lines lines;
        for (const QModelIndex& row : rows()) {
            lines.push_back(row.data().toString().toStdString());
            for (QModelIndex above = row.parent(); above.isValid(); above = above.parent()) {
                lines.back().insert(0, ".");
            }
        }
        return lines;
    }

    void click(int line) {
        view().scrollTo(rows().at(line));
        QTest::mouseClick(view().viewport(), Qt::LeftButton, {},
                          view().visualRect(rows().at(line)).center());
        settle();
    }
    void press(Qt::Key key) {
        view().setFocus();
        QTest::keyClick(&view(), key);
        settle();
    }
    void choose(const char* box, const char* item) {
        find<QComboBox>(box).setCurrentText(item);
        settle();
    }
    void clickHeader(int column) {
        const QHeaderView& header = *view().header();
        QTest::mouseClick(
            header.viewport(), Qt::LeftButton, {},
            {header.sectionViewportPosition(column) + header.sectionSize(column) / 2, 5});
        settle();
    }
};

NamedStacks& addServer(NamedStacks& trace) {
    return trace.add("main;serve;parse;scan", 40)
        .add("main;serve;reply;sys_write", 30)
        .add("main;log;sys_write", 20)
        .add("main;log;format", 10);
}

} // namespace

TEST_CASE("the tree opens along its hottest path, and expands by key", "[calls]") {
    NamedStacks trace;
    TreeWindow window(addServer(trace));
    const QAbstractItemModelTester tester(window.view().model(),
                                          QAbstractItemModelTester::FailureReportingMode::Fatal);
    CHECK(window.lines() == Lines{"main", ".serve", "..parse", "...scan", "..reply", ".log"});
    CHECK_FALSE(window.session().currentFunction());
    CHECK(window.rows()[1].siblingAtColumn(1).data().toString().simplified() == "70 ns 70.0%");

    window.click(4);
    window.press(Qt::Key_Right);
    CHECK(window.lines()[5] == "...sys_write");
    window.click(6);
    window.press(Qt::Key_H);
    CHECK(window.lines().back() == "..format");
    CHECK(window.session().currentFunction()->label == "sys_write");
}

TEST_CASE("expanded rows stay open when the trace is named again", "[calls]") {
    NamedStacks trace;
    TreeWindow window(addServer(trace));
    window.click(5);
    window.press(Qt::Key_Right);
    const Lines before = window.lines();
    REQUIRE(before.back() == "..format");
    const auto names = window.session().profile().names;
    window.session().setSymbolOptions(trace.options().symbols);
    window.settle();
    REQUIRE(window.session().profile().names != names);
    CHECK(window.lines() == before);
}

TEST_CASE("a deep path out of view leaves the columns in the window", "[calls]") {
    std::string stack = "main";
    for (int depth = 0; depth < 150; ++depth) {
        stack += ";f" + std::to_string(depth);
    }
    NamedStacks trace;
    TreeWindow window(trace.add(stack, 10));
    REQUIRE(window.rows().size() == 151);
    CHECK(window.view().header()->length() <= window.view().viewport()->width());
}

TEST_CASE("the tree stays open through sorting and a new range", "[calls]") {
    NamedStacks trace;
    TreeWindow window(addServer(trace));
    window.click(4);
    window.clickHeader(0);
    CHECK(window.lines() == Lines{"main", ".log", ".serve", "..parse", "...scan", "..reply"});
    window.session().setRange(TimeRange{NamedStacks::kStart + 40, NamedStacks::kStart + 100});
    window.settle();
    CHECK(window.lines() == Lines{"main", ".log", ".serve", "..reply"});
    CHECK(window.view().currentIndex().data() == "reply");
}

TEST_CASE("a search opens the tree down to its match", "[calls]") {
    NamedStacks trace;
    TreeWindow window(addServer(trace));
    QTest::keyClicks(&window.find<QLineEdit>("search"), "format");
    window.settle();
    CHECK(window.lines() == Lines{"main", ".log", "..format"});
}

TEST_CASE("bottom-up and grouped trees lead to callers and threads", "[calls]") {
    NamedStacks trace;
    TreeWindow window(addServer(trace));
    window.choose("treeGrouping", "By thread");
    CHECK(window.lines()[0] == "subject (100)");
    CHECK(window.lines()[1] == ".main");
    window.choose("treeGrouping", "Not grouped");
    window.choose("treeShape", "Bottom-up");
    window.click(0);
    window.press(Qt::Key_Right);
    const Lines lines = window.lines();
    CHECK(Lines(lines.begin(), lines.begin() + 4) == Lines{"sys_write", ".reply", ".log", "scan"});
}

TEST_CASE("the flat list shows callers and callees, and goes to them", "[calls]") {
    NamedStacks trace;
    TreeWindow window(addServer(trace));
    window.choose("treeShape", "Flat list");
    auto& callers = window.find<ResultView>("Callers");
    REQUIRE(callers.table().size() == 2);
    CHECK(valueIn(callers.table(), 1, "Cost") == 20);

    callers.setCurrentRow(1);
    QTest::keyClick(&callers, Qt::Key_Return);
    window.settle();
    CHECK(window.session().currentFunction()->label == "log");
    CHECK(window.find<ResultView>("Callees").table().size() == 2);
}

TEST_CASE("each event has columns, and any two a ratio", "[calls]") {
    NamedStacks trace;
    const std::size_t faults = trace.writer().addEvent({.name = "page-faults", .config = 2});
    TreeWindow window(trace.add("fill", 2'000'000).add("fill", 9, {.event = faults}));
    const QAbstractItemModel& model = *window.view().model();
    CHECK(model.headerData(3, Qt::Horizontal) == "Total\npage-faults");

    QMenu& menu = *window.find<QToolButton>("columns").menu();
    menu.popup({});
    menu.hide();
    window.trigger("page-faults / ms of cpu-clock", &menu);
    CHECK(model.index(0, 3).data() == "4.5");
}

TEST_CASE("a level of thousands of rows comes a page at a time, but whole in CSV", "[calls]") {
    NamedStacks trace;
    constexpr int kPage = TreeItems::kPageSize;
    for (int function = 0; function < kPage + 5; ++function) {
        trace.add("f" + std::to_string(function));
    }
    TreeWindow window(trace);
    CHECK_THAT(window.lines().back(), ContainsSubstring("5 more"));
    std::string csv;
    window.window().findChild<TreeModel*>()->makeCsv(
        [&](std::string text) { csv = std::move(text); });
    window.settle();
    CHECK(splitTable(csv, ',').size() == kPage + 6);
    window.click(kPage);
    CHECK(window.view().model()->rowCount() == kPage + 5);
}

} // namespace perfscope::test
