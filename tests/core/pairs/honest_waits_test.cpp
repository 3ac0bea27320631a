// What a wait is made of, and what the trace cannot know.

#include "core/query/named_tables.h"
#include "core/query/waits/wait_tables.h"
#include "tests/support/catch.h"
#include "tests/support/dispatch_writer.h"
#include "tests/support/pair_writer.h"
#include "tests/support/results.h"

namespace perfscope::test {

TEST_CASE("Time in the run queue is not time on the disk", "[waits]") {
    SchedulerWriter writer;
    writer.addSchedulerTracepoints();
    writer.schedSwitch(1000, 0, 0, Leaving::Preempted, 101);
    writer.schedSwitch(1100, 0, 101, Leaving::OnDisk, 102);
    writer.waking(1114, 0, 102, 101, true);
    writer.schedSwitch(1409, 0, 102, Leaving::Dead, 101);
    writer.schedSwitch(1500, 0, 101, Leaving::Dead, 0);
    const Scope scope{writer.load(), {.filter = "tid == 101"}};
    for (const ResultTable& table : {waitsByStack(scope), longestWaits(scope, {})}) {
        CHECK(numberIn(table, 0, "Blocked") == 14);
        CHECK(numberIn(table, 0, "Queued") == 295);
    }
}

TEST_CASE("Where a CPU was not recorded, a thread that is away may be running", "[waits]") {
    const std::uint32_t cpusOnline = GENERATE(1, 2);
    SchedulerWriter writer;
    writer.addClock(true);
    writer.setFeature(7, writer.u32(cpusOnline) + writer.u32(cpusOnline));
    writer.switchIn(SchedulerWriter::on(101, 1000), 0);
    writer.switchOut(SchedulerWriter::on(101, 1100), true, 0);
    writer.switchIn(SchedulerWriter::on(101, 1300), 0);
    writer.switchOut(SchedulerWriter::on(101, 1400), true, 0);
    const Profile profile = writer.load();
    CHECK_THAT(statesAsText(*profile.trace, 101),
               ContainsSubstring(cpusOnline == 1 ? "Preempted 1100" : "Unknown 1100"));
    CHECK(hasNotice(profile, "1 of 2 CPUs") == (cpusOnline == 2));
}

TEST_CASE("A thread does not run while its vCPU is stolen", "[waits]") {
    const Profile profile = crowdedPartition().load();
    CHECK(listedRows(profile, "spans", {"tid", "time", "duration"}, {.filter = "name == Stolen"}) ==
          "101 4000000 2000000, 101 6500000 1000000, 102 9000000 100000");
    const ResultTable threads =
        findNamedTable(*profile.trace, "waits-by-thread").make({profile}, {}, {});
    CHECK(numberIn(threads, positionWith(threads, "Thread", "db"), "Stolen") == 3'000'000);
}

TEST_CASE("A wake-up in an interrupt has that interrupt as its waker", "[waits]") {
    PairWriter writer;
    writer.addSchedulerTracepoints();
    writer.addSystemCalls();
    writer.declare("irq:irq_handler_entry", {"irq", "name[16]"});
    writer.declare("irq:irq_handler_exit", {"irq"});
    writer.schedSwitch(1000, 0, 0, Leaving::Preempted, 101);
    writer.schedSwitch(1100, 0, 101, Leaving::OnDisk, 102);
    writer.call(102, {1100, 1300}, kRead);
    writer.emit("irq:irq_handler_entry", PairWriter::on(102, 1200), {30, "nvme0q1"});
    writer.waking(1210, 0, 102, 101, true);
    writer.emit("irq:irq_handler_exit", PairWriter::on(102, 1230), {30});
    writer.schedSwitch(1300, 0, 102, Leaving::Dead, 101);
    const Profile profile = writer.load();
    CHECK(listedRows(profile, "waits", {"waker"}, {.filter = "tid == 101"}) == "interrupt nvme0q1");
    CHECK(listedRows(profile, "spans", {"running_ns", "irq_ns"}, {.filter = "name == read"}) ==
          "200 30");
}

TEST_CASE("Off-CPU totals are read with and without the slot for their id", "[waits]") {
    using enum SampleBit;
    const bool hasSlot = GENERATE(true, false);
    const auto type = bitsOf({Ip, Tid, Time, Id, Cpu, Period, Raw});
    TraceWriter writer;
    writer.addEvent({.sampleType = type, .ids = {5}});
    writer.addEvent({.name = "offcpu-time", .config = 10, .sampleType = type, .ids = {6}});
    const std::string task = writer.u32(100) + writer.u32(101);
    const std::string payload = task + writer.words({7000, 2, kUserContext, 0x1010, 0});
    writer.record(RecordType::Sample,
                  writer.words({0}) + task + writer.words({0xffff'ffff'0000'0000}) +
                      (hasSlot ? writer.words({6}) : "") + writer.words({0, 7000}) +
                      writer.u32(payload.size() + 4) + payload + writer.u32(0),
                  2);
    const Profile profile = writer.load();
    CHECK(listedRows(profile, "offcpu", {"tid", "duration"}) == "101 7000");
    CHECK_FALSE(profile.trace->notices.hasDamage());
}

TEST_CASE("A recording of a program that only slept says so", "[waits]") {
    SchedulerWriter writer;
    writer.addEvent(
        {.flags = bitsOf({AttrFlag::SampleIdAll, AttrFlag::ContextSwitch}), .ids = {7}});
    writer.record(RecordType::IdIndex, writer.words({1, 7, 0, 0, 100}));
    CHECK(hasNotice(writer.load(), "only slept"));
}

} // namespace perfscope::test
