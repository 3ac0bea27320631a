#include "core/query/counters/counter_tracks.h"
#include "tests/support/catch.h"
#include "tests/support/pair_writer.h"

#include <cmath>

namespace perfscope::test {

TEST_CASE("Frequency and idle state belong to the CPU that the payload names", "[counters]") {
    PairWriter writer;
    writer.declare("power:cpu_frequency", {"state", "cpu_id"});
    writer.declare("power:cpu_idle", {"state", "cpu_id"});
    writer.emit("power:cpu_idle", PairWriter::on(0, 0), {2, 0});
    writer.emit("power:cpu_frequency", PairWriter::on(101, 100), {1'000'000, 3});
    writer.emit("power:cpu_frequency", PairWriter::on(101, 250), {3'000'000, 3});
    writer.emit("power:cpu_idle", PairWriter::on(0, 400), {4'294'967'295, 0});
    const Profile profile = writer.load();
    CHECK(listedRows(profile, "counters", {"name", "cpu", "time", "value"}) ==
          "cpu_frequency 3 100 1000000, cpu_frequency 3 250 3000000, cpu_idle 0 0 2, "
          "cpu_idle 0 400 -1");

    const auto tracks = makeStateCounterTracks(*profile.trace, CounterKind::Frequency);
    REQUIRE(tracks->tracks == std::vector{TrackKey::ofCpu(3)});
    const std::vector<double> values =
        tracks->valuesOf(tracks->tracks[0], std::vector<Nanoseconds>{0, 100, 200, 300});
    CHECK(std::isnan(values[0]));
    CHECK(values[1] == 1'000'000);
    CHECK(values[2] == 2'000'000);
}

TEST_CASE("Resident memory is its owner's, whoever changes it", "[counters]") {
    const bool isNew = GENERATE(true, false);
    PairWriter writer;
    writer.declare("kmem:rss_stat", {"mm_id", "curr", "member", "size"});
    writer.comm(PairWriter::on(100, 50), "app", isNew);
    writer.emit("kmem:rss_stat", PairWriter::on(100, 100), {7, 1, 0, 4096});
    writer.emit("kmem:rss_stat", PairWriter::on(100, 200), {7, 1, 1, 8192});
    writer.emit("kmem:rss_stat", {.pid = 55, .tid = 55, .time = 300}, {7, 0, 0, 0});
    const auto rowsOf = [&](const std::string& name) {
        return listedRows(writer.load(), "counters", {"pid", "time", "value"},
                          {.filter = "name == \"" + name + "\""});
    };
    CHECK(rowsOf("rss.file") == "100 100 4096, 100 300 0");
    // Of a process that was already there, parts that never change are not known.
    CHECK(rowsOf("rss") == (isNew ? "100 100 4096, 100 200 12288, 100 300 8192" : ""));
}

TEST_CASE("The counts of perf stat are those of each interval, scaled", "[counters]") {
    TraceWriter writer;
    writer.addEvent({.name = "cycles", .ids = {9}});
    const auto interval = [&](Nanoseconds end, std::uint64_t count, Nanoseconds running) {
        writer.record(RecordType::Stat, writer.words({9, 0, count, end, running}));
        writer.record(RecordType::StatRound, writer.words({0, end}));
    };
    interval(1000, 500, 1000);
    interval(2000, 800, 1250);
    interval(3000, 800, 1250);
    CHECK(listedRows(writer.load(), "counters", {"name", "time", "end", "value"}) ==
          "cycles 0 1000 500, cycles 1000 2000 1200, cycles 2000 3000 -");
}

TEST_CASE("Any event has a rate, and any two a ratio", "[counters]") {
    TraceWriter writer;
    writer.addEvent({.name = "instructions", .type = 0, .config = 1});
    writer.addEvent({.name = "cycles", .type = 0});
    for (Nanoseconds time = 0; time < 1'000'000'000; time += 10'000'000) {
        writer.sample({.at = {.time = time}, .period = time < 500'000'000 ? 300U : 100U});
        writer.sample({.at = {.time = time, .event = 1}, .period = 200});
    }
    const Profile profile = writer.load();
    const auto tracks = makeRateTracks(*profile.trace);
    const std::vector<Nanoseconds> edges{0, 500'000'000, 900'000'000};
    const std::vector<double> eachNanosecond =
        tracks->valuesOf(TrackKey::ofRate(EventId{0}), edges);
    CHECK(eachNanosecond.at(0) == Approx(30e-6));
    CHECK(eachNanosecond.at(1) == Approx(10e-6));
    CHECK(tracks->valuesOf(TrackKey::ofRate(EventId{0}, EventId{1}), edges) ==
          std::vector{1.5, 0.5});
}

} // namespace perfscope::test
