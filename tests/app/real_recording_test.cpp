#include "tests/support/catch.h"
#include "tests/support/environment.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>

namespace perfscope::test {
namespace {

/// With an argument, it ends by killing the perf that started it.
constexpr const char* kBusyProgram = R"(
#include <signal.h>
#include <time.h>
#include <unistd.h>
volatile long sink;
__attribute__((noinline)) void light(void) { for (long n = 0; n < 100000; ++n) sink += n; }
__attribute__((noinline)) void heavy(void) { for (long n = 0; n < 300000; ++n) sink += n; }
int main(int argc, char** argv) {
    while (clock() < CLOCKS_PER_SEC / 2) { light(); heavy(); }
    if (argc > 1) kill(getppid(), SIGKILL);
})";

std::filesystem::path recordBusyProgram(const TemporaryFolder& folder, bool killsPerf) {
    REQUIRE(runProgram({"gcc", "-O0", "-o", folder / "busy", folder.write("busy.c", kBusyProgram)})
                .status == 0);
    std::vector<std::string> command{"perf",         "record", "-N", "-g", "-e",
                                     "cpu-clock:u",  "-m",     "8",  "-o", folder / "perf.data",
                                     folder / "busy"};
    if (killsPerf) {
        command.emplace_back("kill");
    }
    runProgram(command);
    return folder / "perf.data";
}

using TotalsBySymbol = std::map<std::string, std::pair<std::string, std::string>>;

TEST_CASE("report agrees with perf report for each symbol", "[recording]") {
    if (!canRecord()) {
        return;
    }
    const TemporaryFolder folder;
    const std::filesystem::path trace = recordBusyProgram(folder, false);
    TotalsBySymbol theirs;
    for (std::vector<std::string> row : splitTable(
             runProgram({"perf", "report", "-i", trace, "--stdio", "-q", "--no-children", "-g",
                         "none", "--dsos", "busy", "-F", "sample,period,sym", "-t", "|"})
                 .out,
             '|')) {
        std::ranges::for_each(row, [](std::string& cell) { absl::StripAsciiWhitespace(&cell); });
        if (row.size() == 3) {
            theirs[row[2].substr(row[2].find(' ') + 1)] = {row[0], row[1]};
        }
    }
    TotalsBySymbol ours;
    for (const auto& row :
         splitTable(runPerfscope({"report", trace, "--filter", "dso ~ \"*/busy\""}).out)) {
        ours[row[1]] = {row[2], row[3]};
    }
    for (const char* symbol : {"heavy", "light"}) {
        REQUIRE(theirs.contains(symbol));
        CHECK(ours[symbol] == theirs[symbol]);
    }
}

TEST_CASE("A recording that was ended with SIGKILL opens with its names", "[recording]") {
    if (!canRecord()) {
        return;
    }
    const TemporaryFolder folder;
    const ProgramResult result = runPerfscope({"report", recordBusyProgram(folder, true)});
    CHECK(result.status == 3);
    CHECK_THAT(result.err, ContainsSubstring("never finished"));
    CHECK_THAT(result.out, ContainsSubstring("cpu-clock:u\theavy\t"));
}

TEST_CASE("An unfinished DWARF recording is still unwound", "[recording]") {
    const auto finished = referenceTrace("recorded/dwarf.data");
    if (!finished) {
        return;
    }
    constexpr std::size_t kDataSizeOffset = 48;
    const TemporaryFolder folder;
    const auto stacksOf = [&](const std::filesystem::path& trace) {
        return runPerfscope({"samples", trace, "--fields", "stack", "--filter",
                             "dso ~ \"*/orders\"", "--symfs", *referenceTrace("symfs")})
            .out;
    };
    const std::string stacks = stacksOf(
        folder.write("perf.data", readFile(*finished).replace(kDataSizeOffset, 8, 8, '\0')));
    CHECK_THAT(stacks, ContainsSubstring("start_thread;clerk;"));
    CHECK(stacks == stacksOf(*finished));
}

} // namespace
} // namespace perfscope::test
