#include "tests/support/catch.h"
#include "tests/support/named_stacks.h"

namespace perfscope::test {

TEST_CASE("report --baseline ranks functions by change, with those that vanished", "[calls]") {
    NamedStacks before;
    before.add("m;old", 10).add("m;same", 50).add("m;slow", 40);
    NamedStacks now;
    now.add("m;slow", 150).add("m;same", 50);
    const std::vector<std::string> command{"report", now.save(), "--baseline", before.save()};

    const ProgramResult shares = runPerfscope(command);
    CHECK(shares.status == 0);
    CHECK(shares.out ==
          "event\tsym\tsamples\tperiod\tbaseline_samples\tbaseline_period\tshare\tbaseline_"
          "share\tchange\n"
          "cpu-clock\tslow\t1\t150\t1\t40\t75.0000\t40.0000\t35.0000\n"
          "cpu-clock\tsame\t1\t50\t1\t50\t25.0000\t50.0000\t-25.0000\n"
          "cpu-clock\told\t0\t0\t1\t10\t0.0000\t10.0000\t-10.0000\n");

    std::vector<std::string> absolute = command;
    absolute.insert(absolute.end(), {"--compare", "absolute", "--limit", "2"});
    const auto rows = splitTable(runPerfscope(absolute).out);
    REQUIRE(rows.size() == 3);
    CHECK(rows[1].back() == "110");
    CHECK(rows[2][1] == "old");
}

TEST_CASE("report --baseline-time compares two stretches of one trace", "[calls]") {
    NamedStacks trace;
    trace.add("a", 10).add("a", 30, {.time = 2 * NamedStacks::kStart});
    const auto rows = splitTable(runPerfscope({"report", trace.save(), "--time", "1.5,",
                                               "--baseline-time", ",1.5", "--compare", "absolute"})
                                     .out);
    REQUIRE(rows.size() == 2);
    CHECK(rows[1].back() == "20");
}

TEST_CASE("report --baseline says why it cannot compare", "[calls]") {
    NamedStacks trace;
    const std::string path = trace.add("a").save();
    TraceWriter other;
    other.addEvent({.name = "page-faults", .config = 2});
    other.sample({.callchain = {0x10}});
    const TemporaryFolder folder;
    other.save(folder / "other.data");

    const ProgramResult unlike =
        runPerfscope({"report", path, "--baseline", folder / "other.data"});
    CHECK(unlike.status == 1);
    CHECK(unlike.out.empty());
    CHECK_THAT(unlike.err, ContainsSubstring("no sampled event in common"));
    CHECK(runPerfscope({"report", path, "--baseline", folder / "absent.data"}).status == 1);
    CHECK(runPerfscope({"report", path, "--compare", "shares"}).status == 2);
}

} // namespace perfscope::test
