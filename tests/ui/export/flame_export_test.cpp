#include "tests/support/exporting.h"
#include "tests/support/named_stacks.h"
#include "tests/ui/support/window_fixture.h"
#include "ui/models/export/export_task.h"
#include "ui/models/qt_text.h"

#include <QApplication>
#include <QDialog>
#include <QFileDialog>
#include <QLineEdit>
#include <QRectF>
#include <QTimer>
#include <QXmlStreamAttributes>
#include <QXmlStreamReader>

#include <map>

namespace perfscope::test {
namespace {

struct ReadBox {
    QString title;
    QRectF rect;
    QColor fill;
    QString text;
};

/// By the first line of the title.
std::map<std::string, ReadBox> readBoxes(const Scope& source) {
    QXmlStreamReader reader(QByteArray::fromStdString(exported("svg", source)));
    std::map<std::string, ReadBox> boxes;
    while (!reader.atEnd()) {
        if (reader.readNext() != QXmlStreamReader::StartElement ||
            !reader.attributes().hasAttribute("data-caption")) {
            continue;
        }
        reader.readNextStartElement();
        ReadBox box{reader.readElementText()};
        reader.readNextStartElement();
        const QXmlStreamAttributes rect = reader.attributes();
        box.rect = {rect.value("x").toDouble(), rect.value("y").toDouble(),
                    rect.value("width").toDouble(), rect.value("height").toDouble()};
        box.fill = QColor(rect.value("fill").toString());
        reader.skipCurrentElement();
        reader.readNextStartElement();
        box.text = reader.readElementText();
        boxes[box.title.section(u'\n', 0, 0).toStdString()] = box;
    }
    REQUIRE(reader.errorString().toStdString().empty());
    return boxes;
}

} // namespace

TEST_CASE("The SVG's boxes are as wide as their cost, above their callers", "[export]") {
    NamedStacks trace;
    trace.add("main;parse", 750).add("main;write", 220).add("main;ééééééééééé", 30);
    const auto boxes = readBoxes({trace.load()});
    REQUIRE(boxes.size() == 5);
    const QRectF main = boxes.at("main").rect;
    CHECK(boxes.at("parse").rect.width() == Approx(0.75 * main.width()));
    CHECK(boxes.at("write").rect.left() == Approx(boxes.at("parse").rect.right()));
    CHECK(boxes.at("parse").rect.bottom() <= main.top());
    CHECK(boxes.at("parse").title.contains("750 ns (75.0%)"));
    CHECK(boxes.at("ééééééééééé").text == "ééé…");
}

TEST_CASE("Against a baseline, what grew is red and what shrank is blue", "[export]") {
    const Profile now = NamedStacks().add("main;grew", 9).add("main;shrank", 1).load();
    const Profile before = NamedStacks().add("main;shrank", 50).add("main;grew", 50).load();
    Scope source{now, {}, {}, {{before, {.event = EventId{0}}, "before"}}};
    auto boxes = readBoxes(source);
    CHECK(boxes.at("grew").fill.red() > boxes.at("grew").fill.blue());
    CHECK(boxes.at("shrank").fill.red() < boxes.at("shrank").fill.blue());

    source.compareBy = CompareBy::Absolute;
    boxes = readBoxes(source);
    CHECK(boxes.at("grew").fill.red() < boxes.at("grew").fill.blue());
}

TEST_CASE("Names and filters stay text in the SVG", "[export]") {
    const auto boxes = readBoxes({awkwardProfile(), {.filter = "comm != \"</text>\""}});
    CHECK(boxes.contains("[a;b\\n\"<i>&]]>\ufffd\\xff]"));
    CHECK(readBoxes({awkwardProfile(), {.filter = "cpu == 7"}}).size() == 1);
}

TEST_CASE("The window exports its selection with its transforms", "[export]") {
    NamedStacks trace;
    trace.add("main;parse;read", 5).add("main;parse", 4, {.cpu = 1}).add("main;write", 3);
    WindowFixture window(trace.save(), trace.options());
    window.session().setFilter("cpu == 0");
    window.session().addTransform({StackTransform::Action::Focus, {}, "parse"});

    QTimer::singleShot(0, [&] {
        auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
        dialog->findChild<QLineEdit*>("fileNameEdit")->setText(fromPath(window.folder() / "out"));
        static_cast<QDialog*>(dialog)->accept();
    });
    window.trigger("Folded Stacks…");
    CHECK(readFile(window.folder() / "out") == "parse;read 5\n");
}

TEST_CASE("An export from the window waits for the names, and reports a failure", "[export]") {
    NamedStacks trace;
    trace.add("main;parse", 5);
    const std::filesystem::path path = trace.save();
    WindowFixture window;
    Session& session = window.session();
    const ExportFormat& folded = exportFormatNamed("folded");
    session.open({.path = path, .options = trace.options()});
    new ExportTask(session, folded, window.folder() / "out", &window.window());
    window.settle();
    CHECK(readFile(window.folder() / "out") == "main;parse 5\n");

    QString failure;
    QObject::connect(&session, &Session::failed, [&](const QString& text) { failure = text; });
    new ExportTask(session, folded, path, &window.window());
    window.settle();
    CHECK_THAT(failure.toStdString(), ContainsSubstring("is a trace"));
}

} // namespace perfscope::test
