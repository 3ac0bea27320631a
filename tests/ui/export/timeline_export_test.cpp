// Here and not under core, so that Qt's parser reads the JSON back.
#include "core/base/errors.h"
#include "core/decoders/dtl/dispatch_log.h"
#include "tests/support/catch.h"
#include "tests/support/exporting.h"
#include "tests/support/named_stacks.h"
#include "tests/support/pair_writer.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QJsonParseError>
#include <QJsonValue>

#include <cmath>
#include <map>

namespace perfscope::test {
namespace {

struct ReadEvent {
    std::string name;
    TimeRange range;
    QJsonObject arguments;
};

/// By "process/lane".
using ReadLanes = std::map<std::string, std::vector<ReadEvent>>;

ReadLanes readLanes(const Scope& source) {
    QJsonParseError error;
    const QJsonDocument document =
        QJsonDocument::fromJson(QByteArray::fromStdString(exported("trace-json", source)), &error);
    REQUIRE(error.error == QJsonParseError::NoError);
    std::map<int, std::string> processNames;
    std::map<int, std::string> laneNames;
    ReadLanes lanes;
    const QJsonArray events = document["traceEvents"].toArray();
    for (const auto& element : events) {
        const QJsonValue event = element;
        const std::string given = event["args"]["name"].toString().toStdString();
        if (event["ph"] != "M") {
            const auto begin =
                static_cast<Nanoseconds>(std::llround(event["ts"].toDouble() * 1000));
            lanes[laneNames.at(event["tid"].toInt())].push_back(
                {event["name"].toString().toStdString(),
                 {begin, begin + std::llround(event["dur"].toDouble() * 1000)},
                 event["args"].toObject()});
        } else if (event["name"] == "process_name") {
            REQUIRE(processNames.emplace(event["pid"].toInt(), given).second);
        } else if (event["name"] == "thread_name") {
            REQUIRE(laneNames
                        .emplace(event["tid"].toInt(),
                                 processNames.at(event["pid"].toInt()) + "/" + given)
                        .second);
        }
    }
    return lanes;
}

/// "name begin-end", in microseconds from NamedStacks::kStart.
std::string sketchOf(const std::vector<ReadEvent>& events) {
    std::string sketch;
    for (const ReadEvent& event : events) {
        sketch += event.name + " " +
                  std::to_string((event.range.begin - NamedStacks::kStart) / 1000) + "-" +
                  std::to_string((event.range.end - NamedStacks::kStart) / 1000) + ", ";
    }
    return sketch;
}

} // namespace

TEST_CASE("Samples become a flame chart that breaks where the thread stopped", "[export]") {
    NamedStacks trace;
    trace.add("main;a", 1000).add("main;a;b", 1000).add("main;c", 1000);
    trace.add("main;c", 1000, {.time = NamedStacks::kStart + 9000});
    const Profile profile = trace.load();
    const std::string lane = "subject (100)/subject (100)";

    CHECK(sketchOf(readLanes({profile}).at(lane)) ==
          "main 0-3, a 0-2, b 1-2, c 2-3, main 9-10, c 9-10, ");
    const TimeRange range{NamedStacks::kStart + 1000, NamedStacks::kStart + 3000};
    CHECK(sketchOf(readLanes({profile, {.range = range}}).at(lane)) ==
          "main 1-3, a 1-2, b 1-2, c 2-3, ");
    const StackShape withoutB{{{StackTransform::Action::Exclude, {}, "b"}}};
    CHECK(sketchOf(readLanes({profile, {}, withoutB}).at(lane)) ==
          "main 0-1, a 0-1, main 2-3, c 2-3, main 9-10, c 9-10, ");
}

TEST_CASE("Another event's samples become marks with their stacks", "[export]") {
    NamedStacks trace;
    const std::size_t faults = trace.writer().addEvent({.name = "page-faults", .config = 2});
    trace.add("main;\"fill\"", 3, {.cpu = 2, .event = faults});
    const ReadEvent mark = readLanes({trace.load()}).at("subject (100)/subject (100)").at(0);
    CHECK(mark.name == "page-faults");
    CHECK(mark.arguments == QJsonObject{{"period", 3}, {"cpu", 2}, {"stack", "main;\"fill\""}});
}

TEST_CASE("Names stay text in JSON", "[export]") {
    const std::string name = "a;b\n\"<i>&]]>\uffff\ufffd";
    CHECK(readLanes({awkwardProfile()}).at(name + " (100)/" + name + " (100)").at(0).name ==
          "[" + name + "]");
}

TEST_CASE("A trace without timestamps is no timeline", "[export]") {
    TraceWriter writer;
    writer.addEvent({.sampleType = bitsOf({SampleBit::Ip})});
    writer.sample({.ip = 1});
    CHECK_THROWS_AS(exported("trace-json", {writer.load()}), Error);
}

TEST_CASE("The hypervisor's lanes hold all the steal, and a filter picks among them", "[export]") {
    const Profile profile = loadProfile(sourcePath("resources/demos/dispatch/perf.data"));
    const DispatchLog& log = *timedDispatchLog(*profile.trace);
    const ReadLanes lanes = readLanes({profile});
    for (std::size_t cpu = 0; cpu < log.cpus.size(); ++cpu) {
        Nanoseconds expected = 0;
        for (const DispatchEntry& entry : log.cpus[cpu].entries) {
            expected += log.clock->duration(entry.stolenTicks());
        }
        Nanoseconds found = 0;
        for (const ReadEvent& event : lanes.at("Hypervisor/vCPU " + std::to_string(cpu))) {
            found += event.name == "Steal" ? event.range.duration() : 0;
        }
        CHECK(found == expected);
    }
    const ReadLanes filtered = readLanes({profile, {.filter = "cpu == 1"}});
    CHECK(filtered.at("Hypervisor/vCPU 1").size() == lanes.at("Hypervisor/vCPU 1").size());
    CHECK(filtered.at("Scheduler/CPU 1").size() == lanes.at("Scheduler/CPU 1").size());
    CHECK_FALSE(filtered.contains("Hypervisor/vCPU 0"));
    CHECK_FALSE(filtered.contains("Scheduler/CPU 0"));
}

TEST_CASE("Waits carry their blocking stacks, and stay within the time range", "[export]") {
    const std::filesystem::path demo = sourcePath("resources/demos/orders");
    const Profile profile = loadProfile(demo / "perf.data", {.symbols = {.symfs = demo / "symfs"}});
    const TimeRange span = profile.trace->span;
    const TimeRange range{span.begin + span.duration() / 4, span.end - span.duration() / 4};
    std::size_t waitsInFlush = 0;
    for (const auto& [name, events] : readLanes({profile, {.range = range}})) {
        if (!name.ends_with(" state")) {
            continue;
        }
        Nanoseconds end = range.begin;
        for (const ReadEvent& event : events) {
            REQUIRE(event.range.begin >= std::exchange(end, event.range.end));
            waitsInFlush += event.name != "Running" &&
                            event.arguments["stack"].toString().contains("flush_ledger");
        }
        CHECK(end <= range.end);
    }
    CHECK(waitsInFlush > 0);
}

TEST_CASE("Pairs and counters are exported", "[export]") {
    PairWriter writer;
    writer.addSystemCalls();
    writer.declare("power:cpu_frequency", {"state", "cpu_id"});
    writer.name(100, "app");
    writer.call(100, {1000, 5000}, kFdatasync, -5);
    const std::vector<ReadEvent> calls =
        readLanes({writer.load()}).at("app (100)/app (100) syscall");
    REQUIRE(calls.size() == 1);
    CHECK(calls[0].name == "fdatasync");
    CHECK(calls[0].range == TimeRange{1000, 5000});
    CHECK(calls[0].arguments["error"].toString() == "EIO");

    writer.emit("power:cpu_frequency", PairWriter::on(100, 2000), {800'000, 1});
    CHECK_THAT(
        exported("trace-json", {writer.load()}),
        ContainsSubstring(R"("ph":"C","name":"cpu_frequency CPU 1","args":{"value":800000})"));
}

} // namespace perfscope::test
