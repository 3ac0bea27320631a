#include "core/query/describe.h"
#include "tests/support/catch.h"
#include "tests/support/environment.h"
#include "tests/support/random_trace.h"

#include <fmt/format.h>

#include <thread>

namespace perfscope::test {
namespace {

using Cells = std::vector<std::string>;
constexpr Address kInKernel = 0xffff'ffff'8100'0010;

TraceWriter writerWith(const EventSpec& event = {}) {
    TraceWriter writer;
    writer.addEvent(event);
    return writer;
}

TEST_CASE("Names and mappings follow fork, exec and rename by time, not file order", "[load]") {
    TraceWriter writer = writerWith();
    for (const Nanoseconds time : {15, 25, 35, 45}) {
        writer.sample({.at = {200, 200, time}, .ip = 0x1100});
    }
    writer.sample({.at = {100, 100, 50}, .ip = 0x1100});
    writer.map({200, 200, 40}, {0x1000, 0x1000, "/new"});
    writer.comm({200, 200, 30}, "new", true);
    writer.comm({200, 200, 20}, "renamed");
    writer.map({100, 100, 12}, {0x1000, 0x1000, "/later"});
    writer.fork({200, 200, 10}, 100, 100);
    writer.comm({}, "parent");
    writer.map({}, {0x1000, 0x1000, "/old"});
    const Profile profile = writer.load();
    CHECK(columnOf(profile, "comm") == Cells{"parent", "renamed", "new", "new", "parent"});
    CHECK(columnOf(profile, "dso") == Cells{"/old", "/old", "", "/new", "/later"});
}

TEST_CASE("A reused pid is another thread with other mappings", "[load]") {
    TraceWriter writer = writerWith();
    writer.comm({1, 1}, "init");
    writer.comm({}, "first");
    writer.map({}, {0x1000, 0x1000, "/first"});
    writer.sample({.at = {.time = 5}, .ip = 0x1100});
    writer.exit({.time = 6});
    writer.fork({.time = 7}, 1, 1);
    writer.sample({.at = {.time = 8}, .ip = 0x1100});
    writer.sample({.at = {0, 0, 9}});
    const Profile profile = writer.load();
    CHECK(columnOf(profile, "comm") == Cells{"first", "init", "swapper"});
    CHECK(columnOf(profile, "dso") == Cells{"/first", "", ""});
    const Trace& trace = *profile.trace;
    CHECK(trace.tasks.tasks[trace.samples.task[0]].thread !=
          trace.tasks.tasks[trace.samples.task[1]].thread);
}

TEST_CASE("A field that a sample does not carry is absent", "[load]") {
    TraceWriter writer = writerWith({.period = 250, .sampleType = bitsOf({SampleBit::Ip})});
    writer.sample({.ip = 0x20});
    writer.sample({.ip = 0x10});
    const Profile profile = writer.load();
    CHECK(columnOf(profile, "ip") == Cells{"0x20", "0x10"});
    CHECK(columnOf(profile, "period") == Cells{"250", "250"});
    for (const char* field : {"time", "cpu", "pid", "comm", "addr", "weight", "callchain", "id"}) {
        CHECK(columnOf(profile, field) == Cells{"", ""});
    }
}

TEST_CASE("The id index supplies the CPU, and Info says what each id was for", "[load]") {
    TraceWriter writer = writerWith(
        {.sampleType = bitsOf({SampleBit::Ip, SampleBit::Tid, SampleBit::Id}), .ids = {7, 8}});
    writer.record(RecordType::IdIndex, writer.words({2, 7, 0, 4, 100, 8, 1, 5, ~0ULL}));
    writer.sample({.at = {.id = 8}});
    const Profile profile = writer.load();
    CHECK(columnOf(profile, "cpu") == Cells{"5"});
    CHECK(columnOf(profile, "id") == Cells{"8"});
    const std::vector<DetailSection> sections = describeTrace(profile);
    const auto ids = std::ranges::find(sections, "Sample ids", &DetailSection::title);
    CHECK(ids->rows.at(0).explanation == "CPU 4, thread 100");
    CHECK(ids->rows.at(1).explanation == "CPU 5, any thread");
}

TEST_CASE("Each group member whose count moved gives a sample", "[load]") {
    const bool inherits = GENERATE(false, true);
    EventSpec leader{.sampleType = usualSampleType({SampleBit::Read}),
                     .readFormat = bitsOf({ReadBit::Group, ReadBit::Id}),
                     .ids = {1}};
    if (inherits) {
        leader.flags.set(AttrFlag::Inherit);
    }
    EventSpec member = leader;
    member.name = "faults";
    member.ids = {2};
    TraceWriter writer = writerWith(leader);
    writer.addEvent(member);
    writer.sample({.at = {.time = 20}, .read = {2, 250, 1, 3, 2}});
    writer.sample({.at = {.time = 10}, .read = {2, 100, 1, 3, 2}});
    writer.sample({.at = {100, 101, 30}, .read = {2, 300, 1, 4, 2}});
    const Profile profile = writer.load();
    CHECK(columnOf(profile, "event") ==
          Cells{"cpu-clock", "faults", "cpu-clock", "cpu-clock", "faults"});
    CHECK(columnOf(profile, "id") == Cells{"1", "2", "1", "1", "2"});
    CHECK(columnOf(profile, "period") ==
          (inherits ? Cells{"100", "3", "150", "300", "4"} : Cells{"100", "3", "150", "50", "1"}));
}

TEST_CASE("A deferred callchain is joined by thread and cookie", "[load]") {
    TraceWriter writer = writerWith();
    for (const std::int32_t tid : {100, 101}) {
        writer.sample({.at = {100, tid, 1},
                       .mode = CpuMode::Kernel,
                       .callchain = {kKernelContext, kInKernel, kDeferredUserContext, 55}});
    }
    writer.sideBand(RecordType::CallchainDeferred, writer.words({55, 2, 0x10, 0x20}),
                    {100, 100, 2});
    CHECK(columnOf(writer.load(), "callchain") ==
          Cells{"0xffffffff81000010 0x10 0x20", "0xffffffff81000010"});
}

/// The addresses of each sample's stack, root first.
Cells stackAddresses(const Trace& trace) {
    Cells cells;
    for (const StackId stack : trace.samples.stack) {
        std::string text;
        for (const FrameId frame : trace.stacks[stack]) {
            text = fmt::format("{:#x}{}{}", trace.stacks.frames[frame].address,
                               text.empty() ? "" : ";", text);
        }
        cells.push_back(text);
    }
    return cells;
}

TEST_CASE("A stack begins at the ip, wherever the interrupt landed", "[load]") {
    TraceWriter writer = writerWith();
    writer.map({}, {0, 0x1000, "/a"});
    writer.sample({.ip = 0x5, .callchain = {kUserContext, 0x10, 0x21, 0}});
    writer.sample({.ip = 0x5, .callchain = {kKernelContext, kInKernel, kUserContext, 0x10, 0x21}});
    writer.sample({.ip = 0x5});
    const Profile profile = writer.load();
    CHECK(stackAddresses(*profile.trace) == Cells{"0x21;0x5", "0x21;0x5", "0x5"});
    CHECK(columnOf(profile, "callchain").front() == "0x10 0x21 0x0");
}

TEST_CASE("An LBR call stack supplies the callers", "[load]") {
    TraceWriter writer =
        writerWith({.sampleType = usualSampleType({SampleBit::Callchain, SampleBit::BranchStack}),
                    .branchSampleType = bitsOf({BranchBit::CallStack})});
    writer.map({}, {0, 0x1000, "/a"});
    writer.sample({.callchain = {kUserContext, 0x305, 0x999},
                   .branches = {{0x210, 0x300, 0}, {0x110, 0x200, 0}}});
    CHECK(stackAddresses(*writer.load().trace) == Cells{"0x110;0x210;0x305"});
}

TEST_CASE("Lost and throttled stretches become gaps", "[load]") {
    TraceWriter writer = writerWith();
    for (const Nanoseconds time : {100, 110, 500}) {
        writer.sample({.at = {.time = time, .cpu = 1}});
    }
    writer.sample({.at = {.time = 300}});
    writer.lost({.time = 501, .cpu = 1}, 42);
    writer.sideBand(RecordType::Throttle, writer.words({0, 1, 9}), {.time = 310});
    writer.sideBand(RecordType::Unthrottle, writer.words({0, 1, 9}), {.time = 350});
    const Profile profile = writer.load();
    const std::vector<Gap>& gaps = profile.trace->gaps;
    REQUIRE(gaps.size() == 2);
    CHECK(gaps[0].range == TimeRange{110, 500});
    CHECK(gaps[0].cpu == 1);
    CHECK(gaps[1].kind == GapKind::Throttled);
    CHECK(gaps[1].range == TimeRange{310, 350});
    CHECK(hasNotice(profile, "lost 42 records"));
}

TEST_CASE("A loss reaches back only to the last context switch", "[load]") {
    TraceWriter writer = writerWith();
    for (const Nanoseconds time : {100, 400, 410}) {
        writer.sideBand(RecordType::Switch, "", {.time = time});
    }
    writer.lost({.time = 900}, 1);
    CHECK(writer.load().trace->gaps.at(0).range == TimeRange{410, 900});
}

TEST_CASE("Host facts are assumed only on the user's word", "[load]") {
    const TraceWriter writer = writerWith();
    CHECK(writer.load().trace->host.pmuNames.empty());
    const Profile assumed = writer.load({.recordedHere = true});
    CHECK(assumed.trace->host.pmuNamesAreAssumed ==
          std::filesystem::exists("/sys/bus/event_source/devices"));
}

TEST_CASE("Tracepoint fields are read by the stored formats", "[load]") {
    TraceWriter writer(GENERATE(ByteOrder::little, ByteOrder::big));
    writer.addTracepoint("demo:open",
                         "\tfield:short ret;\toffset:8;\tsize:2;\tsigned:1;\n"
                         "\tfield:u8 pair[2];\toffset:10;\tsize:2;\tsigned:0;\n"
                         "\tfield:__data_loc char[] name;\toffset:12;\tsize:4;\tsigned:0;\n");
    const std::size_t other = writer.addTracepoint(
        "demo:map", "\tfield:unsigned long ret;\toffset:8;\tsize:8;\tsigned:0;\n");
    const std::string head = writer.words({0}) + writer.integer(-2, 2) + "\1\2";
    writer.sample({.raw = head + writer.u32(4 << 16 | 16) + "abc"});
    writer.sample({.raw = head + writer.u32(4 << 16 | 900)});
    writer.sample({.at = {.event = other}, .raw = writer.words({0, ~0ULL})});
    const Profile profile = writer.load();
    CHECK(columnOf(profile, "trace.ret") == Cells{"-2", "-2", "18446744073709551615"});
    CHECK(columnOf(profile, "trace.pair") == Cells{"1 2", "1 2", ""});
    CHECK(columnOf(profile, "trace.name") == Cells{"abc", "", ""});
}

TEST_CASE("The inspector shows registers and branches by name", "[load]") {
    const Profile profile = randomTrace(12, 20).load();
    const Cells events = columnOf(profile, "event");
    const auto sample =
        static_cast<SampleIndex>(std::ranges::find(events, "mem-loads") - events.begin());
    const std::vector<DetailSection> sections = describeSample(profile, sample);
    const auto registers = std::ranges::find(sections, "Registers", &DetailSection::title);
    REQUIRE(registers != sections.end());
    CHECK(registers->rows.at(1).name == "CX");
    CHECK(std::ranges::count(sections, "Branch stack, newest first", &DetailSection::title) == 1);
}

TEST_CASE("A load can be cancelled at any moment, and done again", "[load][threads]") {
    const TemporaryFolder folder;
    randomTrace(13, 10'000).save(folder / "perf.data");
    for (const char* stage : {"", "Reading records", "Decoding samples", "Sorting by time"}) {
        Progress progress;
        const std::jthread canceller([&](const std::stop_token& stop) {
            while (!stop.stop_requested() && progress.state().stage != stage) {
                std::this_thread::yield();
            }
            progress.cancel();
        });
        try {
            const LoadedTrace finished = loadTrace(folder / "perf.data", {}, progress);
            CHECK(finished.trace->samples.size() == 10'000);
        } catch (const Cancelled&) {
            CHECK_THROWS_AS(loadTrace(folder / "perf.data", {}, progress), Cancelled);
        }
    }
    CHECK(loadProfile(folder / "perf.data").trace->samples.size() == 10'000);
}

} // namespace
} // namespace perfscope::test
