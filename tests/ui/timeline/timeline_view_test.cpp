#include "tests/support/scheduler_writer.h"
#include "tests/ui/timeline/timeline_probe.h"
#include "ui/views/common/theme.h"
#include "ui/views/timeline/overview_bar.h"

#include <QCoreApplication>
#include <QLineEdit>
#include <QMenu>
#include <QTest>

#include <cmath>

namespace perfscope::test {
namespace {

const TrackKey kCpu0 = TrackKey::ofCpu(0);
const TrackKey kCpu1 = TrackKey::ofCpu(1);

/// A sample each 1,000 ns from 1,000 to 21,000: the odd ones of "reader" on CPU 0, the even ones of
/// "<b>writer" on CPU 1.
TraceWriter twoAlternatingThreads() {
    TraceWriter writer;
    writer.addEvent();
    writer.comm({.tid = 100}, "reader");
    writer.comm({.tid = 101}, "<b>writer");
    writer.map({}, {.start = 0x1000, .size = 0x200, .path = "/absent/app"});
    writer.map({}, {.start = 0x1200, .size = 0x200, .path = "/absent/lib"});
    for (std::uint32_t index = 0; index <= 20; ++index) {
        const std::uint32_t cpu = index % 2;
        writer.sample({.at = {.tid = static_cast<std::int32_t>(100 + cpu),
                              .time = 1000 * (index + 1),
                              .cpu = cpu},
                       .callchain = {index < 10 ? 0x1100U : 0x1200U}});
    }
    return writer;
}

void dragPointer(QWidget& widget, QPoint from, QPoint to, Qt::KeyboardModifiers keys = {}) {
    QTest::mousePress(&widget, Qt::LeftButton, keys, from);
    QTest::mouseMove(&widget, to);
    QTest::mouseRelease(&widget, Qt::LeftButton, keys, to);
}

void turnWheel(QWidget& widget, QPoint at, int notches, Qt::KeyboardModifiers keys) {
    QWheelEvent event(at, widget.mapToGlobal(at), {}, {0, 120 * notches}, Qt::NoButton, keys,
                      Qt::NoScrollPhase, false);
    QCoreApplication::sendEvent(&widget, &event);
}

bool isNear(Nanoseconds time, Nanoseconds expected) {
    return time + 50 > expected && time < expected + 50;
}

TEST_CASE("A drag selects a range, its ends move, F fits it and Esc clears it", "[timeline]") {
    WindowFixture window(twoAlternatingThreads());
    const TimelineProbe timeline(window);
    const auto& range = [&] { return window.session().selection().range; };

    dragPointer(timeline.area, timeline.at(kCpu0, 9500), timeline.at(kCpu1, 4500));
    REQUIRE(range());
    CHECK(isNear(range()->begin, 4500));
    CHECK(isNear(range()->end, 9500));

    const TimeRange first = *range();
    dragPointer(timeline.area, timeline.at(kCpu0, 9500), timeline.at(kCpu0, 12'500));
    CHECK(range()->begin == first.begin);
    CHECK(isNear(range()->end, 12'500));
    window.session().goBack();
    CHECK(range() == first);

    QTest::keyClick(&timeline.area, Qt::Key_F);
    CHECK(timeline.window().overlap(first) == first.duration());
    CHECK(timeline.window().duration() < 6000);
    QTest::keyClick(&timeline.area, Qt::Key_Escape);
    CHECK_FALSE(range());
}

TEST_CASE("The wheel, the keys and the overview zoom and pan", "[timeline]") {
    WindowFixture window(twoAlternatingThreads());
    const TimelineProbe timeline(window);
    const QPoint pointer = timeline.at(kCpu0, 15'000);

    turnWheel(timeline.area, pointer, 4, Qt::ControlModifier);
    const TimeRange zoomed = timeline.window();
    CHECK(zoomed.duration() < 5000);
    CHECK(std::abs(timeline.at(kCpu0, 15'000).x() - pointer.x()) <= 5);

    QTest::keyClick(&timeline.area, Qt::Key_A);
    CHECK(timeline.window().begin < zoomed.begin);
    QTest::keyClick(&timeline.area, Qt::Key_D);
    CHECK(timeline.window() == zoomed);
    dragPointer(timeline.area, pointer, pointer - QPoint(100, 0), Qt::ShiftModifier);
    CHECK(timeline.window().begin > zoomed.begin);
    CHECK_FALSE(window.session().selection().range);
    QTest::keyClick(&timeline.area, Qt::Key_W);
    CHECK(timeline.window().duration() < zoomed.duration());

    QTest::keyClick(&timeline.area, Qt::Key_0);
    REQUIRE(timeline.window() == window.session().trace().span);
    auto& overview = window.find<OverviewBar>();
    dragPointer(overview, {overview.width() / 4, 5}, {overview.width() / 2, 5});
    CHECK(isNear(timeline.window().begin, 6000));
    CHECK(isNear(timeline.window().end, 11'000));
}

TEST_CASE("The current sample is linked both ways", "[timeline]") {
    WindowFixture window(twoAlternatingThreads());
    const TimelineProbe timeline(window);
    Session& session = window.session();

    QTest::mouseClick(&timeline.area, Qt::LeftButton, {}, timeline.at(kCpu1, 6000) + QPoint(2, 0));
    CHECK(session.currentSample() == 5);
    QTest::keyClick(&timeline.area, Qt::Key_Right);
    CHECK(session.currentSample() == 7);
    QTest::keyClick(&timeline.area, Qt::Key_BracketLeft);
    CHECK(session.selection().range->begin == 8000);

    timeline.view.viewport().setWindow({1000, 3000});
    session.setCurrentSample(17);
    CHECK(timeline.window() == TimeRange{17'000, 19'000});
}

TEST_CASE("Samples have their thread's colour, until a filter or a function changes it",
          "[timeline]") {
    WindowFixture window(twoAlternatingThreads());
    const TimelineProbe timeline(window);
    Session& session = window.session();
    const auto colorAt = [&](TrackKey track, Nanoseconds time) {
        return timeline.colorAt(timeline.at(track, time));
    };
    const QRgb reader = theme().ofThread(threadWithTid(session.trace(), 100)).rgb();
    CHECK(colorAt(kCpu0, 3000) == reader);
    CHECK(colorAt(kCpu0, 4300) == theme().background.rgb());

    session.setFilter("time > 5000");
    window.settle();
    CHECK(colorAt(kCpu0, 3000) == filteredOutColor().rgb());
    CHECK(colorAt(kCpu0, 7000) == reader);

    const Profile& profile = session.profile();
    session.setCurrentFunction(
        functionKey(profile, profile.names->functionOf[*profile.trace->leafFrame(20)]));
    window.settle();
    CHECK(colorAt(kCpu0, 13'000) == theme().match.rgb());
    CHECK(colorAt(kCpu0, 7000) != theme().match.rgb());
}

TEST_CASE("Hovering tells of samples and of lost records, and names stay text", "[timeline]") {
    TraceWriter writer = twoAlternatingThreads();
    writer.lost({.time = 30'000}, 42);
    writer.sample({.at = {.time = 31'000}, .ip = 0x1100});
    WindowFixture window(writer);
    const TimelineProbe timeline(window);
    CHECK_THAT(timeline.toolTipAt(timeline.at(kCpu1, 6000)),
               ContainsSubstring("&lt;b&gt;writer (101)"));
    CHECK_THAT(timeline.toolTipAt(timeline.at(kCpu0, 25'000)), ContainsSubstring("42 records"));
    CHECK(timeline.toolTipAt(timeline.at(kCpu1, 25'000)).empty());
    const QPoint top(timeline.at(kCpu0, 25'000).x(), timeline.lane(kCpu0).top());
    CHECK(timeline.colorAt(top) == theme().bad.rgb());
}

TEST_CASE("Among thousands of tracks, one can be found, pinned and filtered to", "[timeline]") {
    constexpr std::int32_t kThreads = 10'000;
    TraceWriter writer;
    writer.addEvent();
    for (std::int32_t index = 0; index < kThreads; ++index) {
        writer.sample({.at = {.pid = 1000 + index / 10 * 10,
                              .tid = 1000 + index,
                              .time = 100 + static_cast<Nanoseconds>(index),
                              .cpu = index % 2000U},
                       .ip = 1});
    }
    WindowFixture window(writer);
    const TimelineProbe timeline(window);
    TrackScene& scene = timeline.view.scene();
    const TrackKey wanted = TrackKey::ofThread(threadWithTid(window.session().trace(), 7777));
    CHECK(timeline.area.geometryOfTracks().visibleRows().size() < 40);
    CHECK_FALSE(scene.rowOf(wanted));

    auto& search = window.find<QLineEdit>("Find tracks");
    QTest::keyClicks(&search, "7777");
    REQUIRE(scene.rowOf(wanted) == 2);
    QTest::mouseClick(&timeline.area, Qt::LeftButton, {},
                      timeline.area.geometryOfTracks().pinRect(2).center());
    search.clear();
    QTest::keyClick(&timeline.area, Qt::Key_End);
    CHECK(timeline.area.geometryOfTracks().isFullyVisible(scene.rows().size() - 1));
    CHECK(timeline.area.geometryOfTracks().isFullyVisible(*scene.rowOf(wanted)));

    QMenu menu;
    timeline.area.fillMenu(menu, timeline.lane(wanted).center());
    menu.actions().front()->trigger();
    CHECK(window.session().selection().filter == "tid == 7777");

    window.session().setCurrentSample(1234);
    window.settle();
    CHECK(timeline.area.geometryOfTracks().isFullyVisible(*scene.rowOf(TrackKey::ofCpu(1234))));
}

TEST_CASE("A click on a section closes it, and the keys open it again", "[timeline]") {
    WindowFixture window(twoAlternatingThreads());
    const TimelineProbe timeline(window);
    QTest::mouseClick(&timeline.area, Qt::LeftButton, {}, {30, 5});
    CHECK_FALSE(timeline.view.scene().rowOf(kCpu0));
    QTest::keyClick(&timeline.area, Qt::Key_Right);
    CHECK(timeline.view.scene().rowOf(kCpu0));
}

TEST_CASE("A trace without times or CPUs is selected by position", "[timeline]") {
    TraceWriter writer;
    writer.addEvent({.sampleType = bitsOf({SampleBit::Ip})});
    for (Address ip = 1; ip <= 10; ++ip) {
        writer.sample({.ip = ip});
    }
    WindowFixture window(writer);
    const TimelineProbe timeline(window);
    const Profile& profile = window.session().profile();
    const auto& times = profile.trace->samples.time;
    dragPointer(timeline.area, timeline.at({}, times[2]) - QPoint(9, 0),
                timeline.at({}, times[5]) + QPoint(9, 0));
    CHECK(selectSamples(profile, window.session().selection()).size() == 4);
}

} // namespace
} // namespace perfscope::test
