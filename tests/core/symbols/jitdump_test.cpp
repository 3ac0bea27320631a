#include "core/symbols/jit/jitdump.h"

#include "core/perfdata/features.h"
#include "tests/support/catch.h"
#include "tests/support/subjects.h"

#include <random>

namespace perfscope::test {
namespace {

constexpr Address kJitPage = 0x7000;

/// `old` is compiled at time 10, moves at 20, and `new` takes its first place at 30.
std::string sampleJitdump(const TraceWriter& bytes) {
    const auto record = [&](std::uint32_t type, Nanoseconds time, const std::string& body) {
        return bytes.u32(type) + bytes.u32(16 + body.size()) + bytes.words({time}) + body;
    };
    const auto load = [&](Nanoseconds time, std::uint64_t serial, const std::string& name) {
        return record(0, time,
                      bytes.words({0, kJitPage, kJitPage, 16, serial}) + name + '\0' +
                          std::string(16, '\x90'));
    };
    return bytes.u32(0x4A695444) + bytes.u32(1) + bytes.u32(40) + bytes.u32(62) +
           bytes.words({0, 5, 0}) +
           record(2, 10,
                  bytes.words({kJitPage, 1, kJitPage}) + bytes.u32(12) + bytes.u32(0) + "a.js" +
                      '\0') +
           load(10, 1, "old") +
           record(1, 20, bytes.words({0, 0, kJitPage, kJitPage + 0x100, 16, 1})) +
           load(30, 2, "new");
}

TEST_CASE("a jitdump of either byte order gives code, moves and lines", "[symbols]") {
    const std::string file =
        sampleJitdump(TraceWriter(GENERATE(ByteOrder::little, ByteOrder::big)));
    const auto dump = parseJitdump(std::as_bytes(std::span(file)));
    REQUIRE(dump->placements.size() == 3);
    CHECK(dump->placements[1].address == kJitPage + 0x100);
    CHECK(dump->functions.at(dump->placements[1].function).name == "old");
    CHECK(dump->functions.at(0).lines.at(0).line == 12);
    CHECK(dump->functions.at(1).lines.empty());
}

TEST_CASE("a damaged jitdump never points outside itself", "[symbols]") {
    const std::string intact = sampleJitdump(TraceWriter());
    std::mt19937 random(3);
    for (int round = 0; round < 2000; ++round) {
        std::string file = intact.substr(0, 1 + random() % intact.size());
        file[random() % file.size()] = static_cast<char>(random());
        const Jitdump dump = parseJitdump(std::as_bytes(std::span(file))).value_or(Jitdump{});
        for (const JitPlacement& placed : dump.placements) {
            const JitFunction& function = dump.functions.at(placed.function);
            REQUIRE(function.codeOffset + function.size <= file.size());
        }
    }
}

TEST_CASE("a jitdump's unwinding record leads through code without a frame pointer", "[symbols]") {
    const TemporaryFolder folder;
    TraceWriter writer;
    const auto record = [&](std::uint32_t type, const std::string& body) {
        return writer.u32(type) + writer.u32(16 + body.size()) + writer.words({1}) + body;
    };
    // After its first 4 bytes, the function has its return address 8 bytes above the stack pointer.
    const std::string common =
        writer.u32(0) + std::string("\1zR\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1\0\0", 16);
    const std::string entry = writer.u32(common.size() + 8) + writer.u32(-0x30) + writer.u32(16) +
                              std::string("\0\x44\x0e\x10", 4);
    const std::string table = writer.u32(common.size()) + common + writer.u32(entry.size()) + entry;
    const auto function = [&](Address address, const std::string& name) {
        return record(4, writer.words({table.size() + 20, 20, 0}) + table + std::string(20, '\1')) +
               record(0, writer.words({0, address, address, 16, address}) + name + '\0' +
                             std::string(16, '\x90'));
    };
    const auto dump = folder.write("jit-100.dump", sampleJitdump(writer).substr(0, 40) +
                                                       function(kJitPage, "inner") +
                                                       function(kJitPage + 0x20, "outer"));
    writer.setFeature(static_cast<unsigned>(Feature::Architecture), writer.text("x86_64"));
    // bp, sp and ip
    writer.addEvent({.sampleType = usualSampleType({SampleBit::RegsUser, SampleBit::StackUser}),
                     .userRegisterMask = 0x1c0});
    writer.map({.time = 5}, {0x1000, 0x1000, dump});
    writer.sample({.at = {.time = 9},
                   .ip = kJitPage + 6,
                   .userRegisters = {1, 0x8000, kJitPage + 6},
                   .userStack = writer.words({7, kJitPage + 0x26, 7, 0})});
    CHECK(columnOf(writer.load(), "stack").at(0) == "outer;inner");
}

TEST_CASE("JIT code keeps its names when its pages are mapped again", "[symbols]") {
    const TemporaryFolder folder;
    TraceWriter writer;
    writer.addEvent();
    writer.map({.time = 5}, {0x1000, 0x1000, folder.write("jit-100.dump", sampleJitdump(writer))});
    writer.map({.time = 12}, {kJitPage, 0x1000, "//anon"});
    writer.sample({.at = {.time = 15}, .callchain = {kJitPage + 1}});
    writer.sample({.at = {.time = 25}, .callchain = {kJitPage + 0x101}});
    writer.sample({.at = {.time = 35}, .callchain = {kJitPage + 1}});
    // The trace is not on the dump's clock, so the last code wins.
    const Profile profile = writer.load();
    CHECK(columnOf(profile, "sym") == std::vector<std::string>{"new", "old", "new"});
    CHECK(hasNotice(profile, "-k mono"));
    CHECK(columnOf(profile, "srcline") == std::vector<std::string>{"", "a.js:12", ""});
}

} // namespace
} // namespace perfscope::test
