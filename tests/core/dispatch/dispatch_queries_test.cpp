#include "core/query/dispatch/dispatch_summary.h"
#include "core/query/dispatch/dispatch_tables.h"
#include "core/query/dispatch/steal_grid.h"
#include "core/query/dispatch/vcpu_phases.h"
#include "core/query/report.h"
#include "tests/support/catch.h"
#include "tests/support/dispatch_writer.h"
#include "tests/support/environment.h"
#include "tests/support/results.h"

#include <tuple>

namespace perfscope::test {
namespace {

constexpr Nanoseconds kDispatchMs = 1'000'000;

TEST_CASE("The summary says who lost time, when, and which task paid", "[dispatch]") {
    const Profile profile = crowdedPartition().load();
    const Scope scope{profile};
    CHECK(summarizeDispatches(scope).victim == 1);
    CHECK(densestSteal({profile, {}}, 1, 0.9) == TimeRange{4 * kDispatchMs, 7'500'000});

    const ResultTable cpus = stealByVcpu(scope);
    CHECK(std::array{totalIn(cpus, "Entries"), totalIn(cpus, "Steal"), totalIn(cpus, "Waiting")} ==
          std::array{5.0, 3'106'000.0, 4e6});
    CHECK(shownIn(cpus, "vCPU") == std::vector<std::string>{"1", "0"});
    CHECK(std::array{numberIn(cpus, 0, "Worst"), numberIn(cpus, 0, "Moves"),
                     numberIn(cpus, 0, "Moved"),
                     numberIn(cpus, 0, "Processors")} == std::array{2e6, 1.0, 0.5, 2.0});

    const ResultTable tasks = stealByTask(scope);
    CHECK(shownIn(tasks, "Task") ==
          std::vector<std::string>{"db (101)", "web (102)", "idle, waking up"});
    CHECK(valueIn(tasks, 0, "Steal") == 3 * kDispatchMs);
    CHECK(valueIn(reasonMatrix(scope, 0), 0, std::string(reasonName(ReasonKind::Dispatch, 7))) ==
          3);
    CHECK(stealByReason(scope, ReasonKind::Dispatch).size() == 3);
    CHECK(worstDispatches(scope).linkAt(1).moment == Moment{{6'500'000, 7'500'000}, {}, 1});
}

TEST_CASE("Dispatch queries follow the range and the filter, but not the event", "[dispatch]") {
    const Profile profile = crowdedPartition().load();
    const auto stealOf = [&](const Selection& selection) {
        return totalIn(stealByVcpu({profile, selection}), "Steal");
    };
    CHECK(stealOf({.event = EventId{1}}) == 3'106'000);
    CHECK(stealOf({.range = TimeRange{4 * kDispatchMs, 6'500'000}}) == 2'004'000);
    CHECK(stealOf({.filter = "comm == \"web\""}) == 100'000);
    CHECK(stealOf({.range = TimeRange{20 * kDispatchMs, 30 * kDispatchMs}}) == 0);

    const Summary queued = intervalLengths({profile, {.filter = "cpu == 1"}})[2].summary;
    CHECK(std::tuple(queued.count, queued.p50, queued.max) ==
          std::tuple(3, 1 * kDispatchMs, 1'500'000));
}

TEST_CASE("Two codes with one name are one reason", "[dispatch]") {
    DispatchWriter writer;
    writer.log(0, {{.dispatch = 1, .timebase = 100}, {.dispatch = 5, .timebase = 200}});
    const Profile profile = writer.load();
    const ResultTable reasons = stealByReason({profile}, ReasonKind::Dispatch);
    REQUIRE(reasons.size() == 1);
    CHECK(valueIn(reasons, 0, "Entries") == 2);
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
    const Scope scope{profile, {.event = timedDispatchLog(*profile.trace)->event}};
    const ResultTable report =
        makeReport(scope, {.by = {"dtl.preempt_reason"}, .sums = {"dtl.steal_ns"}});
    const ResultTable reasons = stealByReason(scope, ReasonKind::Preempt);
    REQUIRE(report.size() == 4);
    CHECK(shownIn(reasons, "Preempt reason") == shownIn(report, "dtl.preempt_reason"));
    CHECK(shownIn(reasons, "Entries") == shownIn(report, "samples"));
    CHECK(shownIn(reasons, "Steal") == shownIn(report, "dtl.steal_ns"));
    CHECK(
        totalIn(makeReport({profile, {.filter = "kind == dispatch"}}, {"spans", {}, {"stolen_ns"}}),
                "stolen_ns") == Approx(totalIn(reasons, "Steal")));
    CHECK(worstDispatches(scope).size() == 100);
    CHECK(valueIn(worstDispatches(scope), 0, "Steal") == valueIn(stealByVcpu(scope), 0, "Worst"));
}

} // namespace
} // namespace perfscope::test
