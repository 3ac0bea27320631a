#include "tests/support/named_stacks.h"
#include "tests/support/results.h"
#include "tests/ui/support/window_fixture.h"
#include "ui/views/common/result_view.h"
#include "ui/views/common/widgets.h"
#include "ui/views/flame/flame_view.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QTest>
#include <QToolButton>

namespace perfscope::test {
namespace {

/// A trace of 100 ns in the Flame tab.
struct FlameFixture {
    FlameFixture() : window(describeShop(trace), trace.options()), view(window.find<FlameView>()) {}

    static std::filesystem::path describeShop(NamedStacks& trace) {
        return trace.add("main;serve;parse;scan", 40)
            .add("main;serve;reply;sys_write", 30)
            .add("main;log;sys_write", 20)
            .add("main;log;<b>format</b>", 10)
            .save();
    }

    const FlameBox* box(const std::string& name) const {
        const std::vector<FlameBox>& boxes = view.graph()->boxes();
        const auto found = std::ranges::find(
            boxes, name, [&](const FlameBox& each) { return view.graph()->caption(each); });
        return found == boxes.end() ? nullptr : &*found;
    }
    QPoint placeOf(const std::string& name) const {
        REQUIRE(box(name) != nullptr);
        return view.rectOf(*box(name)).center();
    }
    void click(const std::string& name) {
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, placeOf(name));
        window.settle();
    }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
        view.setFocus();
        QTest::keyClick(&view, key, modifiers);
        window.settle();
    }
    std::string zoomed() const { return view.graph()->caption(view.graph()->zoomed()); }
    std::string selected() const { return view.graph()->caption(*view.selected()); }
    std::uint64_t total() const { return view.graph()->costs().current().total; }
    std::string label(const char* name) { return window.find<QLabel>(name).text().toStdString(); }

    NamedStacks trace;
    WindowFixture window;
    FlameView& view;
};

} // namespace

TEST_CASE_METHOD(FlameFixture, "a box is as wide as its cost, and a click selects its function",
                 "[calls]") {
    CHECK(view.rectOf(*box("serve")).width() == Approx(0.7 * view.viewport()->width()).margin(1));
    CHECK(label("flameStatus") == "cpu-clock: 100 ns");
    click("parse");
    CHECK(window.session().currentFunction() == FunctionKey{"parse", "//anon"});
    CHECK_THAT(label("flameStatus"), ContainsSubstring("Total: 40 ns (40.0%)"));
    press(Qt::Key_Escape);
    CHECK_FALSE(window.session().currentFunction());
}

TEST_CASE_METHOD(FlameFixture, "the selected function is also that of the flat list", "[calls]") {
    click("reply");
    window.showTab("tree");
    window.find<QComboBox>("treeShape").setCurrentText("Flat list");
    window.settle();
    CHECK(window.session().currentFunction() == FunctionKey{"reply", "//anon"});
    CHECK(shownIn(window.find<ResultView>("Callers").table(), "Called by").at(0) == "serve");
}

TEST_CASE_METHOD(FlameFixture, "the zoom outlives new names", "[calls]") {
    click("parse");
    press(Qt::Key_Return);
    const auto names = window.session().profile().names;
    window.session().setSymbolOptions(trace.options().symbols);
    window.settle();
    REQUIRE(window.session().profile().names != names);
    CHECK(zoomed() == "parse");
}

TEST_CASE_METHOD(FlameFixture, "the zoom outlives a new range", "[calls]") {
    click("serve");
    QTest::mouseDClick(view.viewport(), Qt::LeftButton, {}, placeOf("serve"));
    window.settle();
    CHECK(zoomed() == "serve");
    CHECK(box("log") == nullptr);

    window.session().setRange(TimeRange{NamedStacks::kStart + 40, NamedStacks::kStart + 100});
    window.settle();
    CHECK(zoomed() == "serve");
    CHECK(box("parse") == nullptr);
    CHECK(box("reply")->width == 1);
    press(Qt::Key_Escape);
    CHECK(zoomed() == "all");
}

TEST_CASE_METHOD(FlameFixture, "the keyboard walks and zooms the graph", "[calls]") {
    for (int step = 0; step < 3; ++step) {
        press(Qt::Key_Up);
    }
    CHECK(selected() == "serve");
    press(Qt::Key_Left);
    CHECK(selected() == "log");
    press(Qt::Key_Return);
    CHECK(zoomed() == "log");
    press(Qt::Key_Backspace);
    CHECK(zoomed() == "main");
}

TEST_CASE_METHOD(FlameFixture, "a search gives the matched share and steps through its boxes",
                 "[calls]") {
    QTest::keyClicks(&window.find<QLineEdit>("search"), "write");
    window.settle();
    CHECK(label("matched") == "Matched: 50 ns (50.0%)");
    press(Qt::Key_N);
    CHECK(view.selected()->total.current == 20);
    press(Qt::Key_N);
    CHECK(view.selected()->total.current == 30);
    QTest::keyClicks(&window.find<QLineEdit>("search"), "less");
    window.settle();
    CHECK(label("matched") == "No match");
}

TEST_CASE_METHOD(FlameFixture, "inverted, the graph starts from what was running", "[calls]") {
    window.find<QCheckBox>("inverted").click();
    window.settle();
    CHECK(box("sys_write")->depth == 1);
    CHECK(box("sys_write")->width == 0.5);
    CHECK(placeOf("sys_write").y() < placeOf("reply").y());
}

TEST_CASE_METHOD(FlameFixture, "transforms are steps of the history, and chips remove them",
                 "[calls]") {
    click("serve");
    press(Qt::Key_O);
    CHECK(box("serve")->depth == 1);
    CHECK(label("flameStatus") == "cpu-clock: 70 ns, which is 70.0% of the selection");
    click("sys_write");
    press(Qt::Key_X, Qt::ShiftModifier);
    CHECK(total() == 40);

    window.session().goBack();
    window.settle();
    CHECK(total() == 70);
    window.session().goForward();
    window.settle();
    QTest::mouseClick(&window.find<QToolButton>("chip"), Qt::LeftButton);
    window.settle();
    CHECK(total() == 50);

    click("main");
    press(Qt::Key_X);
    CHECK_THAT(view.findChild<EmptyState*>()->text().toStdString(),
               ContainsSubstring("leave none"));
}

TEST_CASE_METHOD(FlameFixture, "a box leads to its function's samples", "[calls]") {
    click("<b>format</b>");
    press(Qt::Key_L);
    const RowSet samples = selectSamples(window.session().profile(), window.session().selection());
    REQUIRE(samples.size() == 1);
    CHECK(samples[0] == 3);
    CHECK_FALSE(view.isVisible());
}

TEST_CASE_METHOD(FlameFixture, "a baseline brings the table of changes, and can give the widths",
                 "[calls]") {
    NamedStacks before;
    window.session().openBaseline(
        before.add("main;serve;parse;scan", 10).add("main;gone", 15).save());
    window.settle();
    const ResultTable& changes = window.find<ResultView>("Changed functions").table();
    CHECK(shownIn(changes, "Function").at(0) == "gone");
    CHECK(shownIn(changes, "Self change").at(0) == "−60.00 pp (vanished)");
    CHECK(box("gone") == nullptr);

    window.find<QComboBox>("compareBy").setCurrentIndex(1);
    window.find<QComboBox>("widths").setCurrentIndex(1);
    window.settle();
    CHECK(shownIn(changes, "Function").at(0) == "sys_write");
    CHECK(box("gone")->width == 0.6);
    CHECK(window.session().scope().compareBy == CompareBy::Absolute);
    window.showTab("tree");
    CHECK(window.find<QComboBox>("compareBy").currentIndex() == 1);
    window.showTab("flame");

    window.session().clearBaseline();
    window.settle();
    CHECK(box("serve")->width == 0.7);
    CHECK_THROWS(window.find<ResultView>("Changed functions"));
}

TEST_CASE_METHOD(FlameFixture, "a selected range can become the baseline", "[calls]") {
    window.session().setRange(TimeRange{NamedStacks::kStart, NamedStacks::kStart + 70});
    window.trigger("Use Selected Range as Baseline", &window.find<QWidget>("flame"));
    window.session().setRange(TimeRange{NamedStacks::kStart + 70, NamedStacks::kStart + 100});
    window.settle();
    CHECK(box("sys_write")->total.current == 20);
    CHECK(label("flameStatus") ==
          "cpu-clock: 30 ns; baseline: 70 ns. If both did the same work, compare absolute costs");
}

} // namespace perfscope::test
