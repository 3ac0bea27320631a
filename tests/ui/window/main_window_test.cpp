#include "ui/views/window/main_window.h"

#include "tests/ui/support/details.h"
#include "tests/ui/support/shop_trace.h"
#include "tests/ui/support/window_fixture.h"
#include "ui/models/settings.h"
#include "ui/models/timeline/time_viewport.h"
#include "ui/models/window/file_watch.h"
#include "ui/views/samples/sample_table_view.h"
#include "ui/views/timeline/time_ruler.h"
#include "ui/views/timeline/timeline_view.h"
#include "ui/views/window/banner.h"
#include "ui/views/window/filter_edit.h"
#include "ui/views/window/start_page.h"
#include "ui/views/window/tab_area.h"

#include <QAbstractButton>
#include <QApplication>
#include <QComboBox>
#include <QCoreApplication>
#include <QInputDialog>
#include <QMenuBar>
#include <QMimeData>
#include <QRegularExpression>
#include <QTest>
#include <QToolButton>
#include <QUrl>

#include <set>

namespace perfscope::test {
namespace {

std::string selectedText(WindowFixture& app) {
    return app.find<QLabel>("selectionSummary").text().toStdString();
}

std::string bannerText(WindowFixture& app, const QString& name) {
    const auto* banner = app.window().findChild<Banner*>(name);
    return banner->isVisible() ? banner->message().toStdString() : "";
}

/// To the popup while there is one, as a keyboard does.
void typeKey(WindowFixture& app, Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
    QWidget* popup = QApplication::activePopupWidget();
    QTest::keyClick(popup != nullptr ? popup : app.window().focusWidget(), key, modifiers);
    app.settle();
}

void typeFilter(WindowFixture& app, const QString& text) {
    typeKey(app, Qt::Key_L, Qt::ControlModifier);
    QTest::keyClicks(app.window().focusWidget(), text);
    app.settle();
}

} // namespace

TEST_CASE("Open, zoom, select, filter and inspect", "[shell]") {
    WindowFixture app(shopTrace());
    CHECK(selectedText(app) == "Selected: 1,000 samples");

    const TimeViewport& viewport = app.find<TimelineView>().viewport();
    auto& ruler = app.find<TimeRuler>();
    const QPoint middle = ruler.rect().center();
    QWheelEvent wheel(middle, ruler.mapToGlobal(middle), {}, {0, 360}, {}, Qt::ControlModifier,
                      Qt::NoScrollPhase, false);
    QCoreApplication::sendEvent(&ruler, &wheel);
    CHECK(viewport.window().duration() < viewport.bounds().duration());

    QTest::mousePress(&ruler, Qt::LeftButton, {}, middle);
    QTest::mouseMove(&ruler, middle + QPoint(200, 0));
    QTest::mouseRelease(&ruler, Qt::LeftButton, {}, middle + QPoint(200, 0));
    REQUIRE(app.session().selection().range);
    const TimeRange range = *app.session().selection().range;
    std::vector<SampleIndex> bakers;
    for (SampleIndex sample = 0; sample < 1000; sample += 4) {
        if (range.contains(kShopStart + sample * kShopStep)) {
            bakers.push_back(sample);
        }
    }
    REQUIRE(bakers.size() > 2);

    typeFilter(app, "comm == \"baker\"");
    typeKey(app, Qt::Key_Return);
    CHECK_THAT(selectedText(app),
               ContainsSubstring(": " + std::to_string(bakers.size()) + " samples"));

    app.showTab("samples");
    auto& table = app.find<SampleTableView>();
    QTest::mouseClick(table.viewport(), Qt::LeftButton, {},
                      table.visualRect(table.model()->index(2, 0)).center());
    app.settle();
    CHECK(app.session().currentSample() == bakers[2]);
    const auto& inspector = app.find<DetailsView>("Inspector");
    CHECK(shownDetail(inspector, "comm") == "baker");
    CHECK(shownDetail(inspector, "0") == "[shop]");

    typeKey(app, Qt::Key_Left, Qt::AltModifier);
    CHECK(app.find<FilterEdit>().text().isEmpty());
    QTest::mouseClick(&app.find<QToolButton>("Clear the time range"), Qt::LeftButton);
    QTest::mouseClick(&app.find<QToolButton>("summary"), Qt::LeftButton);
    app.settle();
    CHECK(shownDetail(inspector, "Samples") == "1,000");
    CHECK(shownDetail(inspector, "All") == "501 µs");
}

TEST_CASE("A typed range that misses the trace is refused with what to type", "[shell]") {
    WindowFixture app(shopTrace());
    QString failure;
    QObject::connect(&app.session(), &Session::failed,
                     [&](const QString& text) { failure = text; });
    const auto type = [&](const QString& text) {
        QTimer::singleShot(0, [&] {
            auto& dialog = app.find<QInputDialog>();
            dialog.setTextValue(text);
            dialog.accept();
        });
        app.trigger("Select a Time Range…");
    };
    type("0.2,0.4");
    CHECK_THAT(failure.toStdString(),
               ContainsSubstring("0.2s,0.4s") || ContainsSubstring("200ms,400ms"));
    CHECK_FALSE(app.session().selection().range);
    type("200ms,400ms");
    CHECK(app.session().selection().range ==
          TimeRange{kShopStart + 200'000'000, kShopStart + 400'000'001});
}

TEST_CASE("The inspector shows what was pointed at last", "[shell]") {
    WindowFixture app(shopTrace());
    const auto& inspector = app.find<DetailsView>("Inspector");
    app.session().setRange(parseTimeBounds("5.1,5.2").in(app.session().trace()));
    app.settle();
    CHECK(shownDetail(inspector, "To") == "5.200000000 s");
    app.session().setCurrentSample(4);
    app.session().inspect({{"Wait", {{"Length", "3 ms"}}}});
    app.settle();
    CHECK(shownDetail(inspector, "Length") == "3 ms");
    app.session().setCurrentSample(4);
    app.settle();
    CHECK(shownDetail(inspector, "comm") == "baker");
}

TEST_CASE("The event chooser changes the selection", "[shell]") {
    WindowFixture app(shopTrace());
    QTest::keyClick(&app.find<QComboBox>("Event"), Qt::Key_Down);
    app.settle();
    CHECK(selectedText(app) == "Selected: 10 samples");
    QTest::keyClick(&app.find<QComboBox>("Event"), Qt::Key_Down);
    QTest::keyClick(&app.find<QComboBox>("Weight"), Qt::Key_Down);
    app.settle();
    CHECK(selectedText(app) == "Selected: 1,010 samples");
    CHECK(app.session().selection().weight == "samples");
}

TEST_CASE("A filter's error is shown in place, and changes nothing", "[shell]") {
    WindowFixture app(shopTrace());
    typeFilter(app, "cpuu == 1");
    typeKey(app, Qt::Key_Return);
    CHECK_THAT(bannerText(app, "filterError"), ContainsSubstring("cpuu"));
    CHECK(app.find<FilterEdit>().text() == "cpuu == 1");
    CHECK(app.session().selection().filter.empty());
    typeKey(app, Qt::Key_Escape);
    CHECK(bannerText(app, "filterError").empty());
}

TEST_CASE("A filter can be put together from suggestions", "[shell]") {
    WindowFixture app(shopTrace());
    typeFilter(app, "com");
    typeKey(app, Qt::Key_Tab);
    typeKey(app, Qt::Key_Tab);
    typeKey(app, Qt::Key_Down);
    typeKey(app, Qt::Key_Down);
    typeKey(app, Qt::Key_Return);
    CHECK(app.find<FilterEdit>().text().toStdString() == "comm == \"baker\"");
    typeKey(app, Qt::Key_Return);
    CHECK(selectedText(app) == "Selected: 250 samples");
}

TEST_CASE("A file that cannot be opened leaves the start page and the cause", "[shell]") {
    WindowFixture app(shopTrace());
    app.session().open({.path = app.folder() / "absent.data"});
    app.settle();
    CHECK_THAT(bannerText(app, "failure"), ContainsSubstring("absent.data"));
    CHECK_NOTHROW(app.find<StartPage>());

    QMimeData dragged;
    dragged.setUrls({QUrl::fromLocalFile(QString::fromStdString(app.folder() / "perf.data"))});
    QDragEnterEvent enter({9, 9}, Qt::CopyAction | Qt::MoveAction, &dragged, {}, {});
    QDropEvent drop({9, 9}, Qt::CopyAction | Qt::MoveAction, &dragged, {}, {});
    QCoreApplication::sendEvent(&app.window(), &enter);
    QCoreApplication::sendEvent(&app.window(), &drop);
    app.settle();
    CHECK(drop.dropAction() == Qt::CopyAction);
    CHECK(selectedText(app) == "Selected: 1,000 samples");
    CHECK(bannerText(app, "failure").empty());
}

TEST_CASE("A damaged trace gets a banner", "[shell]") {
    const TemporaryFolder folder;
    const std::string whole = shopTrace().bytes();
    WindowFixture app(folder.write("cut.data", whole.substr(0, whole.size() / 2)));
    CHECK_THAT(
        bannerText(app, "damage"),
        ContainsSubstring(std::to_string(app.session().trace().samples.size()) + " samples"));
    QTest::mouseClick(app.find<Banner>("damage").findChild<QPushButton*>(), Qt::LeftButton);
    CHECK(app.find<TabArea>().currentName() == "info");
}

TEST_CASE("A replaced file is offered for reloading, with the selection kept", "[shell]") {
    WindowFixture app(shopTrace());
    app.showTab("samples");
    app.session().setFilter("cpu == 1");
    FileWatch& watch = *app.window().findChild<FileWatch*>();
    watch.check();
    CHECK(bannerText(app, "fileChange").empty());

    shopTrace(40).save(app.folder() / "new.data");
    rename(app.folder() / "new.data", app.folder() / "perf.data");
    watch.check();
    CHECK_THAT(bannerText(app, "fileChange"), ContainsSubstring("replaced"));
    QTest::mouseClick(app.find<Banner>("fileChange").findChild<QPushButton*>(), Qt::LeftButton);
    app.settle();
    CHECK(selectedText(app) == "Selected: 20 samples");
    CHECK(app.find<TabArea>().currentName() == "samples");
    CHECK(bannerText(app, "fileChange").empty());

    remove(app.folder() / "perf.data");
    watch.check();
    CHECK_THAT(bannerText(app, "fileChange"), ContainsSubstring("deleted"));
}

TEST_CASE("Recent files and hidden panes are remembered", "[shell]") {
    const TemporaryFolder folder;
    shopTrace().save(folder / "shop.data");
    attachSettings(QString::fromStdString(folder / "settings.ini"));
    WindowFixture(folder / "shop.data").trigger("Inspector");

    WindowFixture app;
    const auto cards =
        app.find<StartPage>().findChildren<QAbstractButton*>(QRegularExpression("^shop"));
    REQUIRE(cards.size() == 1);
    QTest::keyClick(cards.front(), Qt::Key_Return);
    app.settle();
    CHECK(selectedText(app) == "Selected: 1,000 samples");
    CHECK_THROWS(app.find<DetailsView>("Inspector"));
    attachSettings({});
}

TEST_CASE("Every demo opens on its tab, and every tab fits a small screen", "[shell]") {
    const std::vector<Demo> demos = demosIn(sourcePath("resources/demos"));
    REQUIRE_FALSE(demos.empty());
    WindowFixture app;
    for (const Demo& demo : demos) {
        INFO(demo.trace);
        static_cast<MainWindow&>(app.window()).openDemo(demo);
        app.settle();
        auto& tabs = app.find<TabArea>();
        CHECK(tabs.currentName() == demo.view);
        CHECK_FALSE(app.session().trace().notices.hasDamage());
        for (int tab = 0; tab < tabs.count(); ++tab) {
            tabs.setCurrentIndex(tab);
            app.settle();
            INFO(tabs.currentName());
            CHECK(tabs.currentWidget()->minimumSizeHint().width() <= tabs.width());
            CHECK(app.window().size() == QSize(1366, 768));
        }
    }
}

TEST_CASE("No two menu entries share a key, and the sheet lists them", "[shell]") {
    WindowFixture app;
    app.trigger("Keyboard and Mouse");
    const auto& sheet = app.find<DetailsView>("Shortcuts");
    CHECK(shownDetail(sheet, "F5") == "Reload");
    std::set<std::string> keys;
    for (const DetailRow& row : sheet.sections().front().rows) {
        INFO(row.name);
        CHECK(keys.insert(row.name).second);
    }
}

} // namespace perfscope::test
