// Spans on the command line. The tests that record return early where perf may not.
#include "tests/support/catch.h"
#include "tests/support/pair_writer.h"
#include "tests/support/subjects.h"

#include <absl/cleanup/cleanup.h>
#include <unistd.h>

#include <regex>

namespace perfscope::test {
namespace {

bool recordsInto(const std::filesystem::path& trace, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"perf", "record", "-N", "-o", trace});
    if (!canRecord() || runProgram(arguments).status != 0) {
        WARN("perf cannot make this recording here");
        return false;
    }
    return true;
}

/// The six slowest requests are two of each cause, and each names its guilty function.
void checkThreeCauses(std::vector<std::string> traceAndOptions) {
    const auto report = [&](const std::vector<std::string>& more) {
        std::vector<std::string> arguments{"report"};
        arguments.append_range(traceAndOptions);
        arguments.append_range(more);
        return runPerfscope(arguments).out;
    };
    const auto slowest =
        splitTable(report({"--show", "slowest-spans", "--limit", "6", "-F", "Mostly"}));
    for (const char* cause : {"Running in compress_report", "Blocked in ask_backend",
                              "Blocked in lock_catalogue.*indexer.*rebuild_catalogue"}) {
        CAPTURE(cause, slowest);
        CHECK(std::ranges::count_if(slowest, [&](const std::vector<std::string>& row) {
                  return std::regex_search(row.front(), std::regex(cause));
              }) == 2);
    }
    CHECK_THAT(report({"--show", "why", "--within", "kind == call && duration > 10ms"}),
               ContainsSubstring("compress_report") && ContainsSubstring("ask_backend") &&
                   ContainsSubstring("rebuild_catalogue"));
}

} // namespace

TEST_CASE("The demo's slow requests are explained", "[spans]") {
    const std::filesystem::path demo = sourcePath("resources/demos/requests");
    checkThreeCauses(
        {demo / "perf.data", "--symfs", demo / "symfs", "--kallsyms", demo / "kallsyms"});
}

TEST_CASE("Slow spans are compared with typical ones, for each span", "[spans]") {
    const TemporaryFolder folder;
    serverWithSlowRequests().save(folder / "perf.data");
    const auto rows = splitTable(
        runPerfscope({"report", folder / "perf.data", "--event", "cpu-clock", "--by", "ip", "-F",
                      "ip,change", "--within", "name == serve && duration > 1ms",
                      "--baseline-within", "name == serve && duration < 1ms"})
            .out);
    REQUIRE(rows.size() == 3);
    CHECK(rows[1][0] == "0x2000");
    CHECK(std::stod(rows[1][1]) == Approx(4e6 / 3).margin(1));
    CHECK(std::stod(rows[2][1]) == 0);
}

TEST_CASE("A probed function has a span for each call", "[spans][recording]") {
    const TemporaryFolder folder;
    const std::string program = folder / "requests";
    mustRun({"gcc", "-pthread", "-o", program,
             sourcePath("resources/demos/requests/symfs/opt/requests/requests.c")});
    const std::string group = "perfscope_test_" + std::to_string(getpid());
    const absl::Cleanup removal = [&] { runProgram({"perf", "probe", "-q", "-d", group + ":*"}); };
    runProgram({"perf", "--buildid-dir", folder.path(), "probe", "-x", program, "-a",
                group + ":serve=handle_request", "-a", group + ":serve=handle_request%return"});
    if (recordsInto(folder / "perf.data", {"-e", group + ":*", program})) {
        const auto rows = splitTable(runPerfscope({"report", folder / "perf.data", "--show",
                                                   "spans-by-name", "-F", "Name,Count,Max"})
                                         .out);
        CHECK(rows.at(1).at(0) == "serve");
        CHECK(rows.at(1).at(1) == "300");
        CHECK(std::stod(rows.at(1).at(2)) >= 25e6);
    }
}

TEST_CASE("System calls and payloads agree with perf", "[spans][recording]") {
    const TemporaryFolder folder;
    const std::string trace = folder / "perf.data";
    if (!recordsInto(trace,
                     {"-e", "raw_syscalls:sys_enter,raw_syscalls:sys_exit,sched:sched_switch", "sh",
                      "-c", "ls /no/such /usr; sleep 0.01; true"})) {
        return;
    }
    const ProgramResult traced = runProgram({"perf", "trace", "-i", trace, "-s"});
    const std::string theirs = traced.out + traced.err;
    const std::regex row(R"(\n +openat +(\d+) +(\d+))");
    std::pair<int, int> callsAndErrors;
    for (std::sregex_iterator match(theirs.begin(), theirs.end(), row);
         match != std::sregex_iterator(); ++match) {
        callsAndErrors.first += std::stoi((*match)[1]);
        callsAndErrors.second += std::stoi((*match)[2]);
    }
    const auto ours = splitTable(runPerfscope({"report", trace, "--show", "spans-by-name",
                                               "--filter", "name == openat", "-F", "Count,Errors"})
                                     .out);
    CHECK(std::pair(std::stoi(ours.at(1).at(0)), std::stoi(ours.at(1).at(1))) == callsAndErrors);

    std::string printed = runProgram({"perf", "script", "-i", trace, "-F", "trace"}).out;
    CHECK(runPerfscope({"samples", trace, "-F", "trace"}).out == "trace\n" + printed);
}

TEST_CASE("Switches that lead a group give waits", "[waits][recording]") {
    const TemporaryFolder folder;
    if (recordsInto(folder / "perf.data", {"--switch-events", "-e",
                                           "{sched:sched_switch,cpu-clock}:S", "sleep", "0.05"})) {
        const auto rows =
            splitTable(runPerfscope({"samples", folder / "perf.data", "-F", "offcpu_ns", "--order",
                                     "offcpu_ns", "--limit", "1"})
                           .out);
        CHECK(std::stod(rows.at(1).at(0)) >= 49e6);
    }
}

} // namespace perfscope::test
