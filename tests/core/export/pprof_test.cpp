#include "core/base/text.h"
#include "tests/core/calls/call_fixtures.h"
#include "tests/support/exporting.h"
#include "tests/support/subjects.h"

#include <fmt/format.h>
#include <protozero/pbf_reader.hpp>

#include <set>

namespace perfscope::test {
namespace {

/// A message's fields by their numbers in profile.proto, read without the writer's schema.
struct ProtoMessage {
    explicit ProtoMessage(const std::string& bytes) {
        for (protozero::pbf_reader reader(bytes); reader.next();) {
            const auto field = reader.tag();
            if (reader.wire_type() == protozero::pbf_wire_type::varint) {
                numbers[field] = reader.get_uint64();
            } else {
                parts[field].push_back(reader.get_string());
            }
        }
    }

    std::map<unsigned, std::uint64_t> numbers;
    std::map<unsigned, std::vector<std::string>> parts;
};

struct PprofContents {
    std::string type;
    Folded stacks;
    /// By "key=value".
    Folded tags;
    /// "function file:line"
    std::set<std::string> lines;
};

std::map<std::uint64_t, ProtoMessage> messagesById(const std::vector<std::string>& parts) {
    std::map<std::uint64_t, ProtoMessage> byId;
    for (const std::string& part : parts) {
        ProtoMessage message(part);
        REQUIRE(message.numbers[1] != 0);
        REQUIRE(byId.emplace(message.numbers[1], message).second);
    }
    return byId;
}

PprofContents readPprof(const Scope& source) {
    const TemporaryFolder folder;
    const ProgramResult unzipped =
        runProgram({"gzip", "-d"}, folder.write("profile", exported("pprof", source)));
    REQUIRE(unzipped.status == 0);
    ProtoMessage profile(unzipped.out);
    const std::vector<std::string>& strings = profile.parts[6];
    REQUIRE(strings.at(0).empty());
    const auto mappings = messagesById(profile.parts[3]);
    auto locations = messagesById(profile.parts[4]);
    auto functions = messagesById(profile.parts[5]);

    ProtoMessage type(profile.parts[1].at(0));
    PprofContents contents{strings.at(type.numbers[1]) + "/" + strings.at(type.numbers[2])};
    for (const std::string& bytes : profile.parts[2]) {
        ProtoMessage sample(bytes);
        const std::string& ids = sample.parts[1].at(0);
        Frames frames;
        for (const char* next = ids.data(); next != ids.data() + ids.size();) {
            ProtoMessage& location =
                locations.at(protozero::decode_varint(&next, ids.data() + ids.size()));
            REQUIRE((location.numbers[2] == 0 || mappings.contains(location.numbers[2])));
            for (const std::string& lineBytes : location.parts[4]) {
                ProtoMessage line(lineBytes);
                ProtoMessage& function = functions.at(line.numbers[1]);
                frames.insert(frames.begin(), strings.at(function.numbers[2]));
                contents.lines.insert(frames.front() + " " +
                                      std::string(baseName(strings.at(function.numbers[4]))) + ":" +
                                      std::to_string(line.numbers[2]));
            }
        }
        contents.stacks[absl::StrJoin(frames, ";")] += sample.numbers[2];
        for (const std::string& tagBytes : sample.parts[3]) {
            ProtoMessage tag(tagBytes);
            contents.tags[strings.at(tag.numbers[1]) + "=" + strings.at(tag.numbers[2])] +=
                sample.numbers[2];
        }
    }
    return contents;
}

} // namespace

TEST_CASE("A pprof profile has the stacks, their unit and their threads", "[export]") {
    NamedStacks trace;
    trace.writer().comm({.tid = 101}, "worker");
    trace.add("main;parse", 2).add("main;parse", 3, {.tid = 101}).add("main;sys_write", 9);
    const Profile profile = trace.load();

    const PprofContents all = readPprof({profile});
    CHECK(all.type == "cpu-clock/nanoseconds");
    CHECK(all.stacks == Folded{{"main;parse", 5}, {"main;sys_write", 9}});
    CHECK(all.tags == Folded{{"comm=subject", 11},
                             {"comm=worker", 3},
                             {"pid=100", 14},
                             {"tid=100", 11},
                             {"tid=101", 3}});

    const StackShape focus{{{StackTransform::Action::Focus, {}, "parse"}}};
    const PprofContents focused = readPprof({profile, {.weight = "samples"}, focus});
    CHECK(focused.type == "cpu-clock/count");
    CHECK(focused.stacks == Folded{{"parse", 2}});
    CHECK(readPprof({profile, {.filter = "cpu == 7"}}).stacks.empty());
}

TEST_CASE("pprof gives the caller of inlined code the line of the call, and a group its root",
          "[export]") {
    const TemporaryFolder folder;
    const auto binary = compileSubject("spin.c", folder / "spin");
    std::vector<Address> addresses;
    for (const ListedInstruction& instruction : instructionsOf(binary)) {
        addresses.insert(addresses.end(), instruction.function == "work" ? 1 : 0,
                         instruction.address);
    }
    const PprofContents contents = readPprof(
        {traceOfAddresses(binary, "", addresses).load(), {}, {.group = RootGroup::Thread}});
    CHECK(contents.lines.contains(
        fmt::format("work spin.c:{}", subjectLine("spin.c", "calling line"))));
    CHECK_FALSE(contents.lines.contains("work :0"));
    CHECK(contents.stacks.contains("thread 100;work;scramble"));
}

TEST_CASE("pprof's strings are valid UTF-8", "[export]") {
    CHECK(readPprof({awkwardProfile()}).stacks ==
          Folded{{"[a;b\\n\"<i>&]]>\xef\xbf\xbf\\xff]", 7000}});
}

TEST_CASE("pprof and folded stacks agree on a real recording, which has lines", "[export]") {
    const std::filesystem::path demo = sourcePath("resources/demos/orders");
    const Profile profile = loadProfile(demo / "perf.data", {.symbols = {.symfs = demo / "symfs"}});
    const Scope source{profile, {.weight = GENERATE("period", "wall")}};
    Folded expected;
    for (const auto& cells : splitTable(exported("folded", source), '\n')) {
        const std::size_t space = cells.at(0).rfind(' ');
        expected[cells[0].substr(0, space)] = std::stoull(cells[0].substr(space));
    }
    const PprofContents contents = readPprof(source);
    CHECK(expected.size() > 3);
    CHECK(contents.stacks == expected);
    CHECK(contents.tags.contains("state=waiting") == (source.selection.weight == "wall"));
    CHECK_THAT(absl::StrJoin(contents.lines, "\n"), ContainsSubstring(" orders.c:"));
}

} // namespace perfscope::test
