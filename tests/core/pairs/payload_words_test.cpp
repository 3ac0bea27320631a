#include "tests/support/catch.h"
#include "tests/support/pair_writer.h"

namespace perfscope::test {
namespace {

Profile withOneNote(const std::string& printFormat, std::int64_t value = 6,
                    ByteOrder order = ByteOrder::little) {
    PairWriter writer("x86_64", order);
    writer.declare("app:note", {"value", "text[16]"}, printFormat);
    writer.emit("app:note", PairWriter::on(101, 100), {value, "hello"});
    return writer.load();
}

std::string meaningIn(const Profile& profile, std::string_view name) {
    const Field field = profile.trace->fields.require(name);
    return field.meaningOf ? field.meaningOf(profile, 0) : "";
}

constexpr const char* kFlagsFormat =
    R"x("%s: %s", REC->text, __print_flags(REC->value, "|", { 2, "TWO" }, { 4, "FOUR" }))x";

} // namespace

TEST_CASE("The field trace is the payload as its format prints it", "[tracepoints]") {
    const Profile profile =
        withOneNote(kFlagsFormat, 6, GENERATE(ByteOrder::little, ByteOrder::big));
    CHECK(columnOf(profile, "trace").front() == "hello: TWO|FOUR");
    CHECK(columnOf(profile, "trace.value").front() == "6");
    CHECK(meaningIn(profile, "trace.value") == "TWO|FOUR (6)");
}

TEST_CASE("A format that cannot be evaluated safely gives the plain fields", "[tracepoints]") {
    const std::string format =
        GENERATE(R"("%ld", 5 / REC->value)", R"("%*d", REC->value, REC->value)",
                 R"x("%s", __print_hex(REC->text, 90000000))x", R"x("%s", no_such(REC->value))x",
                 R"("%d", REC->text[99999999])", R"("%d", 1 % NAME)", R"("%d", 8 / 2 / 21)",
                 R"("%s", REC->absent)", R"("%s", 1 ? "a" : "b" ? "c" : "d")",
                 R"x("%s", __print_hex(1 + 1, 2))x", R"("%999999999d", 1)");
    CHECK(columnOf(withOneNote(format, 0), "trace").front() == "value=0 text=hello");
}

TEST_CASE("Views get words for system calls, errors and devices", "[tracepoints]") {
    PairWriter writer;
    SECTION("a system call") {
        writer.addSystemCalls();
        writer.leave(PairWriter::on(101, 100), 288, -11);
        const Profile profile = writer.load();
        CHECK(meaningIn(profile, "trace.id") == "accept4 (288)");
        CHECK_THAT(meaningIn(profile, "trace.ret"), ContainsSubstring("EAGAIN"));
        CHECK(columnOf(profile, "trace.id").front() == "288");
    }
    SECTION("a device") {
        writer.addTracepoint("block:block_rq_insert",
                             "\tfield:dev_t dev;\toffset:8;\tsize:4;\tsigned:0;\n");
        writer.sample({.raw = writer.words({0}) + writer.u32(266338304)});
        CHECK(meaningIn(writer.load(), "trace.dev") == "254,0");
    }
}

} // namespace perfscope::test
