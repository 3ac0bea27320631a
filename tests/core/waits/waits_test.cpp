#include "core/query/report.h"
#include "core/query/stack_costs.h"
#include "core/query/statistics/log_scale.h"
#include "core/query/waits/thread_times.h"
#include "core/query/waits/wait_description.h"
#include "core/query/waits/wait_places.h"
#include "core/query/waits/wait_tables.h"
#include "core/query/weighting.h"
#include "tests/support/catch.h"
#include "tests/support/environment.h"
#include "tests/support/results.h"
#include "tests/support/scheduler_writer.h"

namespace perfscope::test {
namespace {

/// By the columns' titles; 0 for one that is absent.
std::map<std::string, double> timesOfTid(const Profile& profile, std::int32_t tid,
                                         const Selection& selection = {}) {
    const ResultTable all = timesByThread({profile, selection});
    const RowIndex row = all.rowAt(positionWith(all, "Thread", std::to_string(tid)));
    std::map<std::string, double> times;
    for (const ResultColumn& column : all.columns) {
        times[column.title] = column.numberAt(row);
    }
    return times;
}

std::uint64_t totalOfKind(const Costs& costs, CostKind kind) {
    std::uint64_t total = 0;
    for (const StackCost& cost : costs.stacks) {
        total += cost.kind == kind ? cost.amount : 0;
    }
    return total;
}

std::uint64_t offCpuTime(const Profile& profile, Selection selection = {}) {
    selection.weight = "offcpu";
    const Costs costs = stackCosts(profile, selection, CostSplit::ByStack);
    return totalOfKind(costs, CostKind::OffCpu) + totalOfKind(costs, CostKind::Runnable);
}

} // namespace

TEST_CASE("A thread's times, delays, switches and migrations", "[waits]") {
    auto disk = timesOfTid(chainOfThreeThreads().load(), 103);
    CHECK(disk["Wall"] == 1001);
    CHECK(disk["Running"] == 150 + 240 + 101);
    CHECK(disk["Uninterruptible"] == 350);
    CHECK(disk["Mean delay"] == 80);
    CHECK(disk["Max"] == 150);
    CHECK(disk["Switches"] == 2);
    CHECK(disk["Preempted"] == 1);
    CHECK(disk["Migrations"] == 1);
}

TEST_CASE("Two ranges that meet add up to the whole", "[waits]") {
    const Profile profile = chainOfThreeThreads().load();
    const Nanoseconds cut = GENERATE(1001, 1150, 1505, 1750, 1899, 1900);
    const Selection before{.range = TimeRange{0, cut}};
    const Selection after{.range = TimeRange{cut, 5000}};
    auto whole = timesOfTid(profile, 103);
    auto first = timesOfTid(profile, 103, before);
    auto second = timesOfTid(profile, 103, after);

    CHECK(first["Wall"] == cut - 1000);
    CHECK(first["Runnable"] + second["Runnable"] == whole["Runnable"]);
    CHECK(first["Switches"] + second["Switches"] == whole["Switches"]);
    CHECK(first["Migrations"] + second["Migrations"] == whole["Migrations"]);
    CHECK(offCpuTime(profile, before) + offCpuTime(profile, after) == offCpuTime(profile));
}

TEST_CASE("A filter tests a span's thread, or the sample of its wait", "[waits]") {
    const Profile profile = chainOfThreeThreads().load();
    CHECK(timesByThread({profile, {.filter = R"(comm == "reader")"}}).size() == 1);
    CHECK(timesOfTid(profile, 101, {.filter = "tid == 101"})["Wall"] == 1001);
    CHECK(offCpuTime(profile, {.filter = "ip == 0x1200"}) == 420);
    CHECK(offCpuTime(profile, {.filter = "trace.prev_state == 2"}) == 360);
    CHECK(timesOfTid(profile, 103, {.filter = "cpu == 0"})["Wall"] == 101);
}

TEST_CASE("The chain of wakers leads back to an interrupt", "[waits]") {
    const Profile profile = chainOfThreeThreads().load();
    const Trace& trace = *profile.trace;
    const std::vector<Wait> chain =
        chainOfWakers(trace, *waitAt(trace, threadWithTid(trace, 101), 1720));
    REQUIRE(chain.size() == 3);
    CHECK(chain[0].range == TimeRange{1100, 1750});
    CHECK(wakerLabel(trace, chain[0]) == "writer (102)");
    CHECK(chain[1].range == TimeRange{1200, 1620});
    CHECK(wakerLabel(trace, chain[1]) == "disk (103)");
    CHECK(chain[2].state == ThreadState::Uninterruptible);
    CHECK(wakerLabel(trace, chain[2]) == "an interrupt on CPU 1");
    CHECK_FALSE(waitAt(trace, threadWithTid(trace, 101), 1800));
}

TEST_CASE("The longest waits come first, and those of unknown beginning last", "[waits]") {
    const Profile profile = chainOfThreeThreads().load();
    const auto listed = [&](std::optional<ValueRange> range) {
        std::vector<Nanoseconds> lengths;
        const ResultTable table = longestWaits({profile}, range);
        lengths.resize(table.size());
        for (std::size_t row = 0; row < table.size(); ++row) {
            lengths[row] = *valueIn(table, row, "Length");
        }
        return lengths;
    };
    CHECK(listed({}) == std::vector<Nanoseconds>{650, 420, 360, 150, 1, 100});
    CHECK(listed(ValueRange{200, 500}) == std::vector<Nanoseconds>{420, 360});
    CHECK(waitLengths({profile}).histogram.count() == 4);
}

TEST_CASE("Totals count in the whole trace, and a range says what it leaves out", "[waits]") {
    SchedulerWriter writer;
    writer.addOffCpuEvent(true);
    writer.offCpu(5000, 101, 100, 1000, {0x10});
    writer.offCpu(std::nullopt, 100, 101, 300, {0x10});
    const Profile profile = writer.load();
    const Selection part{.range = TimeRange{4000, 4400}, .weight = "offcpu"};

    CHECK(offCpuTime(profile) == 1300);
    CHECK(offCpuTime(profile, part) == 400);
    CHECK_THAT(stackCosts(profile, part, CostSplit::ByStack).remark, ContainsSubstring("300 ns"));
}

TEST_CASE("Off-CPU samples and switches of the same wait are not added", "[waits]") {
    SchedulerWriter writer;
    writer.addClock(true);
    writer.addOffCpuEvent(true);
    writer.switchIn(SchedulerWriter::on(101, 1000));
    writer.sample({.at = SchedulerWriter::on(101, 1100), .period = 250, .callchain = {0x20}});
    writer.switchOut(SchedulerWriter::on(101, 1200), false);
    writer.offCpu(1999, 101, 100, 800, {0x10});
    writer.switchIn(SchedulerWriter::on(101, 2000));
    const Profile profile = writer.load();
    const Costs wall = stackCosts(profile, {.weight = "wall"}, CostSplit::ByStack);

    CHECK(totalOfKind(wall, CostKind::OffCpu) == 800);
    CHECK(totalOfKind(wall, CostKind::OnCpu) == 250);
    CHECK(waitAt(*profile.trace, threadWithTid(*profile.trace, 101), 1500)->cause == 1);
}

TEST_CASE("Wall-clock time shares a thread's running time among its cycle samples", "[waits]") {
    SchedulerWriter writer;
    writer.addEvent({.name = "cycles",
                     .type = kHardwareEvent,
                     .flags = bitsOf({AttrFlag::SampleIdAll, AttrFlag::ContextSwitch})});
    writer.switchIn(SchedulerWriter::on(101, 1000));
    writer.sample({.at = SchedulerWriter::on(101, 1100), .period = 30'000, .callchain = {0x10}});
    writer.sample({.at = SchedulerWriter::on(101, 1200), .period = 10'000, .callchain = {0x20}});
    writer.switchOut(SchedulerWriter::on(101, 1400), false);
    const Profile profile = writer.load();
    const auto running = [&](const std::string& filter) {
        return totalOfKind(
            stackCosts(profile, {.filter = filter, .weight = "wall"}, CostSplit::ByStack),
            CostKind::OnCpu);
    };
    CHECK(running("") == 400);
    CHECK(running("ip == 0x10") == 300);
}

TEST_CASE("A report clips waits to the range, as an export does", "[waits]") {
    const Scope scope{
        loadProfile(sourcePath("resources/demos/orders/perf.data")),
        {.range = TimeRange{4'887'700'000'000, 4'887'710'000'001}, .weight = "offcpu"}};
    const double reported = totalIn(makeReport(scope, {}), "offcpu_ns");
    CHECK(reported == Approx(42.8e6).margin(0.05e6));
    CHECK(reported == offCpuTime(scope.profile, scope.selection));
}

TEST_CASE("comm is the name at that time, in every table", "[waits]") {
    SchedulerWriter writer;
    writer.addClock(true);
    writer.name(101, "first");
    writer.switchIn(SchedulerWriter::on(101, 1000));
    writer.switchOut(SchedulerWriter::on(101, 1100), false);
    writer.switchIn(SchedulerWriter::on(101, 1300));
    writer.comm(SchedulerWriter::on(101, 1350), "second");
    writer.switchOut(SchedulerWriter::on(101, 1400), false);
    writer.switchIn(SchedulerWriter::on(101, 1450));
    writer.exit(SchedulerWriter::on(101, 1500));
    const auto [name, waited, ran] =
        GENERATE(table<std::string, double, double>({{"first", 200, 150}, {"second", 50, 100}}));
    const Scope scope{writer.load(), {.filter = "comm == " + name, .weight = "wall"}};

    CHECK(totalIn(makeReport(scope, {}), "offcpu_ns") == waited);
    CHECK(totalIn(makeReport(scope, {}), "oncpu_ns") == ran);
    CHECK(totalIn(waitsByStack(scope), "Off CPU") == waited);
    CHECK(totalIn(timesByThread(scope), "Wall") == waited + ran);
}

TEST_CASE("The known waits of the orders program lead the table", "[waits]") {
    const auto path = referenceTrace("recorded/offcpu-direct.data");
    if (!path) {
        return;
    }
    LoadOptions options;
    options.symbols.symfs = *referenceTrace("symfs");
    const Profile profile = loadProfile(*path, options);
    const ResultTable places = waitsByStack({profile});
    const auto meanMilliseconds = [&](const std::string& function) {
        return *valueIn(places, positionWith(places, "Blocking stack", function), "Mean") /
               1'000'000;
    };
    CHECK(meanMilliseconds("flush_ledger") == 12);
    CHECK(meanMilliseconds("wait_for_supplier") == 40);
}

} // namespace perfscope::test
