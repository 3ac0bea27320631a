#include "core/query/calls/tree_table.h"
#include "core/query/report.h"
#include "core/query/timeline/track_index.h"
#include "core/store/cpu_event.h"
#include "tests/support/catch.h"
#include "tests/support/exporting.h"
#include "tests/support/results.h"
#include "tests/support/subjects.h"

namespace perfscope::test {
namespace {

/// 55 samples of cycles on one kind of core and 45 on the other, and instructions likewise.
Profile hybridProfile() {
    TraceWriter writer;
    for (const char* name : {"cpu_core/cycles/P", "cpu_atom/cycles/P", "cpu_core/instructions:u/",
                             "cpu_atom/instructions:u/"}) {
        writer.addEvent({.name = name,
                         .type = kHardwareEvent,
                         .config = std::string_view(name).ends_with('P') ? 0U : 1U,
                         .period = 1000,
                         .flags = bitsOf({AttrFlag::SampleIdAll, AttrFlag::Frequency})});
    }
    writer.map({}, {.start = 0x1000, .size = 0x1000, .path = "/absent/program"});
    for (Nanoseconds time = 0; time < 200; ++time) {
        writer.sample(
            {.at = {.time = time + 1, .event = time / 100 * 2 + (time % 100 < 55 ? 0 : 1)},
             .period = time < 100 ? 10U : 20U,
             .callchain = {0x1010}});
    }
    return writer.load();
}

TEST_CASE("events that differ only in the kind of core are one", "[load]") {
    const Profile profile = hybridProfile();
    const Trace& trace = *profile.trace;
    const EventId cycles = *defaultEvent(trace);
    CHECK(trace.events[cycles].name == "cycles");
    CHECK(findEvent(trace, "cycles") == cycles);
    CHECK(findEvent(trace, "cycles:P") == cycles);
    CHECK(selectSamples(profile, {cycles}).size() == 100);
    CHECK(selectSamples(profile, {.filter = "event == cycles"}).size() == 100);
    CHECK(TrackIndex(trace, selectSamples(profile, {cycles})).size() == 100);
    CHECK(exported("folded", {profile}) == "[program] 1000\n");

    const ResultTable report = makeReport({profile}, {});
    CHECK(shownIn(report, "event") == std::vector<std::string>{"cycles", "instructions:u"});
    CHECK(shownIn(report, "samples") == std::vector<std::string>{"100", "100"});
    const auto costs = treeCosts({profile}, TreeGrouping::None, usualTreeEvents(trace), {});
    REQUIRE(costs->series.size() == 2);
    CHECK(costs->series[1].total == 2000);
    CHECK(usualRatio(*costs) == SeriesRatio{"cycles", "instructions:u"});
}

TEST_CASE("samples keep their recorded event, which selects that part", "[load]") {
    const Profile profile = hybridProfile();
    CHECK(tallyOf(profile, "event")["cpu_atom/cycles/P"] == 45);
    const Scope part{
        profile, {findEvent(*profile.trace, GENERATE("cpu_atom/cycles/P", "cpu_atom/cycles/"))}};
    const ResultTable report = makeReport(part, {});
    CHECK(shownIn(report, "event") == std::vector<std::string>{"cpu_atom/cycles/P"});
    CHECK(totalIn(report, "samples") == 45);

    Scope compared = part;
    compared.baseline = baselineFor(profile, part.selection, hybridProfile(), {});
    CHECK(shownIn(makeReport(compared, {}), "baseline_samples") == std::vector<std::string>{"45"});
}

TEST_CASE("a hybrid trace is compared whole, also with one of a plain CPU", "[load]") {
    const Profile hybrid = hybridProfile();
    TraceWriter writer;
    writer.addEvent({.name = "cycles:P", .type = kHardwareEvent});
    writer.sample({.callchain = {0x10}});
    const Profile plain = writer.load();
    const auto baselineSamples = [](const Profile& now, const Profile& before) {
        return totalIn(
            makeReport({.profile = now, .baseline = baselineFor(now, {}, before, {})}, {}),
            "baseline_samples");
    };
    CHECK(baselineSamples(hybrid, hybridProfile()) == 200);
    CHECK(baselineSamples(plain, hybrid) == 100);
    CHECK(baselineSamples(hybrid, plain) == 1);
}

TEST_CASE("wall-clock time counts the running on both kinds of core", "[load]") {
    TraceWriter writer;
    for (const char* name : {"cpu_core/cycles/", "cpu_atom/cycles/"}) {
        writer.addEvent({.name = name,
                         .type = kHardwareEvent,
                         .flags = bitsOf({AttrFlag::SampleIdAll, AttrFlag::ContextSwitch})});
    }
    writer.map({}, {.start = 0x1000, .size = 0x1000, .path = "/absent/on_p_core"});
    writer.map({}, {.start = 0x2000, .size = 0x1000, .path = "/absent/on_e_core"});
    constexpr std::uint16_t kSwitchOut = 1U << 13;
    writer.sideBand(RecordType::Switch, "", {.time = 1000});
    writer.sample({.at = {.time = 1100}, .period = 30, .callchain = {0x1010}});
    writer.sample({.at = {.time = 1200, .event = 1}, .period = 10, .callchain = {0x2010}});
    writer.sideBand(RecordType::Switch, "", {.time = 1400}, kSwitchOut);
    CHECK(exported("folded", {writer.load(), {.range = TimeRange{1000, 1400}, .weight = "wall"}}) ==
          "[on_p_core] 300\n[on_e_core] 100\n");
}

TEST_CASE("stalled cycles are not CPU time", "[load]") {
    const auto profiles = [](const char* name) {
        Event event;
        event.name = name;
        event.attr.config = 7;
        return profilesTheCpu(event);
    };
    CHECK(profiles("cpu_core/cycles:ppp/"));
    CHECK(profiles("armv8_pmuv3_0/cpu_cycles/"));
    CHECK_FALSE(profiles("stalled-cycles-frontend"));
    CHECK_FALSE(profiles("cpu/l1d_pend_miss.pending_cycles/"));
}

} // namespace

} // namespace perfscope::test
