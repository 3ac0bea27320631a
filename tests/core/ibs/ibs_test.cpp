#include "core/decoders/ibs/ibs_layout.h"
#include "core/query/describe.h"
#include "tests/support/catch.h"
#include "tests/support/trace_writer.h"

#include <algorithm>

namespace perfscope::test {
namespace {

using IbsCells = std::vector<std::string>;

constexpr const char* kZen3 = "AuthenticAMD,25,1,1";
constexpr const char* kZen4 = "AuthenticAMD,25,17,1";
constexpr std::uint64_t kOpIsValid = 3U << 17;
constexpr std::uint64_t kFetchIsValid = 3ULL << 48;
/// A load with an address, which missed L1 and L2 and took 300 cycles.
constexpr std::uint64_t kMissingLoad = 1 | 1 << 7 | 1 << 17 | 1 << 20 | 300ULL << 32;
constexpr std::uint64_t kIsPrefetch = 1 << 21;

/// Event 0 samples operations and event 1 fetches, under names that say the opposite.
class IbsWriter : public TraceWriter {
public:
    explicit IbsWriter(const std::string& cpuid) {
        addEvent(
            {.name = "ibs_fetch", .type = 11, .sampleType = usualSampleType({SampleBit::Raw})});
        addEvent({.name = "ibs_op", .type = 12, .sampleType = usualSampleType({SampleBit::Raw})});
        setFeature(16, u32(2) + u32(11) + text("ibs_op") + u32(12) + text("ibs_fetch"));
        if (!cpuid.empty()) {
            setFeature(9, text(cpuid));
        }
        if (cpuid == kZen4) {
            setFeature(31,
                       u32(1) + u32(1) + text("zen4_ibs_extensions") + text("1") + text("ibs_op"));
        }
    }

    void registers(std::size_t event, const std::vector<std::uint64_t>& values) {
        sample({.at = {.time = ++time_, .event = event},
                .ip = 0x1000,
                .raw = u32(0x3ff) + words(values)});
    }
    void op(std::uint64_t data2, std::uint64_t data3, std::uint64_t control = kOpIsValid) {
        registers(0, {control, 0x1000, 0, data2, data3, 0x7000, 0x9000, 0});
    }
    void fetch(std::uint64_t control) {
        registers(1, {kFetchIsValid | control, 0x1000, 0x2000, 0});
    }

private:
    Nanoseconds time_ = 0;
};

DetailRow ibsRow(const Profile& profile, SampleIndex sample, const std::string& name) {
    for (const DetailSection& section : describeSample(profile, sample)) {
        if (const auto row = std::ranges::find(section.rows, name, &DetailRow::name);
            row != section.rows.end()) {
            return *row;
        }
    }
    return {};
}

} // namespace

TEST_CASE("IBS registers fill the memory fields", "[ibs]") {
    IbsWriter writer(kZen4);
    writer.op(3, kMissingLoad);
    writer.op(3 | 1 << 4, kMissingLoad);
    writer.op(1, kMissingLoad);
    writer.op(1 << 6, kMissingLoad);
    writer.op(0, 2 | 1 << 17);
    writer.op(0, 0);
    writer.op(3, kMissingLoad, 0);
    const Profile profile = writer.load();

    CHECK(columnOf(profile, "ibs.DataSrc") == IbsCells{"3", "3", "1", "8", "", "", ""});
    CHECK(columnOf(profile, "mem.level") ==
          IbsCells{"RAM", "remote RAM", "L3", "CXL", "L1", "", ""});
    CHECK(columnOf(profile, "mem.latency") == IbsCells{"300", "300", "300", "300", "", "", ""});
    CHECK(columnOf(profile, "mem.snoop")[2] == "HITM");
    CHECK(columnOf(profile, "mem.op")[4] == "store");
    CHECK(columnOf(profile, "mem.addr")[0] == "0x7000");
    CHECK(ibsRow(profile, 0, "DataSrc").explanation == "The data came from DRAM");
    CHECK(ibsRow(profile, 6, "LdOp").explanation == "Invalid, because En or Val is clear");
}

TEST_CASE("IBS errata hide fields, and an unknown CPU withholds them", "[ibs]") {
    const auto load = [](const std::string& cpuid) {
        IbsWriter writer(cpuid);
        writer.op(3, kMissingLoad | kIsPrefetch);
        writer.op(3, kMissingLoad);
        writer.fetch(1ULL << 51 | 1ULL << 52 | 1ULL << 53);
        return writer.load();
    };
    const Profile zen4 = load(kZen4);
    CHECK(columnOf(zen4, "ibs.L2Miss") == IbsCells{"1", "1", ""});
    CHECK(columnOf(zen4, "ibs.IcMiss")[2] == "1");
    CHECK(columnOf(zen4, "ibs.L1TlbPgSz")[2] == "2M");

    const Profile zen3 = load(kZen3);
    CHECK(columnOf(zen3, "ibs.L2Miss") == IbsCells{"", "1", ""});
    CHECK(columnOf(zen3, "mem.level") == IbsCells{"", "RAM", ""});
    CHECK(columnOf(zen3, "ibs.L1TlbPgSz")[2] == "16K");
    CHECK(ibsRow(zen3, 2, "IcMiss").explanation == "Hidden by erratum 1238");

    const Profile unknown = load("");
    CHECK(columnOf(unknown, "ibs.L2Miss") == IbsCells{"", "1", ""});
    CHECK(columnOf(unknown, "ibs.L1TlbPgSz")[2].empty());
    CHECK(ibsRow(unknown, 2, "IcMiss").explanation.starts_with("Withheld"));
    CHECK(hasNotice(unknown, "withheld"));

    const Profile hygon = load("HygonGenuine,24,0,1");
    CHECK(hygon.trace->fields.find("ibs.LdOp") == nullptr);
    CHECK(hasNotice(hygon, "not one of AMD's"));
}

TEST_CASE("IBS raw data that is too short gives no fields", "[ibs]") {
    IbsWriter writer(kZen4);
    writer.registers(0, {kOpIsValid, 0x1000, 0});
    writer.registers(0, {kOpIsValid, 0x1000, 1ULL << 37, 0, 0, 0, 0});
    const Profile profile = writer.load();
    CHECK(columnOf(profile, "ibs.BrnRet") == IbsCells{"", "1"});
    CHECK(columnOf(profile, "ibs.IbsBrTarget") == IbsCells{"", ""});
    CHECK(hasNotice(profile, "too short"));
}

} // namespace perfscope::test
