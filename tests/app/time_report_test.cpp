#include "tests/support/catch.h"
#include "tests/support/environment.h"
#include "tests/support/scheduler_writer.h"

namespace perfscope::test {
namespace {

ProgramResult reportOfWaits(const TraceWriter& writer, std::vector<std::string> options) {
    const TemporaryFolder folder;
    writer.save(folder / "perf.data");
    options.insert(options.begin(), {"report", folder / "perf.data"});
    return runPerfscope(options);
}

} // namespace

TEST_CASE("report sums the waits that the scheduler's samples stand for", "[waits]") {
    CHECK(reportOfWaits(chainOfThreeThreads(), {"--weight", "offcpu", "--by", "comm"}).out ==
          "event\tcomm\tsamples\tperiod\toffcpu_ns\n"
          "sched:sched_switch\treader\t2\t2\t651\n"
          "sched:sched_switch\tdisk\t2\t2\t510\n"
          "sched:sched_switch\twriter\t2\t2\t420\n"
          "sched:sched_switch\tswapper\t4\t4\t\n");
}

TEST_CASE("report gives off-CPU and wall-clock time from switch records alone", "[waits]") {
    SchedulerWriter writer;
    writer.addClock(true);
    writer.name(101, "napper");
    writer.switchIn(SchedulerWriter::on(101, 1000));
    writer.switchOut(SchedulerWriter::on(101, 1100), false);
    writer.switchIn(SchedulerWriter::on(101, 1900));
    writer.exit(SchedulerWriter::on(101, 1950));

    CHECK(reportOfWaits(writer, {"--weight", "offcpu"}).out ==
          "event\tcomm\ttid\tsamples\tperiod\toffcpu_ns\n\tnapper\t101\t\t\t800\n");
    CHECK(reportOfWaits(writer, {"--weight", "wall", "--by", "comm"}).out ==
          "event\tcomm\tsamples\tperiod\toffcpu_ns\toncpu_ns\twall_ns\n"
          "\tnapper\t\t\t800\t150\t950\n");
    CHECK(reportOfWaits(
              writer, {"--table", "spans", "--stats", "duration", "-F", "name,count,duration.max"})
              .out == "name\tcount\tduration.max\nBlocked\t1\t800\nRunning\t2\t100\n");

    const std::string weight = GENERATE("offcpu", "wall");
    const auto compared = splitTable(
        reportOfWaits(writer, {"--weight", weight, "--time", "0.0000015,", "--baseline-time",
                               ",0.000001199", "--compare", "absolute", "--by", "comm"})
            .out);
    REQUIRE(compared.size() == 2);
    CHECK(compared[1].back() == (weight == "wall" ? "250" : "300"));
}

TEST_CASE("spans lists the states of threads, clipped to the range", "[waits]") {
    const TemporaryFolder folder;
    chainOfThreeThreads().save(folder / "perf.data");
    CHECK(runPerfscope({"spans", folder / "perf.data", "--tid", "101", "--time", "50ns,719ns", "-F",
                        "name,time,duration"})
              .out ==
          "name\ttime\tduration\nRunning\t1050\t50\nSleeping\t1100\t600\nQueued\t1700\t20\n");
}

TEST_CASE("report says how much of the totals a time range leaves out", "[waits]") {
    SchedulerWriter writer;
    writer.addOffCpuEvent(true);
    writer.offCpu(5000, 101, 100, 1000, {0x10});
    writer.offCpu(std::nullopt, 100, 101, 300, {0x10});
    CHECK_THAT(reportOfWaits(writer, {"--time", "0,1"}).err,
               ContainsSubstring("leaves out 300 ns"));
}

} // namespace perfscope::test
