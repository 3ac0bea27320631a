#include "tests/support/results.h"
#include "tests/support/scheduler_writer.h"
#include "tests/ui/support/window_fixture.h"
#include "ui/views/charts/histogram_chart.h"
#include "ui/views/common/result_view.h"

#include <QComboBox>
#include <QHeaderView>
#include <QMenu>
#include <QTabBar>
#include <QTest>
#include <QToolButton>
#include <QTreeView>

namespace perfscope::test {
namespace {

using Texts = std::vector<std::string>;

struct PivotWindow : WindowFixture {
    PivotWindow() : WindowFixture(chainOfThreeThreads()) { showTab("pivot"); }

    QTreeView& tree() { return find<QTreeView>("Pivot"); }
    Texts cells(int column, const QModelIndex& parent = {}) {
        Texts texts;
        for (int row = 0; row < tree().model()->rowCount(parent); ++row) {
            texts.push_back(
                tree().model()->index(row, column, parent).data().toString().toStdString());
        }
        return texts;
    }
    QModelIndex choose(const std::string& name, const QModelIndex& parent = {}) {
        const Texts names = cells(0, parent);
        const QModelIndex index = tree().model()->index(
            static_cast<int>(std::ranges::find(names, name) - names.begin()), 0, parent);
        REQUIRE(index.isValid());
        tree().setCurrentIndex(index);
        tree().expand(index);
        settle();
        return index;
    }
    void chooseTable(const char* name) {
        find<QComboBox>("pivotTable").setCurrentText(name);
        settle();
    }
};

TEST_CASE_METHOD(PivotWindow, "A pivot row opens into the next field, and stays open", "[pivot]") {
    chooseTable("spans");
    const QModelIndex sleeping = choose("Sleeping");
    CHECK(cells(0, sleeping) == Texts{"reader (101)", "writer (102)"});
    CHECK(cells(2, sleeping) == Texts{"601 ns", "400 ns"});

    choose("writer (102)", sleeping);
    trigger("Copy as Command", &tree());
    CHECK(runCopiedCommand("-F thread,duration").out ==
          "thread\tduration\nreader (101)\t601\nwriter (102)\t400\n");

    session().setRange(TimeRange{1000, 1300});
    settle();
    const Texts states = cells(0);
    CHECK(cells(2, tree().model()->index(
                       static_cast<int>(std::ranges::find(states, "Sleeping") - states.begin()),
                       0)) == Texts{"200 ns", "100 ns"});
}

TEST_CASE_METHOD(PivotWindow, "A pivot row leads to its spans through the histogram", "[pivot]") {
    chooseTable("waits");
    choose("Sleeping");
    auto& histogram = find<HistogramChart>("pivotHistogram");
    QTest::mouseClick(&histogram, Qt::LeftButton, {}, histogram.pixelOf(420));
    settle();
    auto& rows = find<ResultView>("Rows of the group");
    CHECK(shownIn(rows.table(), "thread") == Texts{"writer (102)"});
    QTest::mouseClick(rows.viewport(), Qt::LeftButton, {}, {10, 5});
    CHECK(session().moment()->range == TimeRange{1200, 1620});
}

TEST_CASE_METHOD(PivotWindow, "A pivot takes a measure, sorts, and leads to samples", "[pivot]") {
    QMenu& menu = *find<QToolButton>("addMeasure").menu();
    Q_EMIT menu.aboutToShow();
    trigger("trace.next_pid", menu.findChild<QMenu*>());
    tree().header()->setSortIndicator(0, Qt::AscendingOrder);
    settle();
    CHECK(cells(0) == Texts{"disk", "reader", "swapper", "writer"});
    CHECK(cells(3) == Texts{"101", "102", "409", "103"});

    choose("reader");
    QTest::keyClick(&tree(), Qt::Key_Return);
    settle();
    CHECK(session().scope().samples({}).size() == 2);
    CHECK(session().selection().filter == "comm == \"reader\"");
}

} // namespace

} // namespace perfscope::test
