#include "core/decoders/scheduling/task_state_table.h"
#include "tests/support/catch.h"
#include "tests/support/scheduler_writer.h"

#include <random>

namespace perfscope::test {
namespace {

constexpr auto threadAt = [](std::int32_t tid, Nanoseconds time, std::uint32_t cpu = 0) {
    return SchedulerWriter::on(tid, time, cpu);
};

std::int32_t tidOn(const Trace& trace, CpuNumber cpu, Nanoseconds time) {
    const TaskId task = trace.decoded.schedule->taskAt(cpu, time);
    return task == kNoTask ? kNoTid : trace.tasks.tasks[task].tid;
}

SchedulerWriter tracepointWriter() {
    SchedulerWriter writer;
    writer.addSchedulerTracepoints();
    return writer;
}

} // namespace

TEST_CASE("System-wide tracepoints give every state of a thread", "[scheduling]") {
    const Profile profile = chainOfThreeThreads().load();
    const Trace& trace = *profile.trace;
    CHECK(statesAsText(trace, 101) ==
          "Running 1000, Sleeping 1100, Queued 1700, Running 1750, Sleeping> 2000, end 2001");
    CHECK(statesAsText(trace, 102) ==
          "<Queued 1000, Running 1100, Sleeping 1200, Queued 1600, Running 1620, end 1900");
    CHECK(statesAsText(trace, 103) ==
          "Running 1000, Uninterruptible 1150, Queued 1500, Running "
          "1510, Preempted 1750, Running> 1900, end 2001");
    CHECK(tidOn(trace, 0, 1099) == 101);
    CHECK(tidOn(trace, 0, 1100) == 102);
    CHECK(tidOn(trace, 0, 1300) == 0);
    CHECK(tidOn(trace, 2, 1300) == kNoTid);
}

TEST_CASE("A switch's sample stands for the wait until the thread runs again", "[scheduling]") {
    CHECK(
        columnOf(chainOfThreeThreads().load(), "offcpu_ns") ==
        std::vector<std::string>{"", "", "650", "360", "420", "", "", "", "", "", "150", "", "1"});
}

TEST_CASE("Threads without a name take the scheduler's", "[scheduling]") {
    SchedulerWriter writer = tracepointWriter();
    writer.schedSwitch(1000, 0, 0, Leaving::Preempted, 555);
    const Profile profile = writer.load();
    CHECK(profile.trace->tasks.label(threadWithTid(*profile.trace, 555)) == "task-555 (555)");
}

TEST_CASE("Switch records give states even in a trace without samples", "[scheduling]") {
    SchedulerWriter writer;
    writer.addClock(true);
    writer.comm(threadAt(100, 1000), "sleep", true);
    writer.switchOut(threadAt(100, 1100), false);
    writer.switchIn(threadAt(100, 9000, 1));
    writer.switchOut(threadAt(100, 9100, 1), true);
    writer.switchIn(threadAt(100, 9200, 1));
    writer.exit(threadAt(100, 9300, 1));
    const Profile profile = writer.load();

    CHECK(statesAsText(*profile.trace, 100) ==
          "<Running 1000, Blocked 1100, Running 9000, Preempted 9100, Running 9200, end 9300");
    CHECK(tidOn(*profile.trace, 0, 1050) == 100);
    CHECK(tidOn(*profile.trace, 0, 2000) == kNoTid);
}

TEST_CASE("A thread that never switches was running if sampled, and else blocked", "[scheduling]") {
    SchedulerWriter writer;
    writer.addClock(true);
    writer.name(100, "spinner");
    writer.name(101, "sleeper");
    writer.sample({.at = threadAt(100, 1000)});
    writer.sample({.at = threadAt(100, 5000)});
    const Profile profile = writer.load();

    CHECK(statesAsText(*profile.trace, 100) == "<Running> 1000, end 5001");
    CHECK(statesAsText(*profile.trace, 101) == "<Blocked> 1000, end 5001");
}

TEST_CASE("CPU-wide records count each thread from its own", "[scheduling]") {
    SchedulerWriter writer;
    writer.addClock(true);
    writer.switchOut(threadAt(0, 1000), true, 101);
    writer.switchIn(threadAt(101, 1002), 0);
    writer.switchOut(threadAt(101, 1500), false, 102);
    writer.switchIn(threadAt(102, 1502), 101);
    writer.exit(threadAt(102, 1800));
    writer.switchOut(threadAt(kNoTid, 1900), false, 101);
    writer.switchIn(threadAt(101, 1902), kNoTid);
    const Profile profile = writer.load();

    CHECK(statesAsText(*profile.trace, 101) ==
          "<Blocked 1000, Running 1002, Blocked 1500, Running> 1902, end 1903");
    CHECK(statesAsText(*profile.trace, 102) == "<Blocked 1000, Running 1502, end 1900");
}

TEST_CASE("A switch that is both sampled and recorded counts once", "[scheduling]") {
    SchedulerWriter writer;
    writer.addClock(true);
    writer.addSchedulerTracepoints();
    writer.switchIn(threadAt(101, 1000));
    writer.schedSwitch(1100, 0, 101, Leaving::OnDisk, 999);
    writer.switchOut(threadAt(101, 1102), false);
    writer.waking(1400, 0, 999, 101);
    writer.switchIn(threadAt(101, 1500));
    const Profile profile = writer.load();

    CHECK(statesAsText(*profile.trace, 101) ==
          "Running 1000, Uninterruptible 1100, Queued 1400, Running> 1500, end 1501");
    CHECK(columnOf(profile, "offcpu_ns").front() == "400");
    CHECK(statesAsText(*profile.trace, 999).empty());
}

TEST_CASE("Switch records without a CPU agree with tracepoints that have one", "[scheduling]") {
    SchedulerWriter writer;
    writer.addClock(true, bitsOf({SampleBit::Identifier, SampleBit::Tid, SampleBit::Time}));
    writer.addSchedulerTracepoints();
    writer.switchIn(threadAt(101, 1000));
    writer.schedSwitch(1100, 3, 101, Leaving::Sleeping, 999);
    writer.switchOut(threadAt(101, 1102), false);
    const Profile profile = writer.load();

    CHECK(statesAsText(*profile.trace, 101) == "Running 1000, Sleeping> 1100, end 1103");
    CHECK(tidOn(*profile.trace, 3, 1050) == 101);
}

TEST_CASE("Records of tasks from before the first switch do not stretch the states",
          "[scheduling]") {
    SchedulerWriter writer = tracepointWriter();
    writer.fork(threadAt(101, 200), 100, 100);
    writer.fork(threadAt(102, 300), 100, 100);
    writer.exit(threadAt(102, 400));
    writer.schedSwitch(1000, 1, 0, Leaving::Preempted, 103);
    writer.schedSwitch(1100, 0, 101, Leaving::Sleeping, 0);
    const Profile profile = writer.load();

    CHECK(statesAsText(*profile.trace, 101) == "<Running 1000, Sleeping> 1100, end 1101");
    CHECK(statesAsText(*profile.trace, 102).empty());
}

TEST_CASE("Without a record of the return, a wait has no length", "[scheduling]") {
    SchedulerWriter writer = tracepointWriter();
    writer.schedSwitch(1'000'000, 0, 101, Leaving::Preempted, 999);
    writer.schedSwitch(2'000'000, 0, 101, Leaving::Sleeping, 999);
    writer.waking(3'000'000, 0, 999, 101);
    writer.schedSwitch(4'000'000, 0, 101, Leaving::Sleeping, 999);
    const Profile profile = writer.load();

    CHECK(statesAsText(*profile.trace, 101) ==
          "Unknown 1000000, Sleeping 2000000, Unknown 3000000, Unknown> 4000000, end 4000001");
    CHECK(columnOf(profile, "offcpu_ns").front().empty());
    CHECK(hasNotice(profile, "--switch-events"));
}

TEST_CASE("A wake-up of a thread that still runs changes nothing", "[scheduling]") {
    SchedulerWriter writer = tracepointWriter();
    writer.schedSwitch(1000, 1, 0, Leaving::Preempted, 102);
    writer.waking(1050, 1, 102, 101);
    writer.schedSwitch(1100, 0, 101, Leaving::Sleeping, 0);
    CHECK(statesAsText(*writer.load().trace, 101) == "<Running 1000, Sleeping> 1100, end 1101");
}

TEST_CASE("Lost records void the waits around them, and the runs on their CPU", "[scheduling]") {
    SchedulerWriter writer = tracepointWriter();
    writer.schedSwitch(1000, 0, 0, Leaving::Preempted, 101);
    writer.schedSwitch(1000, 1, 0, Leaving::Preempted, 102);
    writer.schedSwitch(1100, 0, 101, Leaving::Sleeping, 103);
    writer.lost(threadAt(103, 1500), 10);
    writer.schedSwitch(1600, 0, 103, Leaving::Sleeping, 101);
    const Profile profile = writer.load();

    CHECK(statesAsText(*profile.trace, 101) == "Running 1000, Lost 1100, Running> 1600, end 1601");
    CHECK(statesAsText(*profile.trace, 102) == "Running> 1000, end 1601");
    CHECK(tidOn(*profile.trace, 0, 1300) == kNoTid);
    CHECK(columnOf(profile, "offcpu_ns")[2].empty());
}

TEST_CASE("Switches that contradict each other leave the time between unknown", "[scheduling]") {
    SchedulerWriter writer = tracepointWriter();
    writer.schedSwitch(1000, 0, 0, Leaving::Preempted, 101);
    writer.schedSwitch(1500, 0, 102, Leaving::Sleeping, 0);
    const Profile profile = writer.load();

    CHECK(statesAsText(*profile.trace, 101) == "Unknown> 1000, end 1501");
    CHECK(tidOn(*profile.trace, 0, 1200) == kNoTid);
}

TEST_CASE("Inside a pid namespace the kernel's ids are translated", "[scheduling]") {
    SchedulerWriter writer = tracepointWriter();
    writer.schedSwitch(1000, 0, 0, Leaving::Preempted, 5001);
    writer.schedSwitch(1100, 0, 5001, Leaving::Sleeping, 101, 0x1000, 101);
    writer.schedSwitch(1200, 0, 101, Leaving::Sleeping, 5001, 0x1000, 0);
    const Profile profile = writer.load();

    CHECK(statesAsText(*profile.trace, 101) ==
          "Running 1000, Sleeping 1100, Running> 1200, end 1201");
    CHECK(tidOn(*profile.trace, 0, 1150) == kNoTid);
}

TEST_CASE("Task states follow the trace's own table", "[scheduling]") {
    const TaskStateTable old(
        R"("%s", __print_flags(REC->prev_state & (2048-1), "|", { 1, "S"} , )"
        R"({ 2, "D" }, { 16, "Z" }, { 64, "x" }, { 128, "K" }, { 1024, "N" }))");
    CHECK(old.stateOf(0) == ThreadState::Preempted);
    CHECK(old.stateOf(2048) == ThreadState::Preempted);
    CHECK(old.stateOf(130) == ThreadState::Uninterruptible);
    CHECK(old.stateOf(1026) == ThreadState::Sleeping);
    CHECK_FALSE(old.stateOf(64));
    CHECK(TaskStateTable("").stateOf(128) == ThreadState::Sleeping);
}

TEST_CASE("Any order of switches gives spans that ascend within the trace", "[scheduling]") {
    std::mt19937 random(GENERATE(range(0, 40)));
    SchedulerWriter writer;
    writer.addClock(random() % 2 == 0);
    writer.addSchedulerTracepoints();
    const bool isWide = random() % 2 == 0;
    const auto anyTid = [&] {
        return random() % 4 == 0 && isWide ? 0 : static_cast<std::int32_t>(100 + random() % 4);
    };
    constexpr std::array kWays{Leaving::Sleeping, Leaving::Dead, Leaving::Preempted};
    for (Nanoseconds time = 1000; time < 1300; time += random() % 4) {
        const Where where = threadAt(anyTid(), time, random() % 3);
        const std::array<std::function<void()>, 8> steps{
            [&] { writer.schedSwitch(time, where.cpu, where.tid, kWays[random() % 3], anyTid()); },
            [&] { writer.waking(time, where.cpu, where.tid, anyTid()); },
            [&] { writer.switchIn(where); },
            [&] { writer.switchOut(where, random() % 2 == 0); },
            [&] { writer.sample({.at = where}); },
            [&] { writer.exit(where); },
            [&] { writer.fork(where, 100, 100); },
            [&] { writer.lost(where, 1); }};
        steps[random() % steps.size()]();
    }
    const Profile profile = writer.load();
    const auto checkSequence = [&](const auto& sequence) {
        for (std::size_t index = 0; index < sequence.size(); ++index) {
            const TimeRange spanRange = sequence.rangeOf(index);
            REQUIRE(profile.trace->span.begin <= spanRange.begin);
            REQUIRE(spanRange.begin <= spanRange.end);
            REQUIRE(spanRange.end <= profile.trace->span.end);
        }
    };
    std::ranges::for_each(profile.trace->decoded.schedule->threads, checkSequence);
    std::ranges::for_each(profile.trace->decoded.schedule->cpus, checkSequence);
}

} // namespace perfscope::test
