#include "tests/support/catch.h"
#include "ui/views/charts/bar_chart.h"
#include "ui/views/charts/heat_map.h"
#include "ui/views/charts/histogram_chart.h"

#include <QTest>

namespace perfscope {
namespace {

void showChart(Chart& chart) {
    chart.resize(640, 260);
    chart.show();
}

void dragOver(Chart& chart, QPoint from, QPoint to) {
    QTest::mousePress(&chart, Qt::LeftButton, {}, from);
    QTest::mouseRelease(&chart, Qt::LeftButton, {}, to);
}

} // namespace

TEST_CASE("A histogram gives its numbers and selects values", "[charts]") {
    const std::vector<std::uint64_t> values{10, 100, 100, 1000};
    HistogramChart chart("Latency", Unit::Cycles, "Samples");
    Histogram histogram(2);
    for (std::size_t index = 0; index < values.size(); ++index) {
        histogram.add(values[index], index / 2);
    }
    chart.setData(histogram, summarize(values), {{"L1", Qt::blue}, {"RAM", Qt::red}});
    showChart(chart);
    ValueRange selected;
    QObject::connect(&chart, &HistogramChart::rangeSelected,
                     [&](ValueRange range) { selected = range; });

    CHECK(chart.hoverTextAt(chart.pixelOf(100)).join('|').toStdString() ==
          "91 cycles to 107 cycles|Samples: 2 (50.0%)|  L1: 1|  RAM: 1");
    dragOver(chart, chart.pixelOf(1000), chart.pixelOf(100));
    CHECK(selected == ValueRange{91, 1023});

    QTest::keyClick(&chart, Qt::Key_Right);
    QTest::keyClick(&chart, Qt::Key_Right);
    QTest::keyClick(&chart, Qt::Key_Return);
    CHECK(selected == ValueRange{91, 107});
}

TEST_CASE("The keyboard reaches bars that are scrolled out of sight", "[charts]") {
    std::vector<Bar> bars;
    bars.reserve(40);
    for (std::uint64_t index = 0; index < 40; ++index) {
        bars.push_back({QStringLiteral("bar %1").arg(index), (40 - index) * 1000});
    }
    BarChart chart("Stolen", Unit::Nanoseconds);
    chart.setData(bars);
    showChart(chart);
    std::size_t clicked = 0;
    QObject::connect(&chart, &BarChart::barClicked, [&](std::size_t bar) { clicked = bar; });

    QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.pixelOf(2));
    CHECK(clicked == 2);

    for (int press = 0; press < 50; ++press) {
        QTest::keyClick(&chart, Qt::Key_Down);
    }
    QTest::keyClick(&chart, Qt::Key_Return);
    CHECK(clicked == 39);
}

TEST_CASE("A heat map zooms to a drag, and its cells and points can be clicked", "[charts]") {
    HeatMap map("Stolen", Unit::Nanoseconds, HeatMap::ColorScale::Linear);
    map.setExtent({1000, 9000}, 1000, HeatAxis::rows({"CPU 0", "CPU 1", "CPU 2"}));
    HeatGrid grid({{{1000, 9000}, 0, 3}, 8, 3});
    grid.at(2, 1) = 700;
    grid.at(7, 0) = 100;
    map.setGrid(grid);
    showChart(map);
    HeatArea cell;
    HeatPoint point;
    QObject::connect(&map, &HeatMap::cellClicked, [&](const HeatArea& area) { cell = area; });
    QObject::connect(&map, &HeatMap::pointClicked, [&](const HeatPoint& hit) { point = hit; });

    CHECK(map.hoverTextAt(map.pixelOf(3500, 1.5)).mid(0, 2) ==
          QStringList{"CPU 1", "Stolen: 700 ns"});
    CHECK(map.hoverTextAt(map.pixelOf(3500, 0.5)).isEmpty());
    QTest::mouseClick(&map, Qt::LeftButton, {}, map.pixelOf(3500, 1.5));
    CHECK(cell == HeatArea{{3000, 4000}, 1, 2});

    dragOver(map, map.pixelOf(2900, 1.2), map.pixelOf(4100, 1.8));
    CHECK(map.visibleWindow().rows == 1);
    CHECK(map.visibleWindow().time.duration() < 1300);
    grid.points = {{3200, 1.5, 7}, {3800, 1.5, 8}};
    map.setGrid(grid);
    QTest::mouseClick(&map, Qt::LeftButton, {}, map.pixelOf(3800, 1.5));
    CHECK(point.id == 8);

    QTest::keyClick(&map, Qt::Key_F);
    CHECK_FALSE(map.isZoomed());
}

} // namespace perfscope
