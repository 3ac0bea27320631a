#include "core/decoders/offcpu/offcpu_payload.h"
#include "core/decoders/offcpu/offcpu_samples.h"
#include "tests/support/catch.h"
#include "tests/support/scheduler_writer.h"

#include <random>

namespace perfscope::test {
namespace {

using Texts = std::vector<std::string>;

SchedulerWriter offCpuWriter(bool withPayloads, ByteOrder order = ByteOrder::little) {
    SchedulerWriter writer(order);
    writer.addOffCpuEvent(withPayloads);
    writer.name(100, "main");
    writer.name(101, "worker");
    return writer;
}

} // namespace

TEST_CASE("A direct sample lands on its thread whichever order its ids have", "[offcpu]") {
    SchedulerWriter writer = offCpuWriter(true, GENERATE(ByteOrder::little, ByteOrder::big));
    writer.offCpu(5000, 101, 100, 700, {0x10, 0x20});
    writer.offCpu(6000, 100, 101, 800, {0x30});
    const Profile profile = writer.load();

    CHECK(columnOf(profile, "pid") == Texts{"100", "100"});
    CHECK(columnOf(profile, "tid") == Texts{"101", "101"});
    CHECK(columnOf(profile, "comm") == Texts{"worker", "worker"});
    CHECK(columnOf(profile, "period") == Texts{"700", "800"});
    CHECK(columnOf(profile, "offcpu_ns") == Texts{"700", "800"});
    CHECK(columnOf(profile, "ip") == Texts{"0x10", "0x30"});
    CHECK(columnOf(profile, "callchain") == Texts{"0x10 0x20", "0x30"});
}

TEST_CASE("The ids of an unknown thread are read as perf's writers order them", "[offcpu]") {
    SchedulerWriter writer = offCpuWriter(true);
    writer.offCpu(5000, 201, 200, 700, {0x10});
    writer.offCpu(std::nullopt, 300, 301, 800, {0x10});
    CHECK(columnOf(writer.load(), "tid") == Texts{"201", "301"});
}

TEST_CASE("A direct sample ends at its time, and totals stay off the timeline", "[offcpu]") {
    SchedulerWriter writer = offCpuWriter(true);
    writer.offCpu(5000, 101, 100, 700, {0x10});
    writer.offCpu(6000, 101, 100, 300, {0x10});
    writer.offCpu(std::nullopt, 100, 101, 90'000, {0x10});
    const Profile profile = writer.load();

    CHECK(columnOf(profile, "time") == Texts{"5000", "6000", ""});
    CHECK(columnOf(profile, "cpu") == Texts{"1", "1", ""});
    CHECK(profile.trace->span == TimeRange{4300, 6001});
    CHECK(statesAsText(*profile.trace, 101) ==
          "Blocked 4300, Unknown 5000, Blocked 5700, Unknown 6000, end 6001");
}

TEST_CASE("The first generation has only totals", "[offcpu]") {
    const ByteOrder order = GENERATE(ByteOrder::little, ByteOrder::big);
    SchedulerWriter writer = offCpuWriter(false, order);
    Where at = SchedulerWriter::on(101, kFirstOffCpuTotalTime);
    if (order == ByteOrder::big) {
        std::swap(at.pid, at.tid);
    }
    writer.sample({.at = at, .period = 1234, .callchain = {kUserContext, 0x10}});
    const Profile profile = writer.load();

    CHECK(columnOf(profile, "time") == Texts{""});
    CHECK(columnOf(profile, "cpu") == Texts{""});
    CHECK(columnOf(profile, "tid") == Texts{"101"});
    CHECK(columnOf(profile, "offcpu_ns") == Texts{"1234"});
}

TEST_CASE("A sample without frames does not take its cgroup for an address", "[offcpu]") {
    SchedulerWriter writer = offCpuWriter(true);
    writer.offCpu(5000, 101, 100, 700, {});
    CHECK(columnOf(writer.load(), "ip") == Texts{"0x0"});
}

TEST_CASE("Frames past the 32 that the kernel takes are stale", "[offcpu]") {
    SchedulerWriter writer = offCpuWriter(true);
    writer.offCpu(std::nullopt, 100, 101, 700, std::vector<Address>(40, 0x10));
    const Profile profile = writer.load();
    CHECK(profile.trace->stacks[profile.trace->samples.stack[0]].size() == 32);
}

TEST_CASE("A stack that is longer than its payload is damage", "[offcpu]") {
    SchedulerWriter writer = offCpuWriter(true);
    const std::uint64_t length = GENERATE(3ULL, 1ULL << 61, ~0ULL);
    writer.offCpuRaw(4000, writer.words({101, 700, length, kUserContext, 0x10, 0}) + writer.u32(0));
    writer.offCpu(5000, 101, 100, 700, {0x10});
    const Profile profile = writer.load();

    CHECK(columnOf(profile, "time") == Texts{"5000"});
    CHECK(profile.trace->notices.hasDamage());
}

TEST_CASE("A payload is accepted exactly when its stack fits", "[offcpu]") {
    std::mt19937_64 random(3);
    for (int round = 0; round < 2000; ++round) {
        std::vector<std::uint64_t> words(50, random());
        words[2] = random() % 50;
        const std::size_t size = random() % (words.size() * 8);
        const auto payload =
            parseOffCpuPayload(std::as_bytes(std::span(words)).first(size), ByteOrder::native);
        REQUIRE(payload.has_value() == (size >= 8 * (words[2] + 4)));
    }
}

} // namespace perfscope::test
