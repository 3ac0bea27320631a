#include "core/query/waits/wait_description.h"
#include "tests/support/results.h"
#include "tests/support/scheduler_writer.h"
#include "tests/ui/support/window_fixture.h"
#include "ui/models/navigation.h"
#include "ui/views/charts/histogram_chart.h"
#include "ui/views/common/details_view.h"
#include "ui/views/common/result_view.h"
#include "ui/views/common/theme.h"
#include "ui/views/offcpu/offcpu_tab.h"
#include "ui/views/timeline/timeline_view.h"
#include "ui/views/timeline/track_area.h"

#include <QLabel>
#include <QTest>

namespace perfscope::test {
namespace {

class OffCpuWindow : public WindowFixture {
public:
    explicit OffCpuWindow(const TraceWriter& trace = chainOfThreeThreads()) : WindowFixture(trace) {
        showTab("offcpu");
    }

    ResultView& page(OffCpuTab::Page page) {
        auto& tab = find<OffCpuTab>();
        tab.showPage(page);
        settle();
        const QList<ResultView*> views = tab.findChildren<ResultView*>();
        return **std::ranges::find_if(views, &QWidget::isVisible);
    }

    TrackArea& tracks() { return find<TimelineView>().tracks(); }

    /// A pixel at the top of the thread's lane of states, above any label.
    QPoint pixelOfState(std::int32_t tid, Nanoseconds time) {
        TrackScene& scene = find<TimelineView>().scene();
        const TrackKey track = TrackKey::ofThread(threadWithTid(session().trace(), tid));
        tracks().showAnyOf({&track, 1});
        settle();
        const std::size_t row = *scene.rowOf(track);
        const QRect lane =
            tracks().geometryOfTracks().laneRect(row, scene.lanesOf(scene.rows()[row]).front());
        return lane.topLeft() + QPoint(static_cast<int>(tracks().scale().xOf(time)), 1);
    }

    std::string inspected(const std::string& name) {
        for (const DetailRow& row : find<DetailsView>("Inspector").sections().at(0).rows) {
            if (row.name == name) {
                return row.value;
            }
        }
        return {};
    }
};

} // namespace

TEST_CASE("The timeline draws each state in its colour", "[offcpu]") {
    OffCpuWindow window;
    const auto colorAt = [&](Nanoseconds time) {
        const QPoint pixel = window.pixelOfState(103, time);
        return window.tracks().grab().toImage().pixelColor(pixel).rgb();
    };
    CHECK(colorAt(1050) == theme().of(tintOfState(ThreadState::Running)).rgb());
    CHECK(colorAt(1300) == theme().of(tintOfState(ThreadState::Uninterruptible)).rgb());
    CHECK(colorAt(1800) == theme().of(tintOfState(ThreadState::Preempted)).rgb());
}

TEST_CASE("A click on a wait names its waker, and the chain can be followed", "[offcpu]") {
    OffCpuWindow window;
    QTest::mouseClick(&window.tracks(), Qt::LeftButton, {}, window.pixelOfState(101, 1400));
    window.settle();
    CHECK(window.inspected("Off CPU for") == "650 ns");
    CHECK(window.inspected("Woken by") == "writer (102)");
    CHECK(window.page(OffCpuTab::Wakers).table().size() == 3);

    window.trigger("Go to the Waker");
    CHECK(window.inspected("Thread") == "writer (102)");
    window.trigger("Go to the Waker");
    CHECK(window.inspected("Woken by") == "an interrupt on CPU 1");
    CHECK(window.page(OffCpuTab::Wakers).currentRow() == 2);
    window.trigger("Go to the Waker");
    CHECK(currentWait(window.session())->range == TimeRange{1150, 1510});
}

TEST_CASE("The tab follows the time range and the filter", "[offcpu]") {
    OffCpuWindow window;
    window.session().setRange(TimeRange{1050, 1300});
    window.session().setFilter("tid == 101");
    const ResultTable& table = window.page(OffCpuTab::Threads).table();
    REQUIRE(table.size() == 1);
    CHECK(valueIn(table, 0, "Wall") == 250);
    CHECK(valueIn(table, 0, "Running") == 50);
    CHECK(valueIn(table, 0, "Sleeping") == 200);
}

TEST_CASE("A bar of the histogram lists its waits, and a row leads to one", "[offcpu]") {
    OffCpuWindow window;
    auto& histogram = window.find<HistogramChart>();
    QTest::mouseClick(&histogram, Qt::LeftButton, {}, histogram.pixelOf(650));
    window.settle();
    auto& longest = window.find<ResultView>("Longest waits");
    REQUIRE(longest.table().size() == 1);

    QTest::mouseClick(longest.viewport(), Qt::LeftButton, {},
                      longest.visualRect(longest.model()->index(0, 0)).center());
    CHECK(currentWait(window.session())->range == TimeRange{1100, 1750});
}

TEST_CASE("The tab says how much of the totals a range leaves out", "[offcpu]") {
    SchedulerWriter writer;
    writer.addOffCpuEvent(true);
    writer.offCpu(5000, 101, 100, 1000, {0x10});
    writer.offCpu(std::nullopt, 100, 101, 300, {0x10});
    OffCpuWindow window(writer);
    CHECK(valueIn(window.page(OffCpuTab::Stacks).table(), 0, "Off CPU") == 1300);

    window.session().setRange(TimeRange{4500, 5000});
    CHECK(valueIn(window.page(OffCpuTab::Stacks).table(), 0, "Off CPU") == 500);
    CHECK_THAT(window.find<QLabel>("caveat").text().toStdString(), ContainsSubstring("300 ns"));
}

} // namespace perfscope::test
