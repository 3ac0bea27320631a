#include "core/query/dispatch/dispatch_summary.h"
#include "core/query/dispatch/interval_distribution.h"
#include "core/query/dispatch/steal_grid.h"
#include "core/query/dispatch/vcpu_phases.h"
#include "core/query/grouping.h"
#include "tests/support/catch.h"
#include "tests/support/dispatch_writer.h"
#include "tests/support/environment.h"

namespace perfscope::test {
namespace {

constexpr Nanoseconds kDispatchMs = 1'000'000;

TEST_CASE("The summary says who lost time, when, and which task paid", "[dispatch]") {
    const Profile profile = crowdedPartition().load();
    const DispatchSelection selection(profile, {});
    const DispatchSummary summary = summarizeDispatches(selection);
    CHECK(summary.total == DispatchTotals{5, 3'106'000, 4 * kDispatchMs, 2 * kDispatchMs});

    REQUIRE(summary.cpus.size() == 2);
    const VcpuTotals& victim = summary.cpus.front();
    CHECK(std::tuple(victim.cpu, victim.moves, victim.comparable, victim.processors) ==
          std::tuple(1, 1, 2, 2));
    CHECK(densestSteal(selection, 1, 0.9) == TimeRange{4 * kDispatchMs, 7'500'000});

    REQUIRE(summary.threads.size() == 3);
    CHECK(summary.threads[0].thread == threadWithTid(*profile.trace, 101));
    CHECK(summary.threads[0].steal == 3 * kDispatchMs);
    CHECK(summary.threads[1].thread == threadWithTid(*profile.trace, 102));
    CHECK(summary.matrix.at({4, 7}).entries == 3);
    CHECK(summary.byReason(ReasonKind::Dispatch).size() == 3);
    CHECK(std::pair(summary.worst[1].cpu, summary.worst[1].position) ==
          std::pair<CpuNumber, std::size_t>(1, 1));
}

TEST_CASE("Dispatch queries follow the range and the filter, but not the event", "[dispatch]") {
    const Profile profile = crowdedPartition().load();
    const auto stealOf = [&](const Selection& selection) {
        return summarizeDispatches({profile, selection}).total.steal;
    };
    CHECK(stealOf({.event = EventId{1}}) == 3'106'000);
    CHECK(stealOf({.range = TimeRange{4 * kDispatchMs, 6'500'000}}) == 2'004'000);
    CHECK(stealOf({.filter = "comm == \"web\""}) == 100'000);
    CHECK(stealOf({.range = TimeRange{20 * kDispatchMs, 30 * kDispatchMs}}) == 0);

    const Summary queued =
        distributionOf({profile, {.filter = "cpu == 1"}}, kDispatchIntervals[2]).summary;
    CHECK(std::tuple(queued.count, queued.p50, queued.max) ==
          std::tuple(3, 1 * kDispatchMs, 1'500'000));
}

TEST_CASE("Two codes with one name are one reason", "[dispatch]") {
    DispatchWriter writer;
    writer.log(0, {{.dispatch = 1, .timebase = 100}, {.dispatch = 5, .timebase = 200}});
    const Profile profile = writer.load();
    const auto reasons = summarizeDispatches({profile, {}}).byReason(ReasonKind::Dispatch);
    REQUIRE(reasons.size() == 1);
    CHECK(reasons.front().entries == 2);
}

TEST_CASE("The heat map spreads a steal over the time that it lasted", "[dispatch]") {
    const Profile profile = crowdedPartition().load();
    const DispatchSelection selection(profile, {});
    const HeatArea area{{1 * kDispatchMs, 11 * kDispatchMs}, 0, 2};
    const StealGrid each = stealGrid(selection, {area, 10, 2});
    std::vector<Nanoseconds> victim(10);
    for (std::size_t column = 0; column < victim.size(); ++column) {
        victim[column] = each.heat.at(column, 1) / 1000;
    }
    CHECK(victim == std::vector<Nanoseconds>{0, 0, 0, 1000, 1000, 500, 500, 0, 100, 0});

    const StealGrid shared = stealGrid(selection, {area, 10, 1});
    CHECK(shared.heat.at(4, 0) == 1 * kDispatchMs);
    CHECK(shared.cpuOf(shared.heat.window.cell(4, 0)) == 1);
}

TEST_CASE("The time before a probable loss is not running time", "[dispatch]") {
    DispatchWriter writer;
    writer.log(0, {{.queued = 10, .ready = 20, .waiting = 70, .timebase = 1000},
                   {.preempt = 3, .waiting = 50, .timebase = 1300}});
    writer.auxBuffer(DispatchSlot{.queued = 5, .timebase = 2000}.bytes(), 4800, 0, 0);
    const Profile profile = writer.load();
    const DispatchLog& log = *timedDispatchLog(*profile.trace);
    const PhaseCategories categories(log, ReasonKind::Preempt);
    const IntervalIndex index(VcpuPhases(log, 0, categories), categories.size());
    // Steal after H_CEDE and after H_CONFER; then waiting, running, ceded and lost.
    CHECK(index.covered({0, 9000}) == std::vector<Nanoseconds>{35, 0, 50, 200, 70, 650});
    CHECK(index.intervals().queuedFrom(0) == 1090);
}

TEST_CASE("The summary has the numbers of a report, on the bundled demo", "[dispatch]") {
    const Profile profile = loadProfile(sourcePath("resources/demos/dispatch/perf.data"));
    const Trace& trace = *profile.trace;
    const DispatchSummary summary = summarizeDispatches({profile, {}});
    const std::vector<Field> by{trace.fields.require("dtl.preempt_reason")};
    const std::vector<Field> summed{trace.fields.require("dtl.steal_ns")};
    const std::vector<Group> groups = groupSamples(
        profile, selectSamples(profile, {.event = timedDispatchLog(trace)->event}), by, summed);

    const std::vector<ReasonTotals> reasons = summary.byReason(ReasonKind::Preempt);
    REQUIRE(groups.size() == 4);
    REQUIRE(reasons.size() == 4);
    for (const Group& group : groups) {
        const auto row = std::ranges::find(reasons, *group.keys[0], &ReasonTotals::reason);
        CHECK(row->entries == group.samples);
        CHECK(row->steal == group.sums[0]);
    }
    CHECK(summary.worst.size() == DispatchSummary::kWorstCount);
    CHECK(summary.worst.front().steal == summary.total.longestSteal);
}

} // namespace
} // namespace perfscope::test
