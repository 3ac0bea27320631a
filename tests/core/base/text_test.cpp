#include "core/base/text.h"

#include "core/base/errors.h"
#include "core/base/output_file.h"
#include "core/base/units.h"
#include "tests/support/catch.h"
#include "tests/support/environment.h"

namespace perfscope::test {
namespace {

std::string asJson(std::string_view text) {
    std::string out;
    appendJsonString(out, text);
    return out;
}

std::string asCsv(std::string_view text) {
    std::string out;
    appendCsvText(out, text);
    return out;
}

TEST_CASE("Escaped text cannot steer a terminal or break a row", "[base]") {
    CHECK(escaped("a\tb\nc\\d\r") == "a\\tb\\nc\\\\d\\r");
    CHECK(escaped("\x1b[31mred") == "\\x1b[31mred");
    CHECK(escaped("\xc2\x9b") == "\\xc2\\x9b");
    CHECK(escaped("µs → 日本 \"q\"") == "µs → 日本 \"q\"");
}

TEST_CASE("Invalid UTF-8 is escaped byte by byte", "[base]") {
    CHECK(escaped("cut \xe6\x97") == "cut \\xe6\\x97");
    CHECK(escaped("\xc0\x80") == "\\xc0\\x80");
    CHECK(escaped("\xed\xa0\x80") == "\\xed\\xa0\\x80");
    CHECK(escaped("\xf4\x90\x80\x80") == "\\xf4\\x90\\x80\\x80");
}

TEST_CASE("JSON strings are quoted and valid", "[base]") {
    CHECK(asJson("say \"hi\"\\") == R"("say \"hi\"\\")");
    CHECK(asJson("a\n\xff") == R"("a\u000a\ufffd")");
}

TEST_CASE("CSV cells are quoted and never formulas", "[base]") {
    CHECK(asCsv("plain") == "plain");
    CHECK(asCsv("a,\"b\"") == "\"a,\"\"b\"\"\"");
    CHECK(asCsv("=1+1") == "'=1+1");
    CHECK(asCsv(" @SUM(1,2)") == "\"' @SUM(1,2)\"");
}

TEST_CASE("Quantities carry units and digit groups", "[base]") {
    CHECK(formatCount(2'123'662, "sample") == "2,123,662 samples");
    CHECK(formatDuration(12'400'000) == "12.4 ms");
    CHECK(formatTimestamp(14'880'000'000'530) == "14880.000000530");
}

TEST_CASE("An output file appears whole or not at all", "[base]") {
    const TemporaryFolder folder;
    const std::filesystem::path target = folder.write("out.txt", "old");
    OutputFile(target, {}).write("abandoned");
    CHECK(readFile(target) == "old");

    OutputFile file(target, {});
    file.write("new");
    CHECK(readFile(target) == "old");
    file.commit();
    CHECK(readFile(target) == "new");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("An output file never replaces a trace", "[base]") {
    const TemporaryFolder folder;
    const std::filesystem::path packed = folder.write("perf.data.gz", "\x1f\x8b");
    std::filesystem::create_symlink(packed, folder / "link");
    CHECK_THROWS_AS(OutputFile(folder / "link", packed), Error);
    CHECK_THROWS_AS(OutputFile(folder.write("data", "PERFILE2 and so on"), packed), Error);
    CHECK_THROWS_AS(OutputFile(folder.write("data.0", "records"), folder.path()), Error);
    CHECK_THROWS_WITH(OutputFile(folder / "missing/out", {}), ContainsSubstring("No such file"));
}

} // namespace
} // namespace perfscope::test
