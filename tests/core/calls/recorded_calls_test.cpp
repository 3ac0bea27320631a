// Real recordings of a small program, compared with what perf makes of them.
#include "core/query/calls/comparison.h"
#include "core/query/calls/function_tables.h"
#include "core/query/report.h"
#include "tests/core/calls/call_fixtures.h"
#include "tests/support/results.h"
#include "tests/support/subjects.h"

#include <absl/strings/ascii.h>

namespace perfscope::test {
namespace {

constexpr std::string_view kCallsSubject = R"(
volatile unsigned long sink;
#define SPIN(rounds) for (unsigned long i = 0; i < (rounds) * 4000UL; ++i) sink += i
void parse(void) { SPIN(200 * SLOWDOWN); }
void draw(void) { SPIN(150); }
void pack(void) { SPIN(120); }
void descend(int depth) { SPIN(20); if (depth > 0) descend(depth - 1); else draw(); }
void serve(void) { parse(); descend(4); pack(); }
int main(void) { for (int round = 0; round < 40; ++round) serve(); return 0; }
)";
const Frames kSubjectFunctions{"parse", "draw", "pack", "descend", "serve", "main"};

/// Absent where there is no perf or no compiler.
std::optional<std::filesystem::path> recordCallsProgram(const TemporaryFolder& folder,
                                                        const std::string& name, int slowdown) {
    const std::filesystem::path program = folder / name;
    if (!canRecord() || runProgram({"cc", "-O0", "-fno-omit-frame-pointer",
                                    "-DSLOWDOWN=" + std::to_string(slowdown), "-o", program,
                                    folder.write("subject.c", kCallsSubject)})
                                .status != 0) {
        WARN("Skipped: it needs perf and a C compiler.");
        return std::nullopt;
    }
    std::filesystem::path data = folder / (name + ".data");
    REQUIRE(runProgram({"perf", "record", "-N", "-g", "-e", "cpu-clock:u", "-F", "4000", "-o", data,
                        program})
                .status == 0);
    return data;
}

/// The cells of perf's rows, by the name that ends each.
std::map<std::string, Frames> perfRows(const std::vector<std::string>& command) {
    const ProgramResult result = runProgram(command);
    REQUIRE(result.status == 0);
    std::map<std::string, Frames> rows;
    for (Frames cells : splitTable(result.out, ',')) {
        const std::size_t name = cells.empty() ? std::string::npos : cells.back().find("[.] ");
        if (name != std::string::npos) {
            rows[std::string(absl::StripAsciiWhitespace(cells.back().substr(name + 4)))] = cells;
        }
    }
    return rows;
}

/// perf prints two decimals.
Approx percentIn(const std::string& cell) {
    return Approx(std::strtod(cell.c_str(), nullptr)).margin(0.0101);
}

} // namespace

TEST_CASE("self and total costs agree with perf report --children", "[calls][perf]") {
    const TemporaryFolder folder;
    const auto data = recordCallsProgram(folder, "subject", 1);
    if (!data) {
        return;
    }
    const auto expected = perfRows({"perf", "report", "-i", *data, "--stdio", "--children", "-g",
                                    "none", "--no-inline", "--sort", "sym", "-t", ",", "-q"});
    const auto costs = costsOf(loadProfile(*data), {.foldInlines = true});
    const CallTree tree(costs, {.shape = TreeShape::Flat});
    const auto rows = rowsOf(tree, *tree.roots());
    for (const std::string& function : kSubjectFunctions) {
        CAPTURE(function);
        CHECK(100 * costs->current().shareOf(rows.at(function).total) ==
              percentIn(expected.at(function)[0]));
        CHECK(100 * costs->current().shareOf(rows.at(function).self) ==
              percentIn(expected.at(function)[1]));
    }
}

TEST_CASE("of two builds, the function made twice as slow comes first, as in perf diff",
          "[calls][perf]") {
    const TemporaryFolder folder;
    const auto before = recordCallsProgram(folder, "first-build", 1);
    const auto after = recordCallsProgram(folder, "second-build", 2);
    if (!before || !after) {
        return;
    }
    const auto costs = comparedCosts(loadProfile(*after), loadProfile(*before));
    const ResultTable changes = changedFunctions(costs, CompareBy::Share);

    const auto expected =
        perfRows({"perf", "diff", "-c", "delta", "--sort", "symbol", "-t", ",", *before, *after});
    for (const std::string function : {"parse", "draw", "pack", "descend"}) {
        CAPTURE(function);
        const std::size_t row = positionWith(changes, "Function", function);
        const double was = numberIn(changes, row, "Baseline");
        CHECK(100 * was == percentIn(expected.at(function)[0]));
        CHECK(100 * (numberIn(changes, row, "Now") - was) == percentIn(expected.at(function)[1]));
    }
}

TEST_CASE("overloads are two functions, told apart, in a report and in a tree", "[calls]") {
    if (!canRecord()) {
        return;
    }
    const TemporaryFolder folder;
    const auto source = folder.write("overloads.cpp", R"(
volatile long sink;
void work(int) { for (long i = 0; i < 60000000; ++i) sink = i; }
void work(double) { for (long i = 0; i < 30000000; ++i) sink = -i; }
int main() { work(1); work(1.0); })");
    REQUIRE(runProgram({"c++", "-O0", "-o", folder / "overloads", source}).status == 0);
    recordSubject(folder / "perf.data", {}, {folder / "overloads"});
    const Scope scope{loadProfile(folder / "perf.data"), {.filter = "sym == work"}};
    const ResultTable report = makeReport(scope, {});
    const CallTree tree(std::make_shared<CallCosts>(callCostsOf(scope)),
                        {.shape = TreeShape::Flat});
    const auto rows = rowsOf(tree, *tree.roots());
    REQUIRE(report.size() == 2);
    for (const std::string name : {"work(int)", "work(double)"}) {
        const std::size_t row = positionWith(report, "sym", name);
        CHECK(valueIn(report, row, "period") == rows.at(name).self);
        CHECK(scope.narrowed(report.linkAt(row).filter).samples({}).size() ==
              valueIn(report, row, "samples"));
    }
}

} // namespace perfscope::test
