#include "core/decoders/dtl/dtl_stream.h"
#include "tests/support/catch.h"
#include "tests/support/dispatch_writer.h"

#include <random>

namespace perfscope::test {
namespace {

using DtlCells = std::vector<std::string>;
constexpr std::uint64_t kPowerFrequency = 512'000'000;
constexpr std::uint64_t kDtlSlot = 48;

/// Entries 10 ticks apart, the first at `first`.
std::string slotsFrom(std::uint64_t first, std::size_t count) {
    std::string bytes;
    for (std::size_t index = 0; index < count; ++index) {
        bytes += DispatchSlot{.queued = 1, .timebase = first + 10 * index}.bytes();
    }
    return bytes;
}

std::vector<std::size_t> entriesAfterLoss(const Profile& profile) {
    const auto& entries = profile.trace->decoded.dispatches->cpus[0].entries;
    std::vector<std::size_t> positions;
    for (std::size_t position = 0; position < entries.size(); ++position) {
        if (entries[position].followsLoss) {
            positions.push_back(position);
        }
    }
    return positions;
}

DtlCells dispatchColumn(const Profile& profile, std::string_view field) {
    const DtlCells events = columnOf(profile, "event");
    const DtlCells all = columnOf(profile, field);
    DtlCells cells;
    for (std::size_t sample = 0; sample < all.size(); ++sample) {
        if (events[sample] == "vpa-dtl") {
            cells.push_back(all[sample]);
        }
    }
    return cells;
}

TEST_CASE("Published dispatch entries get their published times", "[dtl]") {
    struct Row {
        std::uint64_t boot;
        std::int32_t cpu;
        DispatchSlot slot;
        const char* microseconds;
        const char* reason;
    };
    constexpr std::uint64_t kBootA = 21349649546353231;
    constexpr std::uint64_t kBootB = 338834762121500;
    constexpr std::uint64_t kBootC = 4276344529184550;
    const Row row = GENERATE_COPY(values<Row>({
        {kBootA,
         16,
         {3, 2, 0, 4854, 139, 511842115, 21403600706628832},
         "105373359913",
         "decrementer_interrupt"},
        {kBootA,
         17,
         {10, 2, 0, 236, 0, 133864583, 21403600706679454},
         "105373360012",
         "priv_doorbell"},
        {kBootB,
         2,
         {3, 2, 202, 435, 0, 34775058, 338954486062657},
         "233835822",
         "decrementer_interrupt"},
        {kBootB, 1, {10, 2, 201, 542, 0, 1245360, 338954486095398}, "233835886", "priv_doorbell"},
        {kBootC, 10, {0, 2, 82, 217, 0, 3474, 4276378971776601}, "67270687", "external_interrupt"},
        {kBootC, 10, {0, 2, 82, 251, 0, 43890, 4276378971788639}, "67270711", "external_interrupt"},
        {kBootC, 10, {0, 2, 82, 373, 0, 45734, 4276378971839227}, "67270809", "external_interrupt"},
        {kBootC, 10, {0, 2, 82, 380, 0, 46433, 4276378971943394}, "67271013", "external_interrupt"},
    }));
    DispatchWriter writer(GENERATE(ByteOrder::little, ByteOrder::big));
    writer.auxBuffer(writer.bootRecord(row.boot, kPowerFrequency) + row.slot.bytes(), 0, 0,
                     row.cpu);
    const Profile profile = writer.load({}, {.pipe = GENERATE(false, true)});

    REQUIRE(columnOf(profile, "event") == DtlCells{"vpa-dtl"});
    CHECK(std::to_string(profile.trace->samples.time[0] / 1000) == row.microseconds);
    const auto is = [&](std::string_view field, std::uint64_t value) {
        CHECK(columnOf(profile, field) == DtlCells{std::to_string(value)});
    };
    is("cpu", row.cpu);
    is("period", 1);
    is("dtl.timebase", row.slot.timebase);
    is("dtl.enqueue_to_dispatch_time", row.slot.queued);
    is("dtl.ready_to_enqueue_time", row.slot.ready);
    is("dtl.waiting_to_ready_time", row.slot.waiting);
    is("dtl.processor_id", row.slot.processor);
    is("dtl.steal_ns", (std::uint64_t{row.slot.queued} + row.slot.ready) * 125 / 64);
    CHECK(columnOf(profile, "dtl.dispatch_reason") == DtlCells{row.reason});
    CHECK(columnOf(profile, "dtl.preempt_reason") == DtlCells{"H_CEDE"});
    CHECK(columnOf(profile, "ip") == DtlCells{"0xc0000000000f8094"});
    CHECK(columnOf(profile, "tid") == DtlCells{""});
}

TEST_CASE("The timebase converts exactly, long after a 64-bit product overflows", "[dtl]") {
    const TimebaseClock clock{21349649546353231, kPowerFrequency};
    CHECK(clock.timeOf(21403600706628832) == 105373359913283);
    CHECK(clock.timeOf(21403600706679454) == 105373360012154);
    CHECK_FALSE(clock.timeOf(clock.boot - 1));
    CHECK_FALSE(TimebaseClock{0, 1'000'000}.timeOf(std::uint64_t{1} << 62));
    CHECK(clock.duration(3 * std::uint64_t{UINT32_MAX}) == 25'165'823'994);
}

TEST_CASE("The published dump of a payload decodes slot by slot", "[dtl]") {
    const std::vector<DispatchSlot> slots{
        {3, 2, 0, 7064, 187, 6611773}, {10, 2, 0, 146, 0, 15359437}, {3, 2, 0, 4868, 232, 5100709},
        {10, 2, 0, 179, 0, 30714243},  {10, 2, 0, 197, 0, 15350648}, {10, 2, 0, 213, 0, 15353446},
        {10, 2, 0, 212, 0, 15355126},  {3, 2, 0, 6368, 164, 5104665}};
    DispatchWriter writer;
    std::string payload = writer.bootRecord(21349649546353231, kPowerFrequency);
    for (DispatchSlot slot : slots) {
        slot.timebase = 21403600706628832 + payload.size() * 1'000'000;
        payload += slot.bytes();
    }
    writer.auxBuffer(payload, 0, 0, 0);
    const Profile profile = writer.load();
    CHECK(columnOf(profile, "dtl.steal_ns") ==
          DtlCells{"14162", "285", "9960", "349", "384", "416", "414", "12757"});
    CHECK(columnOf(profile, "dtl.waiting_ns").front() == "12913619");
    CHECK(profile.trace->notices.list().empty());
}

TEST_CASE("Published absences do not overlap when the timebase marks the stop", "[dtl]") {
    DispatchWriter writer;
    writer.auxBuffer(writer.bootRecord(4276344529184550, kPowerFrequency) +
                         DispatchSlot{0, 2, 82, 217, 0, 3474, 4276378971776601}.bytes() +
                         DispatchSlot{0, 2, 82, 251, 0, 43890, 4276378971788639}.bytes(),
                     0, 0, 0);
    const Profile profile = writer.load();
    const DispatchLog& log = *profile.trace->decoded.dispatches;
    const DispatchEntry& second = log.cpus[0].entries[1];
    CHECK(log.absenceOf(log.cpus[0].entries[0]).end < second.time);
    CHECK(log.stealOf(second).end == second.time + 86'212);
    CHECK(profile.trace->span.end == log.absenceOf(second).end);
    CHECK_FALSE(hasNotice(profile, "begins before"));

    DispatchWriter overlapping;
    overlapping.log(0, {{.waiting = 100, .timebase = 1000}, {.timebase = 1050}});
    CHECK(hasNotice(overlapping.load(), "begins before"));
}

TEST_CASE("Unknown reasons show as numbers, and intervals are unsigned", "[dtl]") {
    DispatchWriter writer;
    writer.log(3, {{11, 200, 0xfffe, 0xffff'ffff, 0x8000'0000, 0, 5000, 0x70000,
                    0xc000'0000'0000'1234, 0x9033}});
    const Profile profile = writer.load();
    CHECK(columnOf(profile, "dtl.dispatch_reason") == DtlCells{"11"});
    CHECK(columnOf(profile, "dtl.preempt_reason") == DtlCells{"200"});
    CHECK(columnOf(profile, "dtl.steal_ns") == DtlCells{"6442450943"});
    CHECK(columnOf(profile, "dtl.processor_id") == DtlCells{"65534"});
    CHECK(columnOf(profile, "dtl.fault_addr") == DtlCells{"0x70000"});
    CHECK(columnOf(profile, "dtl.srr0") == DtlCells{"0xc000000000001234"});
    CHECK(columnOf(profile, "dtl.srr1") == DtlCells{"0x9033"});
}

TEST_CASE("Entries lie between the other events, with the task that was running", "[dtl]") {
    const Profile profile = crowdedPartition().load();
    CHECK(columnOf(profile, "time") == DtlCells{"1000000", "2000000", "3000000", "4000000",
                                                "6000000", "6500000", "8000000", "9000000",
                                                "11000000"});
    CHECK(dispatchColumn(profile, "comm") == DtlCells{"swapper", "db", "swapper", "db", "web"});
    CHECK(dispatchColumn(profile, "dtl.moved") == DtlCells{"", "", "0", "1", "0"});
    CHECK(profile.trace->fields.find("tid")->appliesTo(profile.trace->decoded.dispatches->event));
}

TEST_CASE("An entry in user mode is placed in its task's mappings", "[dtl]") {
    DispatchWriter writer;
    writer.addSchedulerTracepoints();
    writer.map(DispatchWriter::on(101, 0), {.start = 0x10000, .size = 0x1000, .path = "/bin/db"});
    writer.schedSwitch(1000, 0, 0, Leaving::Preempted, 101);
    writer.log(0, {{.timebase = 2000, .srr0 = 0x10020, .srr1 = 0xd033}});
    CHECK(dispatchColumn(writer.load(), "dso") == DtlCells{"/bin/db"});
}

TEST_CASE("Entries survive the ring's filler, wherever the payloads are cut", "[dtl]") {
    const auto [ring, slots] = GENERATE(
        table<std::uint64_t, std::uint64_t>({{65'536, 1364}, {131'072, 2730}, {262'144, 5460}}));
    const std::uint64_t filler = ring - slots * kDtlSlot;
    const std::uint64_t cut = GENERATE_COPY(ring - filler, ring, ring + 5 * kDtlSlot);
    DispatchWriter writer;
    const std::string stream = writer.bootRecord() + slotsFrom(1000, slots - 1) +
                               std::string(filler, '\0') + slotsFrom(100'000, slots) +
                               std::string(filler, '\0') + slotsFrom(200'000, 7);
    if (GENERATE(false, true)) {
        writer.poll(0, ring - filler, filler);
    }
    writer.auxBuffer(stream.substr(0, cut), 0, 0, 0);
    writer.auxBuffer(stream.substr(cut), cut, 0, 0);
    const Profile profile = writer.load();
    REQUIRE(profile.trace->samples.size() == 2 * slots + 6);
    CHECK(profile.trace->samples.time[slots - 1] == 100'000);
    CHECK(profile.trace->samples.time.back() == 200'060);
    CHECK(entriesAfterLoss(profile) == std::vector<std::size_t>{slots - 1, 2 * slots - 1});
    CHECK_FALSE(hasNotice(profile, "whole number"));
}

TEST_CASE("A poll of 84 entries, or a hole in the stream, marks a loss before it", "[dtl]") {
    DispatchWriter writer;
    writer.poll(0, 0, 84 * kDtlSlot);
    writer.poll(0, 84 * kDtlSlot, 84 * kDtlSlot);
    writer.auxBuffer(writer.bootRecord() + slotsFrom(1000, 83 + 84), 0, 0, 0);
    writer.auxBuffer(slotsFrom(9000, 2), 170 * kDtlSlot, 0, 0);
    const Profile profile = writer.load();
    CHECK(entriesAfterLoss(profile) == std::vector<std::size_t>{83, 167});
    CHECK(hasNotice(profile, "probably lost"));
}

TEST_CASE("A bad payload gives a notice and no invented times", "[dtl]") {
    DispatchWriter writer;
    SECTION("short") {
        writer.auxBuffer(writer.bootRecord().substr(0, 16), 0, 0, 0);
        const Profile profile = writer.load();
        CHECK(profile.trace->samples.size() == 0);
        CHECK(hasNotice(profile, "whole number"));
    }
    SECTION("ragged") {
        writer.auxBuffer(writer.bootRecord() + slotsFrom(1000, 3).substr(0, 120), 0, 0, 0);
        const Profile profile = writer.load();
        CHECK(columnOf(profile, "time") == DtlCells{"1000", "1010"});
        CHECK(hasNotice(profile, "whole number"));
    }
    SECTION("without a usable boot record") {
        writer.auxBuffer(GENERATE_REF(std::string(), writer.bootRecord(0, 0)) + slotsFrom(1000, 2),
                         0, 0, 0);
        const Profile profile = writer.load();
        CHECK(columnOf(profile, "time") == DtlCells{"", ""});
        CHECK(columnOf(profile, "dtl.steal_ns") == DtlCells{"", ""});
        CHECK(columnOf(profile, "dtl.timebase") == DtlCells{"1000", "1010"});
        CHECK(hasNotice(profile, "no boot record"));
        CHECK(timedDispatchLog(*profile.trace) == nullptr);
    }
    SECTION("without a boot record of its own") {
        writer.auxBuffer(slotsFrom(1000, 1), kDtlSlot, 0, 0);
        writer.auxBuffer(writer.bootRecord(400), 0, 1, 1);
        const Profile profile = writer.load();
        CHECK(columnOf(profile, "time") == DtlCells{"600"});
        CHECK(hasNotice(profile, "another CPU's"));
    }
    SECTION("with a timebase before the boot") {
        writer.auxBuffer(writer.bootRecord(1005) + slotsFrom(1000, 2), 0, 0, 0);
        const Profile profile = writer.load();
        CHECK(columnOf(profile, "time") == DtlCells{"5"});
        CHECK(hasNotice(profile, "does not fit"));
    }
}

TEST_CASE("Any bytes at any offset give at most their slots", "[dtl]") {
    std::mt19937_64 random(7);
    for (int round = 0; round < 500; ++round) {
        std::vector<std::byte> bytes(random() % 9000);
        const bool isSparse = random() % 2 == 0;
        for (std::byte& byte : bytes) {
            byte = static_cast<std::byte>(isSparse && random() % 16 != 0 ? 0 : random());
        }
        const std::uint64_t offset =
            random() % 3 == 0 ? UINT64_MAX - random() % 9000 : random() % 5000;
        const std::vector<DtlPayload> payloads{{offset, bytes}};
        const std::vector<DtlPoll> polls{{random() % 5000, random() % 5000}, {random(), random()}};
        REQUIRE(parseDtlStream(payloads, polls, ByteOrder::little).entries.size() <=
                bytes.size() / kDtlSlot);
    }
}

} // namespace
} // namespace perfscope::test
