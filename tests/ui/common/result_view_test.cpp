#include "ui/views/common/result_view.h"

#include "tests/support/catch.h"
#include "ui/models/qt_text.h"
#include "ui/views/common/table_tools.h"
#include "ui/views/common/theme.h"
#include "ui/views/window/appearance.h"

#include <QHeaderView>
#include <QTest>
#include <QTextDocument>

namespace perfscope::test {

TEST_CASE("A result table sorts by value, and reports its own row numbers", "[shell]") {
    Session session;
    ResultView view(session, "Waits");
    using Row = std::pair<std::string, FieldValue>;
    TableOf<Row> table({{"=cmd()", 900}, {"absent", {}}, {"a,b", 12'000'000}});
    table.add({"Name"}, &Row::first);
    table.add({"Wait", Unit::Nanoseconds}, &Row::second);
    view.setTable(table);
    view.show();
    const QHeaderView& header = *view.horizontalHeader();
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {}, {header.sectionPosition(1) + 12, 5});
    CHECK(view.model()->index(0, 1).data().toString() == "12.0 ms");
    CHECK(tableAsCsv(view) == "Name,Wait (ns)\n\"a,b\",12000000\n'=cmd(),900\nabsent,\n");

    std::vector<std::size_t> chosen;
    QObject::connect(&view, &ResultView::rowChosen,
                     [&](std::size_t row) { chosen.push_back(row); });
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, {10, 5});
    QTest::keyClick(&view, Qt::Key_Down);
    CHECK(chosen == std::vector<std::size_t>{2, 0});
}

TEST_CASE("Markup in a name stays text", "[shell]") {
    QTextDocument tip;
    tip.setHtml(plainToolTip("<img src=x> vector<int>\n&amp;"));
    CHECK(tip.toPlainText() == "<img src=x> vector<int>\n&amp;");
    CHECK(toQString("a\x1b\xff") == QString::fromUtf8("a\uFFFD\uFFFD"));
}

TEST_CASE("The theme follows the colour scheme", "[shell]") {
    applyColorScheme("dark");
    CHECK(theme().isDark);
    CHECK(theme().sequential(1).lightness() > theme().sequential(0).lightness());
    applyColorScheme({});
    CHECK_FALSE(theme().isDark);
    CHECK(theme().sequential(1).lightness() < theme().sequential(0).lightness());
}

} // namespace perfscope::test
