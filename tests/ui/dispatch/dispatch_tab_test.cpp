#include "core/decoders/dtl/dispatch_reasons.h"
#include "core/query/dispatch/dispatch_tables.h"
#include "tests/support/dispatch_writer.h"
#include "tests/ui/timeline/timeline_probe.h"
#include "ui/views/charts/bar_chart.h"
#include "ui/views/charts/heat_map.h"
#include "ui/views/charts/histogram_chart.h"
#include "ui/views/common/result_view.h"
#include "ui/views/common/theme.h"

#include <QLabel>
#include <QTabBar>
#include <QTest>

namespace perfscope::test {
namespace {

constexpr Nanoseconds kMillisecond = 1'000'000;
const TrackKey kIdleVcpu = TrackKey::ofCpu(0);
const TrackKey kCrowdedVcpu = TrackKey::ofCpu(1);

struct DispatchWindow : WindowFixture {
    explicit DispatchWindow(const TraceWriter& trace = crowdedPartition()) : WindowFixture(trace) {
        showTab("dispatch");
    }

    void showPage(const QString& title) {
        auto& bar = find<QTabBar>("Dispatch pages");
        for (int page = 0; page < bar.count(); ++page) {
            if (bar.tabText(page) == title) {
                QTest::mouseClick(&bar, Qt::LeftButton, {}, bar.tabRect(page).center());
            }
        }
        settle();
    }

    void click(QWidget& widget, QPoint point) {
        QTest::mouseClick(&widget, Qt::LeftButton, {}, point);
        settle();
    }

    void clickCell(const QString& table, int row, int column) {
        auto& view = find<ResultView>(table);
        click(*view.viewport(), view.visualRect(view.model()->index(row, column)).center());
    }

    std::string cell(const QString& table, int row, int column) {
        return find<ResultView>(table).model()->index(row, column).data().toString().toStdString();
    }

    std::string finding() { return find<QLabel>("finding").text().toStdString(); }
    const std::string& filter() { return session().selection().filter; }
};

TEST_CASE("a dispatch log opens on its own tab", "[dispatch]") {
    WindowFixture window(crowdedPartition());
    CHECK_NOTHROW(window.find<QWidget>("dispatch"));
}

TEST_CASE("The Dispatch tab opens on which vCPU suffered, when, and which tasks", "[dispatch]") {
    DispatchWindow window;
    CHECK(window.finding() ==
          "vCPU 1 lost 3.10 ms of the 3.11 ms stolen, nine tenths of it from 3.0 ms "
          "to 6.5 ms. All of that followed time_slice. It delayed db (101) by 3.00 ms and web "
          "(102) by 100 µs.");
    CHECK(window.cell("Steal by task", 0, 0) == "db (101)");

    auto& map = window.find<HeatMap>();
    window.click(map, map.pixelOf(5 * kMillisecond, 1.5));
    REQUIRE(window.session().moment());
    CHECK(window.session().moment()->cpu == 1);
    CHECK(TimelineProbe(window).window().contains(5 * kMillisecond));
    CHECK(TimelineProbe(window).window().duration() < kMillisecond);

    window.clickCell("Steal by task", 1, 0);
    CHECK(window.filter() == "tid == 102");
    CHECK_THAT(window.finding(), ContainsSubstring("lost all of the 100 µs"));

    window.session().setRange(TimeRange{0, 2 * kMillisecond});
    window.settle();
    CHECK(window.finding() == "No dispatch entries in the selection.");
}

TEST_CASE("Every bar, cell and row of the Dispatch tab filters or jumps", "[dispatch]") {
    DispatchWindow window;
    SECTION("a reason's bar") {
        window.showPage("Why stopped");
        CHECK_THAT(window.cell("Preempt reasons", 0, 4), ContainsSubstring("time slice was over"));
        auto& chart = window.find<BarChart>("Entries");
        window.click(chart, chart.pixelOf(1));
        CHECK(window.filter() == "dtl.preempt_reason == \"H_CEDE\"");
        CHECK(selectSamples(window.session().profile(), window.session().selection()).size() == 2);
    }
    SECTION("a reason's row") {
        window.showPage("Why resumed");
        window.clickCell("Dispatch reasons", 1, 0);
        CHECK(window.filter() == "dtl.dispatch_reason == \"priv_doorbell\"");
    }
    SECTION("a cell of the matrix") {
        window.showPage("Reason matrix");
        CHECK(window.cell("Reason matrix", 0, 1) == "3");
        window.clickCell("Reason matrix", 1, 2);
        CHECK(window.filter() ==
              "dtl.preempt_reason == \"H_CEDE\" && dtl.dispatch_reason == \"priv_doorbell\"");
    }
    SECTION("a bar of a histogram") {
        window.showPage("Intervals");
        CHECK(window.cell("Intervals", 2, 3) == "1.50 ms");
        auto& chart = window.find<HistogramChart>("Queued");
        window.click(chart, chart.pixelOf(100'000));
        CHECK(window.cell("Intervals", 2, 3) == "100 µs");
    }
    SECTION("a worst dispatch") {
        window.showPage("Worst dispatches");
        window.clickCell("Worst dispatches", 1, 0);
        CHECK(window.session().trace().samples.time[window.session().currentSample().value()] ==
              6'500'000);
        CHECK(TimelineProbe(window).window() == TimeRange{5'500'000, 8'500'000});
    }
    SECTION("a vCPU") {
        window.showPage("vCPUs");
        CHECK(window.cell("Steal by vCPU", 0, 6) == "1");
        window.clickCell("Steal by vCPU", 1, 0);
        CHECK(window.filter() == "cpu == 0");
    }
}

TEST_CASE("The hypervisor lane shows single entries, by either reason", "[dispatch]") {
    DispatchWindow window;
    const TimelineProbe timeline(window);
    const auto at = [&](TrackKey track, Nanoseconds time) {
        return timeline.at(track, time, "hypervisor");
    };
    CHECK(timeline.lane(kCrowdedVcpu, "hypervisor").y() < timeline.lane(kCrowdedVcpu, "task").y());
    CHECK(timeline.colorAt(at(kCrowdedVcpu, 5 * kMillisecond)) == theme().bad.rgb());
    CHECK(timeline.colorAt(at(kCrowdedVcpu, 4'200'000)) != theme().bad.rgb());
    CHECK_THAT(timeline.toolTipAt(at(kCrowdedVcpu, 5 * kMillisecond)),
               ContainsSubstring("2.00 ms stolen"));
    CHECK_THAT(timeline.toolTipAt(at(kCrowdedVcpu, 8 * kMillisecond)),
               ContainsSubstring("running"));
    CHECK(timeline.toolTipAt(at(kCrowdedVcpu, 10 * kMillisecond)).empty());

    window.click(timeline.area, at(kCrowdedVcpu, 7 * kMillisecond));
    CHECK(window.session().moment()->range == TimeRange{6'500'000, 7'500'000});

    timeline.view.viewport().setWindow({7 * kMillisecond - 1000, 7 * kMillisecond + 5000});
    const QPoint wakeUp = at(kIdleVcpu, 7 * kMillisecond + 2100);
    CHECK(timeline.colorAt(wakeUp) == theme().of(tintOfReason(ReasonKind::Preempt, 2)).rgb());
    window.trigger("Colour steal by dispatch reason", &timeline.view);
    CHECK(timeline.colorAt(wakeUp) == theme().of(tintOfReason(ReasonKind::Dispatch, 10)).rgb());
}

TEST_CASE("Zoomed out, the lane shows the share of steal, and never a loss as running",
          "[dispatch]") {
    DispatchWriter writer;
    std::vector<DispatchSlot> slots;
    for (std::uint64_t time = 1000; time < 21'000'000; time += 1000) {
        slots.push_back({.dispatch = 7, .preempt = 4, .queued = 250, .timebase = time});
    }
    writer.log(0, slots);
    writer.auxBuffer(DispatchSlot{.timebase = 40 * kMillisecond}.bytes(), 48 * 21'010, 0, 0);
    DispatchWindow window(writer);
    const TimelineProbe timeline(window);
    const QPoint bottom = timeline.at(kIdleVcpu, 11 * kMillisecond, "hypervisor");
    const int quarter = timeline.lane(kIdleVcpu, "hypervisor").height() / 4;
    CHECK(timeline.colorAt(bottom - QPoint(0, quarter - 1)) == theme().bad.rgb());
    CHECK(timeline.colorAt(bottom - QPoint(0, quarter)) != theme().bad.rgb());
    CHECK_THAT(timeline.toolTipAt(bottom), ContainsSubstring("stolen: time_slice"));
    CHECK_THAT(timeline.toolTipAt(timeline.at(kIdleVcpu, 30 * kMillisecond, "hypervisor")),
               ContainsSubstring("entries lost"));
    CHECK_THAT(window.find<QLabel>("caveat").text().toStdString(),
               ContainsSubstring("probably lost in 1 place"));
}

} // namespace
} // namespace perfscope::test
