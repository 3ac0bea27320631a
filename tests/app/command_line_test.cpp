#include "tests/support/catch.h"
#include "tests/support/environment.h"
#include "tests/support/trace_writer.h"

namespace perfscope::test {
namespace {

struct SmallTraceFile {
    SmallTraceFile() {
        TraceWriter writer;
        writer.addEvent();
        writer.addEvent(
            {.name = "loads", .config = 2, .sampleType = usualSampleType({SampleBit::Weight})});
        writer.comm({}, "=a\t\"b\"\x1b");
        writer.comm({100, 101}, "calm");
        writer.sample({.at = {.time = 3'000'000'000}, .ip = 0x10, .period = 1000});
        writer.sample({.at = {100, 101, 1'000'000'000}, .ip = 0x20, .period = 4000});
        writer.sample({.at = {100, 101, 2'000'000'000, 1, 1}, .ip = 0x30, .weight = 9});
        writer.save(path);
    }

    ProgramResult run(const std::string& command, std::vector<std::string> options) const {
        options.insert(options.begin(), {command, path});
        return runPerfscope(options);
    }

    TemporaryFolder folder;
    std::filesystem::path path = folder / "perf.data";
};

TEST_CASE("samples prints each format with text kept as text", "[cli]") {
    const SmallTraceFile trace;
    const auto printed = [&](const char* format) {
        return trace
            .run("samples", {"--fields", "comm,ip,weight", "--time", "2,3", "--format", format})
            .out;
    };
    CHECK(printed("tsv") == "comm\tip\tweight\ncalm\t0x30\t9\n=a\\t\"b\"\\x1b\t0x10\t\n");
    CHECK(printed("csv") == "comm,ip,weight\ncalm,0x30,9\n\"'=a\t\"\"b\"\"\\x1b\",0x10,\n");
    CHECK(printed("json") == R"([
{"comm":"calm","ip":"0x30","weight":9},
{"comm":"=a\u0009\"b\"\u001b","ip":"0x10","weight":null}
]
)");
    CHECK(printed("table") ==
          "comm           ip  weight\ncalm         0x30       9\n=a\\t\"b\"\\x1b  0x10\n");
    CHECK(trace.run("samples", {"--filter", "cpu == 9", "--format", "json"}).out == "[\n]\n");
}

TEST_CASE("report groups by event first, with the largest period first", "[cli]") {
    const SmallTraceFile trace;
    CHECK(trace.run("report", {"--by", "tid", "--sum", "weight"}).out ==
          "event\ttid\tsamples\tperiod\tweight\n"
          "cpu-clock\t101\t1\t4000\t\ncpu-clock\t100\t1\t1000\t\nloads\t101\t1\t1\t9\n");
    CHECK(trace.run("export", {"--to", "folded", "--weight", "weight", "-o", "-"})
              .out.ends_with(" 9\n"));
    CHECK(trace.run("report", {"--by", "ip", "--limit", "1", "--event", "cpu-clock"}).out ==
          "event\tip\tsamples\tperiod\ncpu-clock\t0x20\t1\t4000\n");
}

TEST_CASE("info lists events, ids and fields", "[cli]") {
    const ProgramResult result = SmallTraceFile().run("info", {});
    CHECK(result.status == 0);
    for (const char* row : {"Events\tloads\t1 sample", "Sample ids\tloads\t1000001",
                            "Fields\tweight", "Host\tcpuid\tunknown"}) {
        CHECK_THAT(result.out, ContainsSubstring(row));
    }
}

TEST_CASE("A trace is read from standard input", "[cli]") {
    const SmallTraceFile trace;
    const std::string expected = trace.run("samples", {}).out;
    CHECK(runPerfscope({"samples", "-"}, trace.path).out == expected);
    CHECK(runProgram({"sh", "-c", "cat | \"$PERFSCOPE_PROGRAM\" samples -"}, trace.path).out ==
          expected);
}

TEST_CASE("The exit status tells failure, wrong usage and damage apart", "[cli]") {
    const SmallTraceFile trace;
    const auto expect = [](const ProgramResult& result, int status, const std::string& message) {
        CHECK(result.status == status);
        CHECK_THAT(result.err, ContainsSubstring(message));
    };
    expect(runPerfscope({"info", trace.folder / "absent"}), 1, "No such file");
    expect(trace.run("samples", {"--fields", "tim"}), 2, "Did you mean \"time\"");
    expect(trace.run("samples", {"--fields", "trace.none"}), 0, "trace.none");
    expect(trace.run("samples", {"--filter", "cpu >"}), 2, "column 6");
    expect(trace.run("samples", {"--event", "none"}), 2, "It has cpu-clock, loads");
    expect(trace.run("samples", {"--by", "sym"}), 2, "--by");
    expect(trace.run("report", {"--sum", "comm"}), 2, "cannot be summed");
    expect(runProgram({"sh", "-c", "\"$PERFSCOPE_PROGRAM\" samples - >/dev/full"}, trace.path), 1,
           "No space");
    expect(runProgram({"sh", "-c", "cat | TMPDIR=/nonexistent \"$PERFSCOPE_PROGRAM\" info -"},
                      trace.path),
           1, "TMPDIR");

    std::filesystem::resize_file(trace.path, std::filesystem::file_size(trace.path) - 1);
    const ProgramResult cut = trace.run("samples", {"--fields", "ip"});
    expect(cut, 3, "cut short");
    CHECK(cut.out == "ip\n0x20\n0x30\n0x10\n");
}

} // namespace
} // namespace perfscope::test
