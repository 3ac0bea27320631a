#include "core/decoders/memory/memory_table.h"
#include "core/query/weighting.h"
#include "tests/support/catch.h"
#include "tests/support/environment.h"
#include "tests/support/memory_trace.h"

#include <random>

namespace perfscope::test {

using Cells = std::vector<std::string>;

TEST_CASE("A data source is decoded in all its parts", "[memory]") {
    MemoryTraceWriter writer;
    writer.access({0x1008, kLoadFromL1, 5});
    writer.access({0x1040, kLoadFromRemoteRam, 700});
    writer.access({0x1048, kLoadWithHitm | 2U << 24 | 4ULL << 40, 90});
    writer.access({0x2000, kStoreToL1});
    // A store that missed L1, as kernels before level numbers wrote it, with a TLB miss.
    writer.access({0x2000, 4 | 0xc << 5 | 1 << 19 | 1 << 24 | 0x14U << 26});
    // POWER: the L2 of another core of this node.
    writer.access({0x2000, 2 | 2 << 5 | 2ULL << 33 | 1ULL << 37 | 1ULL << 43, 60});
    const Profile profile = writer.load();

    CHECK(columnOf(profile, "mem.op") == Cells{"load", "load", "load", "store", "store", "load"});
    CHECK(columnOf(profile, "mem.level") ==
          Cells{"L1", "remote RAM", "L3", "L1", "L1 miss", "remote cache"});
    CHECK(columnOf(profile, "mem.latency") == Cells{"5", "700", "90", "", "", "60"});
    CHECK(columnOf(profile, "mem.snoop") == Cells{"none", "none", "HITM", "none", "", ""});
    CHECK(columnOf(profile, "mem.lock") == Cells{"no", "no", "yes", "no", "", "no"});
    CHECK(columnOf(profile, "mem.blocked")[2] == "address");
    CHECK(columnOf(profile, "mem.hops") == Cells{"", "1 hop", "", "", "", "other core, same node"});
    CHECK(columnOf(profile, "mem.tlb")[0] == "L1 or L2 hit");
    CHECK(columnOf(profile, "mem.tlb")[4] == "L2 miss");
    CHECK(columnOf(profile, "mem.line")[2] == "0x1040");
}

TEST_CASE("Any data source word survives decoding and encoding", "[memory]") {
    std::mt19937_64 random(1);
    for (int round = 0; round < 2000; ++round) {
        const std::uint64_t word = random() >> 13;
        REQUIRE(DataSource::decode(word).encode() == word);
        REQUIRE_FALSE(memoryLevelName(DataSource::decode(word).level()).empty());
    }
}

TEST_CASE("An address resolves to what was mapped there at the time", "[memory]") {
    MemoryTraceWriter writer;
    writer.mapData(100, {0x10000, 0x1000, "[heap]"});
    writer.mapData(100, {0x20000, 0x1000, "[stack]"});
    writer.mapData(100, {0x30000, 0x1000, "//anon"});
    for (const Address address :
         {0x10008UL, 0x20008UL, 0x30008UL, 0x40008UL, 0xffff888000000010UL, 0UL}) {
        writer.access({address});
    }
    writer.mapData(100, {0x30000, 0x1000, "/data/table"});
    writer.mapData(100, {0x10000, 0x8000, "[heap]"});
    writer.access({0x30008});
    writer.access({0x10010});
    const Profile profile = writer.load();

    CHECK(columnOf(profile, "mem.region") ==
          Cells{"heap", "stack", "anonymous", "", "kernel", "", "/data/table", "heap"});
    const MemoryTable& table = *profile.trace->decoded.memory;
    CHECK(table.page[0] == table.page[7]);
    CHECK(table.page[2] != table.page[6]);
}

TEST_CASE("An address resolves to its variable", "[memory]") {
    LoadOptions options;
    options.symbols.symfs = sourcePath("resources/demos/memory/symfs");
    const Profile profile = loadProfile(sourcePath("resources/demos/memory/perf.data"), options);
    const Cells functions = columnOf(profile, "sym");
    const Cells variables = columnOf(profile, "mem.sym");
    REQUIRE(std::ranges::contains(functions, "post_to_ledger"));
    for (std::size_t sample = 0; sample < functions.size(); ++sample) {
        REQUIRE(variables[sample] == (functions[sample] == "post_to_ledger" ? "receipts" : ""));
    }
}

TEST_CASE("The length of a transaction is not a latency", "[memory]") {
    MemoryTraceWriter writer;
    writer.access({.source = kNoDataSource, .weight = 90'000, .transaction = 0x32});
    writer.access({.source = kNoDataSource, .weight = 500, .transaction = 0x2a00000006});
    writer.access({.address = 0x1000, .source = kStoreToL1, .weight = 700, .transaction = 0x42});
    const Profile profile = writer.load();

    CHECK(columnOf(profile, "mem.latency") == Cells{"", "", ""});
    CHECK(columnOf(profile, "mem.abort") == Cells{"conflict", "explicit", "write capacity"});
    CHECK(columnOf(profile, "mem.abort_code") == Cells{"", "0x2a", ""});
    CHECK(columnOf(profile, "mem.abort_flags")[0] == "RTM, retry possible, conflict");
    CHECK_THROWS_AS(findWeighting(*profile.trace, "latency"), UsageError);
}

TEST_CASE("The parts of a weight have their architecture's names", "[memory]") {
    const auto [architecture, third] =
        GENERATE(std::pair{"x86_64", "retire_lat"}, std::pair{"ppc64le", "p_stage_cyc"},
                 std::pair{"aarch64", "weight3"});
    MemoryTraceWriter writer;
    writer.setFeature(6, writer.text(architecture));
    writer.access({0x10c0, kLoadFromL1, 7 | 8ULL << 32 | 9ULL << 48});
    const Profile profile = writer.load();

    CHECK(columnOf(profile, "mem.latency") == Cells{"7"});
    CHECK(columnOf(profile, "ins_lat") == Cells{"8"});
    CHECK(columnOf(profile, third) == Cells{"9"});
    CHECK(columnOf(profile, "mem.line")[0] ==
          (architecture == std::string("ppc64le") ? "0x1080" : "0x10c0"));
}

TEST_CASE("A DWARF recording is no memory trace, and one of page faults is", "[memory]") {
    const auto load = [](std::uint32_t type, std::uint64_t config, Address address) {
        TraceWriter writer;
        writer.addEvent({.type = type,
                         .config = config,
                         .sampleType = usualSampleType({SampleBit::Addr, SampleBit::DataSrc})});
        writer.sample({.ip = 0x401000, .addr = address, .dataSrc = kNoDataSource});
        return writer.load();
    };
    CHECK(load(kSoftwareEvent, 0, 0).trace->decoded.memory == nullptr);
    CHECK(load(kHardwareEvent, 0, 0x1234).trace->decoded.memory == nullptr);
    const Profile faults = load(kSoftwareEvent, 2, 0x1234);
    CHECK(columnOf(faults, "mem.page") == Cells{"0x1000"});
    CHECK(faults.trace->fields.find("mem.level") == nullptr);
}

TEST_CASE("NUMA nodes follow from the trace's topology", "[memory]") {
    HostFacts host;
    host.numaNodes = {{0, 0, "0-1,4"}, {3, 0, "2-3"}, {4, 0, "9-4000000000,x"}};
    host.memoryNodes = {{0, 0x1000, {true, false}}, {3, 0x1000, {false, false, true}}};
    const NumaNodes nodes(host);
    CHECK(nodes.ofCpu(4) == 0);
    CHECK(nodes.ofCpu(3) == 3);
    CHECK_FALSE(nodes.ofCpu(9));
    CHECK(nodes.ofAddress(0x2008) == 3);
    CHECK_FALSE(nodes.ofAddress(0x1008));
    CHECK_FALSE(nodes.ofAddress(0));
}

} // namespace perfscope::test
