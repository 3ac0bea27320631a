#include "tests/support/catch.h"
#include "tests/support/named_stacks.h"

namespace perfscope::test {
namespace {

using Line = std::vector<std::string>;

struct TwoThreads {
    TwoThreads() {
        trace.writer().comm({}, "db");
        trace.writer().comm({100, 101}, "web");
        trace.add("m;parse", 60).add("m;sys_read", 10).add("m;draw", 30, {.tid = 101, .cpu = 2});
        path = trace.save();
    }

    ProgramResult run(Line line) const {
        line.insert(line.end(), {"-i", path, "--kallsyms", trace.options().symbols.kallsyms});
        return runPerfscope(line);
    }

    NamedStacks trace;
    std::string path;
};

TEST_CASE_METHOD(TwoThreads, "perf's flags mean what they mean in perf", "[cli]") {
    const auto [perfs, ours] = GENERATE(table<Line, Line>({
        {{"report", "--stdio", "--no-children"}, {"report"}},
        {{"report", "-s", "comm,dso,symbol"}, {"report", "--by", "comm,dso,sym"}},
        {{"report", "--sort=pid"}, {"report", "--by", "tid,comm"}},
        {{"report", "-e", "cpu-clock", "-C", "1-3"}, {"report", "--filter", "cpu == 2"}},
        {{"report", "--comms", "web,none"}, {"report", "--filter", "tid == 101"}},
        {{"report", "--dsos", "anon"}, {"report", "--filter", "sym != sys_read"}},
        {{"report", "--symbols", "parse,draw", "--tid", "100"},
         {"report", "--filter", "sym == parse"}},
        {{"report", "--percent-limit", "20"}, {"report", "--limit", "2"}},
        {{"script", "--pid", "100", "-F", "comm,sym"}, {"samples", "--fields", "comm,sym"}},
    }));
    CAPTURE(perfs);
    const ProgramResult result = run(perfs);
    CHECK(result.status == 0);
    CHECK(splitTable(result.out).size() > 1);
    CHECK(result.out == run(ours).out);
}

TEST_CASE_METHOD(TwoThreads, "report -F chooses the columns, and --children ranks by totals",
                 "[cli]") {
    CHECK(run({"report", "-F", "overhead,comm"}).out == "share\tcomm\n70.0000\tdb\n30.0000\tweb\n");
    CHECK(run({"report", "--children", "-F", "sym,total_period", "--limit", "2"}).out ==
          "sym\ttotal_period\nm\t100\nparse\t60\n");
}

TEST_CASE_METHOD(TwoThreads, "Another flag of perf gets a hint", "[cli]") {
    const auto [line, hint] =
        GENERATE(table<Line, std::string>({{{"report", "-g", "caller"}, "--show bottom-up"},
                                           {{"report", "--header"}, "perfscope info"},
                                           {{"report", "--max-stack=4"}, "--percent-limit"},
                                           {{"script", "-F", "+brstack"}, "inspector"}}));
    const ProgramResult result = run(line);
    CHECK(result.status == 2);
    CHECK_THAT(result.err, ContainsSubstring(hint));
}

TEST_CASE_METHOD(TwoThreads, "The caller tree is printed as indented text", "[cli]") {
    const std::string tree = run({"report", "--show", "bottom-up", "--format", "table"}).out;
    CHECK_THAT(tree, ContainsSubstring("%  parse ") && ContainsSubstring("%    m "));
    CHECK(run({"report", "--show", "top-down", "--order", "Function:asc", "-F", "Depth,Function"})
              .out == "Depth\tFunction\n0\tm\n1\tdraw\n1\tparse\n1\tsys_read\n");
    CHECK(run({"report", "--show", "callees", "--of", "m", "--skip", "draw", "-F", "Calls,Cost"})
              .out == "Calls\tCost (ns)\nparse\t60\nsys_read\t10\n");
}

TEST_CASE_METHOD(TwoThreads, "A range that misses the trace says what to type", "[cli]") {
    const ProgramResult missed = run({"samples", "--time", "0.00000002,0.00000008", "-F", "sym"});
    CHECK(missed.out == "sym\n");
    CHECK_THAT(missed.err, ContainsSubstring("1.0000000"));
    CHECK(run({"samples", "--time", "0ns,60ns", "-F", "sym"}).out == "sym\nparse\nsys_read\n");
}

} // namespace

} // namespace perfscope::test
