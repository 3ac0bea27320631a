#include "core/decoders/pt/pebs_stream.h"
#include "core/query/describe.h"
#include "tests/support/catch.h"
#include "tests/support/trace_writer.h"

#include <algorithm>
#include <map>
#include <random>

namespace perfscope::test {
namespace {

using PtCells = std::vector<std::string>;
using PtItems = std::map<unsigned, std::uint64_t>;

std::string littleEndian(std::uint64_t value, std::size_t size) {
    return TraceWriter().integer(value, size);
}

std::string syncPoint(std::uint64_t tsc) {
    std::string bytes;
    for (int pair = 0; pair < 8; ++pair) {
        bytes += "\x02\x82";
    }
    return bytes + "\x19" + littleEndian(tsc, 7) + "\x02\x23";
}

std::string pebsBlock(unsigned type, const PtItems& items) {
    std::string bytes = "\x02\x63" + littleEndian(type, 1);
    for (const auto& [item, value] : items) {
        bytes += littleEndian(item << 3 | 4, 1) + littleEndian(value, 8);
    }
    return bytes;
}

std::string pebsRecord(Address ip, const std::string& more = {}, std::uint64_t counters = 1) {
    return pebsBlock(4, {{0, ip}, {1, counters}}) + more + "\x02\x33";
}

struct ParsedStream {
    std::vector<Address> ips;
    std::vector<std::uint64_t> clocks;
    PtLosses losses;
};

ParsedStream parseInPieces(const std::string& bytes, std::size_t pieceSize = 1 << 20,
                           const PtClockRates& rates = {}) {
    ParsedStream parsed;
    PebsStreamParser parser(rates, [&](const PebsRecord& record, const PebsContext& context) {
        parsed.ips.push_back(record.ip().value_or(context.lastIp));
        parsed.clocks.push_back(context.clock);
    });
    for (std::size_t done = 0; done < bytes.size(); done += pieceSize) {
        parser.feed(
            std::as_bytes(std::span(bytes).subspan(done, std::min(pieceSize, bytes.size() - done))),
            1000);
    }
    parser.interrupt();
    parsed.losses = parser.losses();
    return parsed;
}

/// One CPU, on which a TSC tick is a nanosecond. Events 1 and 2 write to the PT stream.
class PtWriter : public TraceWriter {
public:
    explicit PtWriter(bool hasPebs = true, bool isSnapshot = false) {
        using enum SampleBit;
        addEvent({.name = "intel_pt", .type = 8, .config = 1});
        for (const std::uint64_t config : {0x5d0, 0x6d0}) {
            addEvent({.name = config == 0x5d0 ? "loads" : "stores",
                      .type = kRawEvent,
                      .config = config,
                      .sampleType = usualSampleType({Addr, WeightStruct, DataSrc, Transaction}),
                      .flags = hasPebs ? bitsOf({AttrFlag::SampleIdAll, AttrFlag::AuxOutput})
                                       : bitsOf({AttrFlag::SampleIdAll})});
        }
        setFeature(6, text("x86_64"));
        setFeature(9, text("GenuineIntel,6,190,0"));
        record(RecordType::AuxtraceInfo,
               u32(1) + u32(0) + words({8, 0, 1, 0, 1, 0, 0, 2, isSnapshot ? 1U : 0U, 1}));
        sideBand(RecordType::ItraceStart, u32(100) + u32(101), {.time = 500});
    }
};

} // namespace

TEST_CASE("PEBS records are found however the bytes are divided", "[pt]") {
    const std::string byFup =
        pebsBlock(5, {{0, 1}}) + "\x02\xb3" + "\x0b" + "\x7d" + littleEndian(0x800000001234, 6);
    const std::string bytes = "junk" + syncPoint(1000) + pebsRecord(0x10) + byFup +
                              pebsBlock(4, {{0, 0x66}}) + "\x02\xf3" + pebsRecord(0x20);
    for (std::size_t pieceSize = 1; pieceSize <= bytes.size(); ++pieceSize) {
        const ParsedStream parsed = parseInPieces(bytes, pieceSize);
        REQUIRE(parsed.ips == std::vector<Address>{0x10, 0xffff800000001234, 0x20});
        REQUIRE(parsed.losses.overflows == 1);
        REQUIRE(parsed.losses.corruptStretches == 0);
    }
}

TEST_CASE("Corrupt PT bytes lose only the stretch up to the next synchronisation point", "[pt]") {
    const std::string before = syncPoint(1000) + pebsRecord(1);
    const std::string after = syncPoint(3000) + pebsRecord(3) + pebsRecord(4);
    std::mt19937 random(5);
    for (int round = 0; round < 2000; ++round) {
        std::string middle = pebsRecord(2) + pebsRecord(2);
        std::generate_n(middle.end() - 1 - random() % 24 - 8, 9,
                        [&] { return static_cast<char>(random()); });
        const ParsedStream parsed = parseInPieces(before + middle + after, 1 + random() % 200);
        REQUIRE(parsed.ips.size() >= 3);
        REQUIRE(parsed.ips.front() == 1);
        REQUIRE(std::vector(parsed.ips.end() - 2, parsed.ips.end()) == std::vector<Address>{3, 4});
        REQUIRE(parsed.clocks.back() == 3000);
    }

    PtWriter writer;
    writer.auxBuffer(before + "\x02\xff" + pebsRecord(2) + after, 0, 0, 0, 1000);
    const Profile profile = writer.load();
    CHECK(columnOf(profile, "ip") == PtCells{"0x1", "0x3", "0x4"});
    CHECK(hasNotice(profile, "corrupt Intel PT data"));
}

TEST_CASE("The PT clock follows MTC and CYC packets", "[pt]") {
    // The crystal stands at 0x13, which is 3 past an MTC, and 5 TSC ticks have gone since.
    const std::string start = syncPoint(1000) + "\x02\x73" + littleEndian(0x13, 3) +
                              littleEndian(5, 2) + "\x02\x03" + littleEndian(40, 2);
    const std::string twentyCycles = littleEndian(20 << 3 | 3, 1);
    const ParsedStream parsed = parseInPieces(
        start + twentyCycles + pebsRecord(1) + twentyCycles + "\x59\x04" + pebsRecord(2) +
            twentyCycles + pebsRecord(3),
        1000, {.mtcPeriod = 3, .tscNumerator = 10, .tscDenominator = 1, .nonTurboRatio = 20});
    CHECK(parsed.clocks == std::vector<std::uint64_t>{1010, 1125, 1135});
}

TEST_CASE("A PEBS record becomes a sample of each event whose counter it names", "[pt]") {
    PtWriter writer;
    writer.sideBand(RecordType::AuxOutputHardwareId, writer.words({0}), {.time = 600, .event = 1});
    writer.sideBand(RecordType::AuxOutputHardwareId, writer.words({1}), {.time = 600, .event = 2});
    writer.sideBand(RecordType::Switch, "", {.tid = 102, .time = 1500});
    const std::string access = pebsBlock(5, {{0, 0x7000}, {1, 10}, {2, 250ULL << 32 | 270}});
    const std::string abort = pebsBlock(5, {{2, 0}, {3, 6ULL << 32 | 9000}}) +
                              pebsBlock(1, {{2, 0x2a000001}, {5, 0xbb}}) +
                              pebsBlock(8, {{0, 0x100}, {1, 0x200}, {2, 1ULL << 63 | 7}});
    const std::string bytes =
        syncPoint(1000) + pebsRecord(0x10, access, 3) + syncPoint(2000) + pebsRecord(0x20, abort);
    // The cut lies inside a packet, and perf pads the first part.
    const std::size_t cut = bytes.size() - 21 - (bytes.size() % 8 == 5 ? 1 : 0);
    writer.auxBuffer(bytes.substr(0, cut), 0, 0, 0, 1000);
    writer.auxBuffer(bytes.substr(cut), cut, 0, 0, 2000);
    const Profile profile = writer.load();

    CHECK(columnOf(profile, "event") == PtCells{"loads", "stores", "loads"});
    CHECK(columnOf(profile, "tid") == PtCells{"101", "101", "102"});
    CHECK(columnOf(profile, "weight") == PtCells{"250", "250", "9000"});
    CHECK(columnOf(profile, "ins_lat") == PtCells{"270", "270", "0"});
    CHECK(columnOf(profile, "mem.latency") == PtCells{"250", "250", ""});
    CHECK(columnOf(profile, "mem.op") == PtCells{"load", "store", "load"});
    CHECK(columnOf(profile, "mem.level") == PtCells{"RAM", "RAM", ""});
    CHECK(columnOf(profile, "mem.abort_code") == PtCells{"", "", "0x2a"});

    std::map<std::string, DetailRow> rows;
    for (const DetailSection& section : describeSample(profile, 2)) {
        for (const DetailRow& row : section.rows) {
            rows[row.name] = row;
        }
    }
    CHECK(rows["BX"].value == "0xbb");
    CHECK(rows["0"].explanation == "0x100 → 0x200, mispredicted, 7 cycles");
    CHECK(rows["Transaction length"].value == "9,000 cycles");
}

TEST_CASE("Overlapping PT snapshots give each record once", "[pt]") {
    const auto stretch = [](std::uint64_t tsc) { return syncPoint(tsc) + pebsRecord(tsc); };
    PtWriter writer(true, true);
    writer.auxBuffer(stretch(1000) + stretch(2000), 0, 0, 0, 2000);
    writer.auxBuffer(stretch(2000) + stretch(3000), 0, 0, 0, 3000);
    CHECK(columnOf(writer.load(), "time") == PtCells{"1000", "2000", "3000"});
}

TEST_CASE("A PT trace without PEBS opens, and says what was not decoded", "[pt]") {
    PtWriter writer(false);
    writer.auxBuffer(syncPoint(1000), 0, 0, 0, 1000);
    const Profile profile = writer.load();
    CHECK(profile.trace->samples.size() == 0);
    CHECK(hasNotice(profile, "The Intel PT trace (32 B) was not decoded"));
}

} // namespace perfscope::test
