#include "tests/support/subjects.h"
#include "tests/ui/support/window_fixture.h"
#include "ui/views/source/listing_view.h"

#include <QComboBox>
#include <QDialog>
#include <QFileDialog>
#include <QLabel>
#include <QPushButton>
#include <QTest>

#include <numeric>

namespace perfscope::test {
namespace {

/// A sample on each of the first bytes of `work`, and one in `main`.
TraceWriter traceOfSpin(const std::filesystem::path& binary) {
    std::vector<Address> addresses(200);
    std::ranges::iota(addresses, symbolAddress(binary, "work"));
    addresses.push_back(symbolAddress(binary, "main"));
    return traceOfAddresses(binary, buildIdOfFile(binary), addresses);
}

std::string listedText(const ListingView& view, int row) {
    return view.model()->index(row, ListingModel::kTextColumn).data().toString().toStdString();
}

void clickListedRow(ListingView& view, int row) {
    view.scrollTo(view.model()->index(row, 0));
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {},
                      view.visualRect(view.model()->index(row, 0)).center());
}

TEST_CASE("the Source tab opens on the hottest function, and links lines and instructions",
          "[source]") {
    const TemporaryFolder folder;
    WindowFixture fixture(traceOfSpin(compileSubject("spin.c", folder / "spin")));
    fixture.showTab("source");
    auto& source = fixture.find<ListingView>("Source lines");
    auto& code = fixture.find<ListingView>("Disassembly");
    CHECK(fixture.find<QComboBox>("Function").currentText().startsWith("work "));

    const int dividing = static_cast<int>(subjectLine("spin.c", "dividing line")) - 1;
    clickListedRow(source, dividing);
    const int instruction = code.currentIndex().row();
    CHECK(code.currentIndex().data(kLinkedRole).toBool());
    clickListedRow(source, 0);
    CHECK(!code.currentIndex().isValid());
    clickListedRow(code, instruction);
    CHECK_THAT(listedText(source, source.currentIndex().row()), ContainsSubstring("dividing line"));

    SECTION("H walks the lines by cost") {
        QTest::keyClick(&source, Qt::Key_H);
        CHECK(source.currentIndex().row() != dividing);
        QTest::keyClick(&source, Qt::Key_H, Qt::ShiftModifier);
        CHECK(source.currentIndex().row() == dividing);
    }
    SECTION("Enter follows a call") {
        int row = 0;
        while (row < code.model()->rowCount() &&
               !listedText(code, row).ends_with("<local_helper>")) {
            ++row;
        }
        clickListedRow(code, row);
        QTest::keyClick(&code, Qt::Key_Return);
        fixture.settle();
        CHECK(fixture.session().currentFunction().value().label == "local_helper");
    }
    SECTION("a line leads to its samples") {
        const auto self = source.model()
                              ->index(dividing, ListingModel::kSelfColumn)
                              .data(kPlainRole)
                              .toULongLong();
        fixture.trigger("Show Samples", &source);
        CHECK(self > 0);
        CHECK(fixture.session().scope().samples({}).size() == self);
    }
    SECTION("it follows the current function") {
        fixture.session().showSource({"main"});
        fixture.settle();
        CHECK_THAT(listedText(source, source.currentIndex().row()), ContainsSubstring("int main("));
    }
}

TEST_CASE("without source, the tab shows the disassembly and offers to locate the folder",
          "[source]") {
    const TemporaryFolder folder;
    const std::string moved = "-fdebug-prefix-map=" + sourcePath("tests").string() + "=/absent";
    WindowFixture fixture(traceOfSpin(compileSubject("spin.c", folder / "spin", {moved})));
    fixture.showTab("source");
    auto& source = fixture.find<ListingView>("Source lines");
    CHECK(!listedText(fixture.find<ListingView>("Disassembly"), 0).empty());
    CHECK(listedText(source, 0).empty());
    CHECK(fixture.find<QLabel>("Source note").text().endsWith("was not found."));

    QTest::mouseClick(&fixture.find<QPushButton>("Locate sources"), Qt::LeftButton);
    auto& dialog = fixture.find<QFileDialog>();
    dialog.setDirectory(QString::fromStdString(sourcePath("tests")));
    static_cast<QDialog&>(dialog).accept();
    fixture.settle();
    CHECK(listedText(source, 0).starts_with("// "));
    CHECK_THROWS(fixture.find<QPushButton>("Locate sources"));
}

} // namespace
} // namespace perfscope::test
