#include "core/query/timeline/function_samples.h"
#include "core/query/timeline/track_list.h"
#include "tests/support/catch.h"
#include "tests/support/trace_writer.h"

#include <random>

namespace perfscope::test {
namespace {

using TrackLabels = std::vector<std::string>;

TrackIndex indexOfAll(const Trace& trace) {
    return {trace, RowSet(0, trace.samples.size())};
}

TrackLabels arranged(const Trace& trace, const TrackArrangement& arrangement) {
    const TrackIndex index = indexOfAll(trace);
    TrackLabels labels;
    for (const TrackRow& row : arrangeTracks(trace, index.tracks(), index, arrangement)) {
        labels.push_back(row.isSection
                             ? "# " + std::to_string(row.memberCount)
                             : std::string(2 * row.depth, ' ') + trackLabel(trace, row.key));
    }
    return labels;
}

TEST_CASE("Tracks group by command, and by who started whom", "[timeline]") {
    TraceWriter writer;
    writer.addEvent();
    writer.comm({10, 10}, "make");
    const auto run = [&](std::int32_t pid, std::int32_t parent, const std::string& name,
                         int samples) {
        const Nanoseconds time = 100 * static_cast<Nanoseconds>(pid);
        writer.fork({pid, pid, time}, parent, parent);
        writer.comm({pid, pid, time + 1}, name, true);
        for (int sample = 0; sample < samples; ++sample) {
            writer.sample({.at = {pid, pid, time + 2 + sample}, .callchain = {0x10}});
        }
    };
    run(11, 10, "sh", 0);
    run(12, 11, "sed", 2);
    run(13, 10, "cc", 3);
    run(14, 11, "sed", 2);
    const Profile profile = writer.load();
    const Trace& trace = *profile.trace;
    const TrackKey sed = TrackKey::ofCommand(trace.tasks.tasks[trace.samples.task[0]].command);

    TrackArrangement arrangement{.grouping = TrackGrouping::Command};
    CHECK(arranged(trace, arrangement) == TrackLabels{"# 1", "CPU 0", "# 3", "sed ×2", "cc (13)"});
    arrangement.openGroups[sed] = true;
    CHECK(arranged(trace, arrangement) ==
          TrackLabels{"# 1", "CPU 0", "# 3", "sed ×2", "  sed (12)", "  sed (14)", "cc (13)"});
    CHECK(TrackIndex(trace, RowSet(0, 7), {}, true).samplesOf(sed).size() == 4);
    CHECK(trackFilter(trace, sed) == "comm == \"sed\"");
    CHECK(arranged(trace, {.order = TrackOrder::Start, .grouping = TrackGrouping::Ancestry}) ==
          TrackLabels{"# 1", "CPU 0", "# 3", "make (10)", "  sh (11)", "    sed (12)",
                      "    sed (14)", "  cc (13)"});
}

TEST_CASE("Every track lists exactly its samples, across chunks", "[timeline]") {
    constexpr SampleIndex kSamples = 200'000;
    Trace trace;
    trace.tasks.processes.add({.threads = {ThreadId{0}, ThreadId{1}}});
    trace.tasks.processes.add({.threads = {ThreadId{2}}});
    trace.tasks.commands.add({});
    for (std::uint32_t thread = 0; thread < 3; ++thread) {
        trace.tasks.threads.add({.process = ProcessId{thread / 2}});
        trace.tasks.tasks.add({.thread = ThreadId{thread}});
    }
    std::mt19937 random(3);
    Column<SampleIndex> chosen;
    std::map<TrackKey, std::vector<SampleIndex>> expected;
    for (SampleIndex sample = 0; sample < kSamples; ++sample) {
        trace.samples.time.push_back(sample < kSamples - 10 ? sample / 2 : kNoTime);
        trace.samples.cpu.push_back(random() % 9 == 0 ? kNoCpu : random() % 5 * 400);
        trace.samples.task.push_back(random() % 9 == 0 ? kNoTask
                                                       : static_cast<TaskId>(random() % 3));
        if (random() % 8 == 0) {
            continue;
        }
        chosen.push_back(sample);
        for (const TrackKey track : tracksOfSample(trace, sample)) {
            if (trace.samples.time[sample] != kNoTime &&
                track != TrackKey::ofProcess(ProcessId{1})) {
                expected[track].push_back(sample);
            }
        }
    }
    const TrackIndex index(trace, RowSet(std::move(chosen)));
    REQUIRE(index.tracks().size() == expected.size());

    const std::vector<Nanoseconds> edges = {7, 7, 90, 91, 40'000, 40'500, 99'000};
    for (const auto& [track, samples] : expected) {
        REQUIRE(std::ranges::equal(index.samplesOf(track), samples));
        const SampleColumns columns(samples, sampleEdges(trace.samples, edges));
        for (std::size_t column = 0; column < columns.size(); ++column) {
            const TimeRange range{edges[column], edges[column + 1]};
            const auto isInside = [&](SampleIndex sample) {
                return range.contains(trace.samples.time[sample]);
            };
            REQUIRE(
                std::cmp_equal(columns.count(column), std::ranges::count_if(samples, isInside)));
        }
    }
    CHECK(index.overview(trace.samples, edges).total() ==
          index.countWithin(trace.samples, {7, 99'000}));
}

TEST_CASE("Steady sampling gives a steady rate, up to the edges", "[timeline]") {
    std::vector<std::uint32_t> positions;
    for (std::uint32_t column = 0; column <= 200; ++column) {
        positions.push_back(column * 13 / 10);
    }
    for (const float rate : SampleColumns(positions).rates(smoothingRadius(1.3))) {
        REQUIRE(rate == Approx(1.3).epsilon(0.1));
    }
}

TEST_CASE("A short burst keeps its rate up to both of its ends", "[timeline]") {
    const SampleColumns columns({0, 0, 0, 0, 2, 4, 6, 6, 6, 6});
    const std::vector<float> rates = columns.burstRates(5, 1);
    for (std::size_t column = 0; column < rates.size(); ++column) {
        CHECK(rates[column] == Approx(columns.count(column)));
    }
}

TEST_CASE("Tracks are grouped by process, sorted, searched and closed", "[timeline]") {
    TraceWriter writer;
    writer.addEvent();
    writer.comm({.pid = 10, .tid = 10}, "server");
    writer.comm({.pid = 10, .tid = 11}, "Worker");
    writer.comm({.pid = 5, .tid = 5}, "tool");
    Nanoseconds time = 100;
    for (const std::int32_t tid : {0, 0, 0, 0, 0, 5, 10, 11, 11}) {
        writer.sample({.at = {.pid = tid == 11 ? 10 : tid,
                              .tid = tid,
                              .time = ++time,
                              .cpu = tid == 5 ? 0U : 3U}});
    }
    const Profile profile = writer.load();
    const Trace& trace = *profile.trace;

    CHECK(arranged(trace, {}) == TrackLabels{"# 2", "CPU 0", "CPU 3", "# 4", "server (10)",
                                             "  Worker (11)", "  server (10)", "tool (5)",
                                             "swapper (0)"});
    CHECK(arranged(trace, {.order = TrackOrder::Busiest})[1] == "CPU 3");
    CHECK(
        arranged(trace, {.order = TrackOrder::Number, .openSections = {{TrackKind::Cpu, false}}}) ==
        TrackLabels{"# 2", "# 4", "swapper (0)", "tool (5)", "server (10)", "  server (10)",
                    "  Worker (11)"});
    CHECK(arranged(trace, {.search = " wORK", .openSections = {{TrackKind::Thread, false}}}) ==
          TrackLabels{"# 1", "server (10)", "  Worker (11)"});
    CHECK(arranged(trace, {.search = "cpu 3"}) == TrackLabels{"# 1", "CPU 3"});
}

TEST_CASE("Samples without a CPU or a thread still have a track", "[timeline]") {
    TraceWriter writer;
    writer.addEvent({.sampleType = bitsOf({SampleBit::Ip})});
    writer.sample({.ip = 1});
    CHECK(arranged(*writer.load().trace, {}) == TrackLabels{"No CPU or thread"});
}

TEST_CASE("A function lights up the samples that have it anywhere on their stack", "[timeline]") {
    TraceWriter writer;
    writer.addEvent();
    writer.map({}, {.start = 0x1000, .size = 0x800, .path = "/absent/lib"});
    writer.map({}, {.start = 0x1800, .size = 0x800, .path = "/absent/app"});
    writer.sample({.at = {.time = 1}, .callchain = {0x1010, 0x1801}});
    writer.sample({.at = {.time = 2}, .callchain = {0x1020}});
    writer.sample({.at = {.time = 3}, .callchain = {0x1030, 0x1801}});
    const Profile profile = writer.load();
    const FrameId caller = profile.trace->stacks[profile.trace->samples.stack[0]].back();
    const std::string label =
        functionLabel(*profile.trace, profile.names->functions[profile.names->functionOf[caller]]);

    const RowSet found = samplesInFunction(profile, {0, 3}, label, "/absent/app");
    REQUIRE(found.size() == 2);
    CHECK(found[1] == 2);
    CHECK(samplesInFunction(profile, {0, 3}, label, "/another").empty());
}

} // namespace
} // namespace perfscope::test
