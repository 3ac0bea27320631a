#include "core/query/within.h"
#include "tests/support/pair_writer.h"
#include "tests/support/results.h"
#include "tests/ui/support/window_fixture.h"
#include "ui/views/charts/histogram_chart.h"
#include "ui/views/common/result_view.h"
#include "ui/views/flame/flame_view.h"
#include "ui/views/timeline/timeline_view.h"
#include "ui/views/timeline/track_area.h"

#include <QComboBox>
#include <QDialog>
#include <QMenu>
#include <QPushButton>
#include <QTest>

namespace perfscope::test {
namespace {

class SpansWindow : public WindowFixture {
public:
    SpansWindow() : WindowFixture(serverWithSlowRequests()) { showTab("spans"); }

    void clickRow(const QString& table, int row) {
        auto& view = find<ResultView>(table);
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {},
                          view.visualRect(view.model()->index(row, 0)).center());
        settle();
    }
    const ResultTable& parts() { return find<ResultView>("Where the time went").table(); }
};

} // namespace

TEST_CASE_METHOD(SpansWindow, "One click on a slow span shows it and its cause", "[spans]") {
    CHECK(find<ResultView>("Slowest spans").table().size() == 23);
    clickRow("Slowest spans", 0);
    CHECK(session().moment()->range == TimeRange{30'000'000, 37'100'000});
    CHECK(totalIn(parts(), "Time") == 7'100'000);
    CHECK_THAT(shownIn(parts(), "Cause").front(), ContainsSubstring("indexer (102)"));
}

TEST_CASE_METHOD(SpansWindow, "The histogram's tail is compared with typical spans", "[spans]") {
    auto& histogram = find<HistogramChart>();
    QTest::mousePress(&histogram, Qt::LeftButton, {}, histogram.pixelOf(1'000'000));
    QTest::mouseMove(&histogram, histogram.pixelOf(7'100'000));
    QTest::mouseRelease(&histogram, Qt::LeftButton, {}, histogram.pixelOf(7'100'000));
    settle();
    CHECK(spanCountOf(session().profile(), session().selection()) == 3);

    QTest::mouseClick(&find<QPushButton>("compareWithTypical"), Qt::LeftButton);
    settle();
    const Scope scope = session().scope();
    CHECK(spanCountOf(scope.profile, scope.baseline->selection) == 20);
    CHECK(scope.compareBy == CompareBy::PerSpan);
    CHECK(scope.selection.weight == "wall");
    CHECK(find<FlameView>().isVisible());
}

TEST_CASE_METHOD(SpansWindow, "A click on a slice of the timeline explains it", "[spans]") {
    TrackArea& tracks = find<TimelineView>().tracks();
    TrackScene& scene = find<TimelineView>().scene();
    const TrackKey track = TrackKey::ofThread(threadWithTid(session().trace(), 101));
    tracks.showAnyOf({&track, 1});
    settle();
    const std::size_t row = *scene.rowOf(track);
    const QRect lane =
        tracks.geometryOfTracks().laneRect(row, scene.lanesOf(scene.rows()[row]).at(1));
    QTest::mouseClick(&tracks, Qt::LeftButton, {},
                      lane.topLeft() + QPoint(static_cast<int>(tracks.scale().xOf(22'000'000)), 3));
    settle();
    CHECK(totalIn(parts(), "Time") == 5'100'000);
}

TEST_CASE_METHOD(SpansWindow, "The Tracks menu adds the ratio of two events", "[counters]") {
    const auto open = [](QWidget& owner, const QString& entry) -> QMenu& {
        for (QMenu* menu : owner.findChildren<QMenu*>()) {
            Q_EMIT menu->aboutToShow();
            for (const QAction* action : menu->actions()) {
                if (action->text().remove(u'&') == entry) {
                    return *menu;
                }
            }
        }
        throw std::logic_error("no menu has " + entry.toStdString());
    };
    auto& timeline = find<TimelineView>();
    QMenu& tracks = open(timeline, "Show the ratio of");
    trigger("to probe:serve", &open(tracks, "to probe:serve"));
    CHECK(timeline.scene()
              .rowOf(TrackKey::ofRate(EventId{0}, findEvent(session().trace(), "probe:serve")))
              .has_value());
}

TEST_CASE("Two events are paired from the dialog", "[spans]") {
    PairWriter writer;
    writer.declare("app:sent", {"id"});
    writer.declare("app:answered", {"id"});
    writer.emit("app:sent", PairWriter::on(101, 100), {7});
    writer.emit("app:answered", PairWriter::on(102, 700), {7});
    WindowFixture window(writer);
    window.trigger("Pair Events…");
    window.find<QComboBox>("pairBeginKey").setCurrentText("trace.id");
    QTest::keyClick(&window.find<QDialog>(), Qt::Key_Return);
    window.settle();
    window.showTab("spans");
    CHECK(numberIn(window.find<ResultView>("Spans by name").table(), 0, "Max") == 600);
}

} // namespace perfscope::test
