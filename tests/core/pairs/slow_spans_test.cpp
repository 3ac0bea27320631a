#include "core/query/named_tables.h"
#include "core/query/spans/critical_path.h"
#include "core/query/spans/operation.h"
#include "core/query/spans/span_tables.h"
#include "core/query/spans/why_tables.h"
#include "core/query/within.h"
#include "tests/support/catch.h"
#include "tests/support/pair_writer.h"
#include "tests/support/results.h"

#include <random>

namespace perfscope::test {
namespace {

constexpr const char* kSlowRequests = "name == \"serve\" && duration > 1ms";

ResultTable serverTable(std::string_view name, const Selection& selection = {},
                        const std::string& subject = {}) {
    static const Profile profile = serverWithSlowRequests().load();
    return findNamedTable(*profile.trace, name)
        .make({profile, selection}, {.subject = subject}, {});
}

} // namespace

TEST_CASE("Spans by name have their count, total and percentiles", "[spans]") {
    const ResultTable table = serverTable("spans-by-name");
    CHECK(shownIn(table, "Name") == std::vector<std::string>{"serve", "futex"});
    CHECK(numberIn(table, 0, "Count") == 23);
    CHECK(numberIn(table, 0, "Total") == 18'300'000);
    CHECK(numberIn(table, 0, "p50") == 100'000);
    CHECK(numberIn(table, 0, "Max") == 7'100'000);
}

TEST_CASE("Errors are counted, and open spans stay out of percentiles", "[spans]") {
    PairWriter writer;
    writer.addSystemCalls();
    writer.call(101, {100, 110}, kRead, -11);
    writer.call(101, {200, 230}, kRead, 5);
    writer.enter(PairWriter::on(101, 300), kRead);
    writer.call(102, {9000, 9001}, kWrite);
    const ResultTable table = spansByName({writer.load()});
    CHECK(numberIn(table, 0, "Count") == 3);
    CHECK(numberIn(table, 0, "Errors") == 1);
    CHECK(numberIn(table, 0, "Max") == 30);
}

TEST_CASE("A span's fields say how its thread spent it", "[spans]") {
    CHECK(listedRows(serverWithSlowRequests().load(), "spans",
                     {"duration", "running_ns", "runnable_ns", "blocked_ns"},
                     {.filter = kSlowRequests}) ==
          "4100000 4100000 0 0, 5100000 100001 0 4999999, "
          "7100000 100000 1000000 6000000");
}

TEST_CASE("Each slow span has its own cause", "[spans]") {
    const std::vector<std::string> causes =
        shownIn(serverTable("slowest-spans", {}, "name == \"serve\""), "Mostly");
    REQUIRE(causes.size() == 23);
    CHECK_THAT(causes[0], ContainsSubstring("Blocked") && ContainsSubstring("indexer (102)"));
    CHECK_THAT(causes[1], ContainsSubstring("Blocked") && ContainsSubstring("interrupt"));
    CHECK_THAT(causes[2], ContainsSubstring("Running"));
}

TEST_CASE("The time of a span is split by use, with who caused each wait", "[spans]") {
    const Profile profile = serverWithSlowRequests().load();
    const ThreadTime request{threadWithTid(*profile.trace, 101), {30'000'000, 37'100'000}};
    const Explanation why = Explainer(profile, request.range, {}).explain({&request, 1});
    REQUIRE(why.parts.size() == 3);
    CHECK(why.parts[0].use == TimeUse::Blocked);
    CHECK(why.parts[0].time == 6'000'000);
    CHECK_THAT(why.parts[0].cause, ContainsSubstring("indexer (102)"));
    CHECK(why.parts[1].use == TimeUse::Runnable);
    CHECK(why.parts[1].time == 1'000'000);
    CHECK_THAT(why.parts[1].cause, ContainsSubstring("hog (103)"));
    CHECK(why.timeOf(TimeUse::Running) == 100'000);

    std::vector<std::pair<std::int32_t, Nanoseconds>> steps;
    for (const PathStep& step : criticalPath(*profile.trace, request)) {
        steps.emplace_back(profile.trace->tasks.threads[step.thread].tid, step.range.duration());
    }
    CHECK(steps == decltype(steps){{102, 6'000'000}, {101, 1'000'000}, {101, 100'000}});
}

TEST_CASE("A block request is explained by what its issuer did meanwhile", "[spans]") {
    PairWriter writer;
    writer.addSchedulerTracepoints();
    writer.declare("block:block_rq_issue", {"sector", "nr_sector", "rwbs[16]"});
    writer.declare("block:block_rq_complete", {"sector", "nr_sector", "rwbs[16]"});
    writer.schedSwitch(1000, 0, 0, Leaving::Preempted, 101);
    writer.emit("block:block_rq_issue", PairWriter::on(101, 1050), {800, 8, "W"});
    writer.schedSwitch(1100, 0, 101, Leaving::OnDisk, 0);
    writer.emit("block:block_rq_complete", PairWriter::on(0, 1500), {800, 8, "W"});
    writer.schedSwitch(1600, 0, 0, Leaving::Preempted, 101);
    const Profile profile = writer.load();
    CHECK(explainSpans({profile}, operationRows(*profile.trace)[0]).headline ==
          "write took 450 ns. Its issuer, task-101 (101), spent those 450 ns: 400 ns blocked, 50 "
          "ns running.");
}

TEST_CASE("The parts of any stretch, and its critical path, add up to it", "[spans][property]") {
    const Profile profile =
        GENERATE(false, true) ? serverWithSlowRequests().load() : chainOfThreeThreads().load();
    const Trace& trace = *profile.trace;
    const Explainer explainer(profile, trace.span, {});
    std::mt19937_64 random(7);
    for (int round = 0; round < 200; ++round) {
        const Nanoseconds begin = trace.span.begin + random() % trace.span.duration();
        const ThreadTime time{threadWithTid(trace, 101 + round % 3),
                              {begin, begin + 1 + random() % (trace.span.end - begin)}};
        REQUIRE(explainer.explain({&time, 1}).total() == time.range.duration());
        Nanoseconds reached = begin;
        for (const PathStep& step : criticalPath(trace, time)) {
            REQUIRE(std::exchange(reached, step.range.end) == step.range.begin);
        }
        REQUIRE(reached == time.range.end);
    }
}

TEST_CASE("Within spans, only what their own thread did in them is selected", "[spans]") {
    const Profile profile = serverWithSlowRequests().load();
    Selection selection{.event = EventId{0}, .within = kSlowRequests};
    CHECK(spanCountOf(profile, selection) == 3);
    CHECK(selectSamples(profile, selection).size() == 43);

    selection.filter = "name == \"Running\"";
    CHECK(listedRows(profile, "spans", {"tid", "duration"}, selection) ==
          "101 4100001, 101 100000, 101 100000");
    selection.within = "nosuch > 1";
    CHECK_THROWS_WITH(selectSamples(profile, selection), ContainsSubstring("nosuch"));
}

TEST_CASE("The typical spans are the others of the same name", "[spans]") {
    const Profile profile = serverWithSlowRequests().load();
    CHECK(spanCountOf(profile, {.within = typicalSpans({profile}, kSlowRequests)}) == 20);
    CHECK(typicalSpans({profile}, "name == \"futex\"").empty());
}

TEST_CASE("Waits are summed by futex, by waker, and runs by length", "[spans]") {
    const ResultTable futexes = serverTable("waits-by-futex");
    CHECK(shownIn(futexes, "Futex") == std::vector<std::string>{"0x7700"});
    CHECK(numberIn(futexes, 0, "Waited") == 7'000'000);

    const ResultTable wakers = serverTable("who-wakes-whom");
    CHECK(numberIn(wakers, positionWith(wakers, "Waker", "indexer"), "Blocked") == 6'000'000);

    CHECK(numberIn(serverTable("longest-runs"), 0, "Length") == 19'000'001);
}

} // namespace perfscope::test
