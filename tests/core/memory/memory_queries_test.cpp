#include "core/query/memory/access_heat.h"
#include "core/query/memory/access_tables.h"
#include "core/query/memory/findings.h"
#include "core/query/memory/memory_selection.h"
#include "core/query/report.h"
#include "core/query/stack_costs.h"
#include "tests/support/catch.h"
#include "tests/support/environment.h"
#include "tests/support/memory_trace.h"
#include "tests/support/results.h"

#include <numeric>
#include <random>

namespace perfscope::test {
namespace {

Profile randomAccesses(int count) {
    constexpr std::array kSources{kLoadFromL1, kLoadFromRam, kLoadWithHitm, kStoreToL1};
    std::mt19937_64 random(7);
    MemoryTraceWriter writer;
    for (const std::int32_t pid : {100, 200}) {
        writer.mapData(pid, {0x100000, 0x8000, "[heap]"});
        writer.mapData(pid, {0x7f0000000000, 0x40000, "//anon"});
    }
    for (int index = 0; index < count; ++index) {
        const std::int32_t pid = random() % 2 == 0 ? 100 : 200;
        const Address address =
            (random() % 2 == 0 ? 0x100000 : 0x7f0000000000) + random() % 0x10000;
        writer.access(
            {random() % 9 == 0 ? 0 : address, kSources[random() % 4], random() % 6000, pid, pid});
    }
    return writer.load();
}

RowSet matching(const Profile& profile, const std::string& filter) {
    return selectSamples(profile, {.filter = filter});
}

Sharing sharingOf(std::initializer_list<AccessSpec> accesses) {
    MemoryTraceWriter writer;
    for (const AccessSpec& access : accesses) {
        writer.access(access, 10);
    }
    return findContention(writer.load(), {.event = EventId{0}}).listed.at(0).sharing;
}

} // namespace

TEST_CASE("Each group's filter finds exactly its samples", "[memory]") {
    const Profile profile = randomAccesses(20'000);
    const RowSet all = matching(profile, "");
    const std::vector<AccessGrouping> groupings = accessGroupings(*profile.trace);
    CHECK(groupings.size() == 4);
    for (const AccessGrouping& grouping : groupings) {
        const ResultTable groups = groupAccesses({profile}, grouping);
        CHECK(totalIn(groups, "Samples") == all.size());
        for (std::size_t row = 0; row < groups.size(); ++row) {
            const LatencyDistribution found =
                latencyDistribution({profile, {.filter = groups.linkAt(row).filter}});
            REQUIRE(found.accesses == valueIn(groups, row, "Samples"));
            REQUIRE(found.summary.total == numberIn(groups, row, "Total cycles"));
            REQUIRE(found.summary.p99 == numberIn(groups, row, "p99"));
        }
    }
}

TEST_CASE("Each cell of a heat map counts the samples that its filter finds", "[memory]") {
    const Profile profile = randomAccesses(3000);
    const Trace& trace = *profile.trace;
    const RowSet all = matching(profile, "");
    const AddressAxis axis(profile, all);
    CHECK(axis.bands().size() == 6);
    const HeatGrid addresses = addressHeat(trace, all, axis, {{trace.span, 0, 1}, 3, 17});
    const HeatGrid latencies = latencyHeat(trace, all, {{trace.span, 0.3, 53}, 3, 17});
    CHECK(addresses.points.empty());
    for (std::size_t column = 0; column < 3; ++column) {
        for (std::size_t row = 0; row < 17; ++row) {
            const auto count = [&](const HeatArea& cell, const std::string& filter) {
                return selectSamples(profile, {.range = cell.time, .filter = filter}).size();
            };
            const HeatArea place = addresses.window.cell(column, row);
            REQUIRE(count(place, axis.filter(place.low, place.high)) == addresses.at(column, row));
            const HeatArea cycles = latencies.window.cell(column, row);
            REQUIRE(
                count(cycles, rangeFilter("mem.latency", {valueAtLogPosition(cycles.low),
                                                          valueAtLogPosition(cycles.high) - 1})) ==
                latencies.at(column, row));
        }
    }
    const TimeRange brief{trace.samples.time[10], trace.samples.time[30]};
    const HeatGrid close = addressHeat(trace, all, axis, {{brief, 0, 1}, 3, 17});
    REQUIRE(close.points.size() ==
            selectSamples(profile, {.range = brief, .filter = "addr != 0"}).size());
    CHECK(axis.addressAt(close.points[0].position - 1e-12) ==
          memoryTableOf(trace).address(close.points[0].id));
}

TEST_CASE("False sharing is told from true", "[memory]") {
    const AccessSpec firstReads{0x1000, kLoadWithHitm, 100, 101};
    CHECK(sharingOf({firstReads, {0x1008, kStoreToL1, 0, 102}}) == Sharing::False);
    CHECK(sharingOf({firstReads, {0x1000, kStoreToL1, 0, 102}}) == Sharing::True);
    // Reading the same bytes does not make it true, when only others are written.
    CHECK(
        sharingOf({firstReads, {0x1000, kLoadWithHitm, 100, 103}, {0x1008, kStoreToL1, 0, 102}}) ==
        Sharing::False);
    CHECK(
        sharingOf({firstReads, {0x1010, kLoadWithHitm, 100, 101}, {0x1000, kStoreToL1, 0, 102}}) ==
        Sharing::Mixed);
    CHECK(sharingOf({firstReads, {0x1008, kLoadWithHitm, 100, 102}}) == Sharing::LikelyFalse);
    CHECK(sharingOf({firstReads, {0x1000, kLoadWithHitm, 100, 102}}) == Sharing::LikelyTrue);
    CHECK(sharingOf({firstReads, {0x1040, kStoreToL1, 0, 102}}) == Sharing::Unknown);
}

TEST_CASE("Processes contend for a line only where they share the memory", "[memory]") {
    const bool shared = GENERATE(false, true);
    MemoryTraceWriter writer;
    writer.mapData(100,
                   {.start = 0x10000, .size = 0x1000, .path = "/dev/shm/queue", .shared = shared});
    writer.mapData(200,
                   {.start = 0x50000, .size = 0x1000, .path = "/dev/shm/queue", .shared = shared});
    writer.access({0x10040, kLoadWithHitm, 100, 100, 100}, 3);
    writer.access({0x50048, kLoadWithRemoteHitm, 300, 200, 200}, 2);
    const Profile profile = writer.load();
    const Contention contention = findContention(profile, {});

    REQUIRE(contention.lineCount == (shared ? 1 : 2));
    const ContendedLine& line = contention.listed.front();
    CHECK(line.counts.localHitm == 3);
    CHECK(line.counts.remoteHitm == (shared ? 2 : 0));
    CHECK(matching(profile, line.filter(*profile.trace)).size() == (shared ? 5 : 3));
}

TEST_CASE("Aborts are grouped by cause and code", "[memory]") {
    MemoryTraceWriter writer;
    writer.access({.source = kNoDataSource, .weight = 100, .transaction = 0x32}, 2);
    writer.access({.source = kNoDataSource, .weight = 400, .transaction = 0x22});
    writer.access({.source = kNoDataSource, .transaction = 0xff00000006});
    writer.access({0x1000});
    const Profile profile = writer.load();
    const ResultTable groups = groupAborts({profile});

    REQUIRE(groups.size() == 2);
    CHECK(shownIn(groups, "Cause").front() == "conflict");
    CHECK(valueIn(groups, 0, "Retryable") == 2);
    CHECK(valueIn(groups, 0, "Mean length") == 200);
    CHECK(matching(profile, groups.linkAt(0).filter).size() == 3);
    CHECK(valueIn(groups, 1, "Code") == 0xff);
    CHECK(matching(profile, groups.linkAt(1).filter).size() == 1);
}

TEST_CASE("A report of latency by level has the order and shares of the window", "[memory]") {
    const Scope scope{randomAccesses(500), {.event = EventId{0}}};
    const ResultTable report = makeReport(scope, {.by = {"mem.level"}, .sums = {"mem.latency"}});
    const ResultTable levels = groupAccesses(scope, accessGroupings(scope.trace()).front());
    CHECK(shownIn(report, "mem.level") == shownIn(levels, "Level"));
    CHECK(numberIn(report, 0, "share") == numberIn(levels, 0, "Share"));
}

// The numbers are those that `perf mem report` and `perf c2c report` print for this trace.
TEST_CASE("The totals of the reference memory trace are perf's", "[memory]") {
    const auto path = referenceTrace("simulated/memory.data");
    if (!path) {
        return;
    }
    const Profile profile = loadProfile(*path);
    const Selection loads{.event = EventId{0}, .weight = "latency"};
    const ResultTable levels =
        groupAccesses({profile, loads}, accessGroupings(*profile.trace).front());
    CHECK(totalIn(levels, "Total cycles") == 1'050'932);
    std::map<std::string, std::uint64_t> counts;
    for (std::size_t row = 0; row < levels.size(); ++row) {
        counts[shownIn(levels, "Level")[row]] = *valueIn(levels, row, "Samples");
    }
    CHECK(counts == decltype(counts){{"L1", 3544},
                                     {"LFB", 220},
                                     {"L2", 494},
                                     {"L3", 1102},
                                     {"RAM", 1325},
                                     {"remote RAM", 695}});

    const Costs costs = stackCosts(profile, loads, CostSplit::ByStack);
    CHECK(std::transform_reduce(costs.stacks.begin(), costs.stacks.end(), std::uint64_t{0},
                                std::plus(),
                                [](const StackCost& cost) { return cost.amount; }) == 1'050'932);

    const Contention contention = findContention(profile, loads);
    REQUIRE(contention.lineCount == 1);
    CHECK(contention.listed[0].counts.localHitm == 890);
    CHECK(contention.listed[0].counts.stores == 620);
    CHECK(contention.listed[0].sharing == Sharing::False);
}

} // namespace perfscope::test
