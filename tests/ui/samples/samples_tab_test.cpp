#include "ui/views/samples/samples_tab.h"

#include "tests/support/subjects.h"
#include "tests/ui/support/shop_trace.h"
#include "tests/ui/support/window_fixture.h"
#include "ui/views/samples/sample_table_view.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QTest>

namespace perfscope::test {
namespace {

struct SamplesWindow : WindowFixture {
    SamplesWindow() : WindowFixture(shopTrace(20'000)) { showTab("samples"); }

    SampleTableView& table() { return find<SampleTableView>(); }
    int column(const QString& name) {
        int found = table().model()->columnCount() - 1;
        while (found >= 0 && table().model()->headerData(found, Qt::Horizontal) != name) {
            --found;
        }
        return found;
    }
    std::string cell(int row, const QString& name) {
        return table().model()->index(row, column(name)).data().toString().toStdString();
    }
    std::string selectedPeriod() {
        return cell(table().selectionModel()->selectedRows().value(0).row(), "period");
    }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
        table().setFocus();
        QTest::keyClick(&table(), key, modifiers);
        settle();
    }
    void clickHeader(const QString& name) {
        const QHeaderView& header = *table().horizontalHeader();
        QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                          {header.sectionPosition(column(name)) + 15, 5});
        settle();
    }
};

} // namespace

TEST_CASE_METHOD(SamplesWindow, "The keys reach every row, and one page is read", "[shell]") {
    press(Qt::Key_End);
    CHECK(session().currentSample() == 19'999);
    CHECK(selectedPeriod() == "20,000");
    CHECK(table().model()->rowCount() < 50);
    press(Qt::Key_Up);
    CHECK(selectedPeriod() == "19,999");
    press(Qt::Key_Home);
    CHECK(cell(0, "comm") == "baker");
    CHECK(selectedPeriod() == "1");
}

TEST_CASE_METHOD(SamplesWindow, "Sorted rows follow the current sample", "[shell]") {
    clickHeader("period");
    CHECK(cell(0, "period") == "20,000");
    session().setCurrentSample(776);
    settle();
    CHECK(selectedPeriod() == "777");
    press(Qt::Key_Down);
    CHECK(session().currentSample() == 775);
    clickHeader("period");
    press(Qt::Key_Down);
    CHECK(session().currentSample() == 776);
}

TEST_CASE_METHOD(SamplesWindow, "Rows are copied, and become the time range", "[shell]") {
    press(Qt::Key_Down);
    press(Qt::Key_Down);
    press(Qt::Key_Down, Qt::ShiftModifier);
    press(Qt::Key_C, Qt::ControlModifier);
    CHECK(QGuiApplication::clipboard()->text().toStdString() ==
          "time\tcpu\tcomm\ttid\tperiod\tsym\tdso\n"
          "5001000000\t1\towner\t100\t2\t[shop]\t/bin/shop\n"
          "5002000000\t0\towner\t100\t3\t[shop]\t/bin/shop\n");
    trigger("Select the Time of These Rows");
    CHECK(table().model()->rowCount() == 2);
}

TEST_CASE_METHOD(SamplesWindow, "Any field can be a column", "[shell]") {
    QMenu* menu = find<QToolButton>("columns").menu();
    Q_EMIT menu->aboutToShow();
    trigger("ip", menu);
    trigger("cpu", menu);
    CHECK(cell(1, "ip") == "0x1110");
    CHECK(column("cpu") == -1);
}

TEST_CASE("Saved samples are those that the command line prints", "[shell]") {
    WindowFixture app(shopTrace(20'000, "=a,\"b\""));
    SampleList list(app.session());
    list.setActive(true);
    app.settle();
    const auto trace = app.folder() / "perf.data";
    const std::string before = readFile(trace);
    list.saveAsCsv(trace);
    app.settle();
    CHECK(readFile(trace) == before);

    list.saveAsCsv(app.folder() / "out.csv");
    app.settle();
    const bool isSame = readFile(app.folder() / "out.csv") ==
                        runPerfscope({"samples", trace, "--event", "cpu-clock", "--format", "csv",
                                      "--fields", "time,cpu,comm,tid,period,sym,dso"})
                            .out;
    CHECK(isSame);
}

TEST_CASE("Saving samples waits for their source lines", "[shell]") {
    const TemporaryFolder folder;
    const auto binary = compileSubject("spin.c", folder / "spin");
    traceOfAddresses(binary, buildIdOfFile(binary), {symbolAddress(binary, "work")})
        .save(folder / "perf.data");
    Session session;
    std::optional<SampleList> list;
    session.onChange(Change::Trace, &session, [&] {
        if (session.hasTrace()) {
            list.emplace(session).setColumnShown("srcline", true);
            list->saveAsCsv(folder / "out.csv");
        }
    });
    session.open({folder / "perf.data"});
    waitUntilSettled(session);
    REQUIRE(QTest::qWaitFor([&] { return std::filesystem::exists(folder / "out.csv"); }));
    CHECK_THAT(readFile(folder / "out.csv"), ContainsSubstring("spin.c:"));
}

} // namespace perfscope::test
