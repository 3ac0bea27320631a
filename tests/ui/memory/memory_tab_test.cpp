#include "tests/ui/support/window_fixture.h"
#include "ui/views/charts/heat_map.h"
#include "ui/views/charts/histogram_chart.h"
#include "ui/views/common/result_view.h"

#include <QComboBox>
#include <QLabel>
#include <QTabBar>
#include <QTest>
#include <QToolButton>

namespace perfscope::test {
namespace {

struct MemoryDemo : WindowFixture {
    MemoryDemo() : WindowFixture(sourcePath("resources/demos/memory/perf.data"), options()) {
        showTab("memory");
    }

    static LoadOptions options() {
        LoadOptions options;
        options.symbols.symfs = sourcePath("resources/demos/memory/symfs");
        return options;
    }

    template <typename Widget>
    Widget& showChart(int number, const char* name) {
        window().findChild<QTabBar*>("memoryChartSwitcher")->setCurrentIndex(number);
        settle();
        return find<Widget>(name);
    }
};

std::string shownCell(ResultView& view, int row, int column) {
    return view.model()->index(row, column).data().toString().toStdString();
}

} // namespace

TEST_CASE_METHOD(MemoryDemo, "The Memory tab states false sharing and remote memory", "[memory]") {
    const QString sharing = find<QLabel>("sharingFinding").text();
    CHECK(sharing.startsWith("False sharing: a cache line of receipts is used by clerk 1"));
    CHECK(find<QLabel>("remoteFinding").text().contains("100.0% of that in fill_cache"));

    QTest::mouseClick(&find<QToolButton>("sharingFindingButton"), Qt::LeftButton);
    settle();
    CHECK(session().selection().filter.starts_with("mem.line == 0x"));
    CHECK(shownCell(find<ResultView>("Contended cache lines"), 0, 1) == "false");
    auto& accesses = find<ResultView>("Accesses to the cache line");
    CHECK(shownCell(accesses, 0, 0) == "0x0");
    CHECK(shownCell(accesses, 1, 0) == "0x4");
}

TEST_CASE_METHOD(MemoryDemo, "A drag over the latency histogram filters the tab", "[memory]") {
    find<QComboBox>("memoryGrouping").setCurrentText("Function");
    auto& histogram = showChart<HistogramChart>(0, "latencyHistogram");
    QTest::mousePress(&histogram, Qt::LeftButton, {}, histogram.pixelOf(520));
    QTest::mouseRelease(&histogram, Qt::LeftButton, {}, histogram.pixelOf(1000));
    settle();
    CHECK(session().selection().filter == "mem.latency >= 512 && mem.latency <= 1023");
    auto& breakdown = find<ResultView>("Memory breakdown");
    CHECK(breakdown.model()->rowCount() == 1);
    CHECK(shownCell(breakdown, 0, 0) == "fill_cache");
}

TEST_CASE_METHOD(MemoryDemo, "The address map zooms down to samples that can be clicked",
                 "[memory]") {
    auto& map = showChart<HeatMap>(2, "addressMap");
    CHECK(map.grid().points.empty());
    for (int press = 0; press < 8; ++press) {
        QTest::keyClick(&map, Qt::Key_W);
    }
    settle();
    REQUIRE(map.grid().points.size() > 2);
    const HeatPoint point = map.grid().points[map.grid().points.size() / 2];
    const QPoint pixel = map.pixelOf(point.time, point.position);
    CHECK(map.hoverTextAt(pixel).join(' ').contains("mem.addr: 0x"));
    QTest::mouseClick(&map, Qt::LeftButton, {}, pixel);
    CHECK(session().currentSample() == point.id);
}

TEST_CASE("Page faults get the parts of the Memory tab that apply", "[memory]") {
    TraceWriter writer;
    writer.addEvent(
        {.name = "page-faults", .config = 2, .sampleType = usualSampleType({SampleBit::Addr})});
    for (const Nanoseconds time : {1000, 2000, 3000}) {
        writer.sample({.at = {.time = time}, .ip = 0x1000, .addr = time << 12});
    }
    WindowFixture fixture(writer);
    fixture.showTab("memory");
    CHECK(fixture.find<HeatMap>("addressMap").grid().points.size() == 3);
    CHECK(fixture.window().findChild<HistogramChart*>("latencyHistogram") == nullptr);
    CHECK(fixture.find<QComboBox>("memoryGrouping").currentText() == "Function");
    CHECK(fixture.find<ResultView>("Memory breakdown").model()->columnCount() == 3);
}

} // namespace perfscope::test
