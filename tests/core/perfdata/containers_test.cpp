#include "core/perfdata/recording.h"
#include "tests/support/catch.h"
#include "tests/support/environment.h"
#include "tests/support/random_trace.h"

#include <archive.h>
#include <archive_entry.h>
#include <tbb/task_arena.h>

namespace perfscope::test {
namespace {

std::string packedWhole(const std::string& bytes, const char* filter) {
    std::string packed(bytes.size() + 1024, '\0');
    std::size_t size = 0;
    archive* writer = archive_write_new();
    archive_write_add_filter_by_name(writer, filter);
    archive_write_set_format_raw(writer);
    archive_write_open_memory(writer, packed.data(), packed.size(), &size);
    archive_entry* entry = archive_entry_new();
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_header(writer, entry);
    archive_write_data(writer, bytes.data(), bytes.size());
    archive_entry_free(entry);
    archive_write_free(writer);
    return packed.substr(0, size);
}

TEST_CASE("Byte order and container form do not change a trace", "[perfdata]") {
    const std::vector<std::string> expected = everyRow(randomTrace(1, 700).load());
    REQUIRE(expected.size() == 700);
    const ByteOrder order = GENERATE(ByteOrder::little, ByteOrder::big);
    const TraceWriter writer = randomTrace(1, 700, order);
    for (const bool pipe : {false, true}) {
        for (const std::optional<RecordType> compression :
             {std::optional<RecordType>(), {RecordType::Compressed}, {RecordType::Compressed2}}) {
            const Profile profile = writer.load({}, {pipe, compression, pipe ? 176U : 104U});
            CHECK(everyRow(profile) == expected);
            CHECK_FALSE(profile.trace->notices.hasDamage());
            CHECK(profile.trace->host.hostName == "host");
        }
    }
}

TEST_CASE("The number of threads does not change a trace", "[perfdata]") {
    const std::string bytes =
        randomTrace(2, 12'000).bytes({.compression = RecordType::Compressed2});
    const auto rowsWith = [&](int threads) {
        return tbb::task_arena(threads).execute([&] { return everyRow(loadBytes(bytes)); });
    };
    CHECK((rowsWith(1) == rowsWith(2)));
}

TEST_CASE("A trace that was compressed whole reads the same", "[perfdata]") {
    const std::string filter = GENERATE("gzip", "xz", "zstd");
    const std::string bytes = randomTrace(3, 200).bytes();
    const Profile profile = loadBytes(packedWhole(bytes, filter.c_str()));
    CHECK(profile.trace->file.outerCompression == filter);
    CHECK(everyRow(profile) == everyRow(loadBytes(bytes)));
}

TEST_CASE("The oldest and smallest attr is read", "[perfdata]") {
    TraceWriter writer;
    writer.addEvent();
    writer.sample({.at = {.time = 5}, .period = 7, .callchain = {0x10}});
    CHECK(columnOf(writer.load({}, {.attrSize = 64}), "period") == std::vector<std::string>{"7"});
}

TEST_CASE("A directory is read whole, and a missing part is damage", "[perfdata]") {
    TraceWriter main;
    main.addEvent({.ids = {1, 2}});
    TraceWriter part = main;
    main.setFeature(24, main.words({1}));
    main.record(RecordType::IdIndex, main.words({2, 1, 0, 0, 100, 2, 1, 1, 100}));
    const TemporaryFolder folder;
    main.save(folder / "data");
    for (const std::uint32_t cpu : {0U, 1U}) {
        part.sample({.at = {.time = 9 - cpu, .cpu = cpu}});
        folder.write("data." + std::to_string(cpu), part.takeRecords());
    }

    for (const std::filesystem::path& path : {folder.path(), folder / "data"}) {
        const Profile whole = loadProfile(path);
        CHECK(columnOf(whole, "cpu") == std::vector<std::string>{"1", "0"});
        CHECK_FALSE(whole.trace->notices.hasDamage());
    }
    std::filesystem::remove(folder / "data.1");
    const Profile rest = loadProfile(folder.path());
    CHECK(columnOf(rest, "cpu") == std::vector<std::string>{"0"});
    CHECK(rest.trace->notices.hasDamage());
    CHECK(hasNotice(rest, "data.1"));
}

TEST_CASE("A file that is no trace is refused with the cause", "[perfdata]") {
    using namespace std::string_literals;
    CHECK_THROWS_WITH(loadBytes(""), ContainsSubstring("empty"));
    CHECK_THROWS_WITH(loadBytes("orders 24262 [001] 14885.8: 250000 cpu-clock:\n"),
                      ContainsSubstring("perf script"));
    CHECK_THROWS_WITH(loadBytes("\x17\x08\x44tracing6\0"s), ContainsSubstring("trace.dat"));
    CHECK_THROWS_WITH(loadBytes("\177ELF\2\1\1\0"s), ContainsSubstring("ELF program"));
    CHECK_THROWS_WITH(loadBytes("PERFILE2\x68"), ContainsSubstring("cut short"));
    const TemporaryFolder folder;
    CHECK_THROWS_WITH(loadProfile(folder / "absent"), ContainsSubstring("No such file"));
    CHECK_THROWS_WITH(loadProfile(folder.path()), ContainsSubstring("directory without"));
}

TEST_CASE("An empty recording gets advice", "[perfdata]") {
    TraceWriter writer;
    writer.addEvent();
    CHECK(hasNotice(writer.load(), "no samples"));
}

TEST_CASE("Unknown records and features are skipped and counted", "[perfdata]") {
    TraceWriter writer = randomTrace(4, 10);
    writer.record(RecordType{99}, writer.words({1}));
    writer.record(RecordType{40}, "");
    writer.setFeature(200, "future");
    const Profile profile = writer.load();
    CHECK(profile.trace->samples.size() == 10);
    CHECK(hasNotice(profile, "unknown type. (2 times)"));
    CHECK(hasNotice(profile, "section of an unknown kind"));
    CHECK_FALSE(profile.trace->notices.hasDamage());
}

TEST_CASE("Limits are refused by name", "[perfdata]") {
    TraceWriter writer;
    for (std::size_t event = 0; event <= kMostEvents; ++event) {
        writer.addEvent();
    }
    CHECK_THROWS_WITH(writer.load(), ContainsSubstring("limit of 16,384 events"));
    CHECK_THROWS_WITH(requirePlausibleUnpacking(1000, 1ULL << 30), ContainsSubstring("2,000 to 1"));
}

} // namespace
} // namespace perfscope::test
