#include "tests/support/results.h"
#include "tests/ui/support/details.h"
#include "tests/ui/support/shop_trace.h"
#include "tests/ui/support/window_fixture.h"
#include "ui/views/common/result_view.h"

#include <QCheckBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QTest>

#include <numeric>

namespace perfscope::test {
namespace {

std::string statusOfFirstBinary(WindowFixture& app) {
    const ResultTable& table = app.find<ResultView>("Binaries").table();
    return table.columns.at(3).displayAt(table.rowAt(0));
}

} // namespace

TEST_CASE("Info gives each binary's share, and says how to fill other tabs", "[shell]") {
    TraceWriter trace;
    trace.addEvent();
    trace.map({}, {.start = 0x1000, .size = 0x1000, .path = "/bin/main"});
    trace.map({}, {.start = 0x2000, .size = 0x1000, .path = "/lib/leaf.so"});
    trace.sample({.at = {.time = 1}, .callchain = {0x1100, 0x1200}});
    for (Nanoseconds time = 2; time < 5; ++time) {
        trace.sample({.at = {.time = time}, .callchain = {0x2100, 0x1100, 0x1200}});
    }
    WindowFixture app(trace);
    app.showTab("info");
    const ResultTable& table = app.find<ResultView>("Binaries").table();
    REQUIRE(table.size() == 2);
    CHECK(table.columns[0].displayAt(table.rowAt(1)) == "main");
    CHECK(table.columns[1].numberAt(table.rowAt(1)) == 0.25);
    CHECK(table.columns[2].numberAt(table.rowAt(1)) == 1.0);
    CHECK_THAT(shownDetail(app.find<DetailsView>("Facts"), "Off-CPU"),
               ContainsSubstring("perf record"));
}

TEST_CASE("Info keeps thousands of ids, closed", "[shell]") {
    TraceWriter trace;
    EventSpec event{.ids = std::vector<std::uint64_t>(5000)};
    std::ranges::iota(event.ids, 1);
    trace.addEvent(event);
    trace.sample({});
    WindowFixture app(trace);
    app.showTab("info");
    const auto& facts = app.find<DetailsView>("Facts");
    const auto ids = std::ranges::max_element(
        facts.sections(), {}, [](const DetailSection& section) { return section.rows.size(); });
    CHECK(ids->rows.size() == 5000);
    CHECK_FALSE(facts.isExpanded(facts.model()->index(ids - facts.sections().begin(), 0)));
}

TEST_CASE("A missing binary can be located, or found through the settings", "[shell]") {
    const TemporaryFolder folder;
    copy_file(sourcePath("resources/demos/orders/perf.data"), folder / "perf.data");
    const QString symfs = QString::fromStdString(sourcePath("resources/demos/orders/symfs"));
    WindowFixture app(folder / "perf.data", {.symbols = {.symfs = folder.path()}});
    app.showTab("info");
    REQUIRE(statusOfFirstBinary(app) == "missing");

    SECTION("Locate") {
        QTest::mouseClick(&app.find<QPushButton>("locate"), Qt::LeftButton);
        auto& name = app.find<QLineEdit>("fileNameEdit");
        name.setText(symfs + "/opt/orders/orders");
        QTest::keyClick(&name, Qt::Key_Return);
    }
    SECTION("Settings") {
        app.trigger("Symbol Settings…");
        auto& root = app.find<QLineEdit>("symfs");
        root.setText(symfs + "/absent");
        QTest::keyClick(&root, Qt::Key_Return);
        REQUIRE(root.isVisible());
        root.setText(symfs);
        QTest::keyClick(&root, Qt::Key_Return);
    }
    app.settle();
    CHECK(statusOfFirstBinary(app) == "verified");
}

TEST_CASE("Saying that a trace was recorded here reads it again", "[shell]") {
    WindowFixture app(shopTrace());
    app.showTab("info");
    CHECK_FALSE(app.session().trace().host.pmuNamesAreAssumed);
    QTest::keyClick(&app.find<QCheckBox>("recordedHere"), Qt::Key_Space);
    app.settle();
    CHECK(app.session().source()->options().recordedHere);
    CHECK(app.find<QCheckBox>("recordedHere").isChecked());
}

} // namespace perfscope::test
