#include "core/base/descriptor.h"
#include "tests/support/catch.h"
#include "tests/support/mock_debuginfod.h"
#include "tests/support/subjects.h"

#include <fmt/format.h>

namespace perfscope::test {
namespace {

TEST_CASE("debuginfod is asked only when the user has named a server", "[symbols]") {
    const TemporaryFolder folder;
    const auto binary = compileSubject("spin.c", folder / "spin");
    const std::string id = buildIdOfFile(binary);
    traceOfAddresses("/absent/program", id, {symbolAddress(binary, "work")})
        .save(folder / "perf.data");
    const auto load = [&](NameDepth depth, Progress& progress, bool defers = false) {
        return loadTrace(folder / "perf.data", {{.defersDownloads = defers}}, progress)
            .named(depth, progress);
    };
    Progress progress;
    std::string served = readFile(binary);

    SECTION("and gives names, after the first naming where that must not wait") {
        const MockDebuginfod server([&](std::string_view request) {
            return request.starts_with("GET /buildid/" + id) ? httpResponse(served, served.size())
                                                             : "";
        });
        CHECK(hasNotice(load(NameDepth::Lines, progress), "No function names"));
        server.announce();
        CHECK(hasNotice(load(NameDepth::Symbols, progress, true), "No function names"));
        CHECK(server.requests() == 0);
        CHECK(columnOf(load(NameDepth::Symbols, progress), "sym").at(0) == "work");
        CHECK(columnOf(load(NameDepth::Symbols, progress, true), "sym").at(0) == "work");
        CHECK(server.requests() == 1);
    }
    SECTION("and a file over DEBUGINFOD_MAXSIZE costs only its own names") {
        const std::string largeId(40, 'c');
        TraceWriter trace =
            traceOfAddresses("/absent/program", id, {symbolAddress(binary, "work")});
        trace.map({.time = 1},
                  {.start = 0x1000, .size = 0x1000, .path = "/absent/large", .buildId = largeId});
        trace.sample({.at = {.time = 7}, .callchain = {0x1010, 0x1020}});
        const MockDebuginfod server([&](std::string_view request) {
            return request.starts_with("GET /buildid/" + id) ? httpResponse(served, served.size())
                                                             : httpResponse("x", 1 << 30);
        });
        server.announce();
        setenv("DEBUGINFOD_MAXSIZE", "1000000", 1);
        const Profile profile = trace.load();
        unsetenv("DEBUGINFOD_MAXSIZE");
        CHECK(columnOf(profile, "sym") == std::vector<std::string>{"work", "[large]"});
        CHECK(hasNotice(
            profile, "Did not download the debug file of large, which exceeds DEBUGINFOD_MAXSIZE"));
    }
    SECTION("and a subcommand makes its stacks again from what came") {
        TraceWriter trace = traceOfAddresses("/absent/program", id, {});
        trace.sample({.at = {.time = 7},
                      .callchain = {kSubjectBase + symbolAddress(binary, "work"),
                                    kSubjectBase + symbolAddress(binary, "main") + 1}});
        trace.save(folder / "chain.data");
        const MockDebuginfod server(
            [&](std::string_view) { return httpResponse(served, served.size()); });
        server.announce();
        CHECK(runPerfscope({"samples", folder / "chain.data", "--fields", "stack"}).out ==
              "stack\n[cut short];work\n");
    }
    SECTION("and is not believed about another build") {
        served = readFile(compileSubject("spin.c", folder / "other", {"-DWORK=other"}));
        const MockDebuginfod server(
            [&](std::string_view) { return httpResponse(served, served.size()); });
        server.announce();
        CHECK(hasNotice(load(NameDepth::Lines, progress), "No function names"));
        CHECK(server.requests() > 0);
    }
    SECTION("and a download that stalls can be cancelled") {
        std::string stage;
        const MockDebuginfod server([&](std::string_view) {
            stage = progress.state().stage;
            progress.cancel();
            return httpResponse("part", served.size());
        });
        server.announce();
        CHECK_THROWS_AS(load(NameDepth::Lines, progress), Cancelled);
        CHECK(stage == "Downloading the debug file of program");
    }
}

} // namespace
} // namespace perfscope::test
