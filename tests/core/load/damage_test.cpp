#include "core/perfdata/recording.h"
#include "core/query/describe.h"
#include "tests/support/catch.h"
#include "tests/support/environment.h"
#include "tests/support/exercise.h"
#include "tests/support/random_trace.h"

#include <algorithm>
#include <fstream>
#include <random>

namespace perfscope::test {
namespace {

std::optional<Profile> loadOrRefuse(std::string_view bytes) {
    try {
        return loadBytes(bytes);
    } catch (const Error&) {
        return std::nullopt;
    }
}

FileForm someFileForm() {
    return GENERATE(FileForm{}, FileForm{.pipe = true},
                    FileForm{.compression = RecordType::Compressed2});
}

std::vector<std::string> sortedTimes(const Profile& profile) {
    std::vector<std::string> times = columnOf(profile, "time");
    std::ranges::sort(times);
    return times;
}

/// Absent when the trace is refused.
std::optional<std::uint64_t> scannedSamples(const std::filesystem::path& path, Notices& notices) {
    try {
        Progress progress;
        std::uint64_t count = 0;
        for (const EventTally& tally :
             readRecording(openTraceInput(path, notices, progress), notices, progress).tallies) {
            count += tally.rows;
        }
        return count;
    } catch (const Error&) {
        return std::nullopt;
    }
}

TEST_CASE("Every prefix of a trace is refused, or gives some of its samples", "[damage]") {
    const FileForm form = someFileForm();
    const std::string bytes = randomTrace(5, 8).bytes(form);
    const std::vector<std::string> all = sortedTimes(loadBytes(bytes));
    const TemporaryFolder folder;
    const std::filesystem::path path = folder.write("perf.data", bytes);
    std::optional<std::uint64_t> ofLonger;
    for (std::size_t size = bytes.size(); size-- > 0;) {
        CAPTURE(size);
        std::filesystem::resize_file(path, size);
        Notices notices;
        const std::optional<std::uint64_t> count = scannedSamples(path, notices);
        REQUIRE((size + 1 == bytes.size() ? count == all.size() : count <= ofLonger));
        // A pipe that ends between two records looks complete.
        REQUIRE((!count || form.pipe || notices.hasDamage()));
        // What follows the scan sees only whole records and sections, so few prefixes differ.
        if (count && (count != ofLonger || size % 61 == 0)) {
            const std::vector<std::string> times = sortedTimes(loadProfile(path));
            REQUIRE(times.size() == count);
            REQUIRE(std::ranges::includes(all, times));
        }
        ofLonger = count;
    }
}

TEST_CASE("A mutated trace is refused, or answers every query", "[damage]") {
    const std::string original = randomTrace(6, 30).bytes(someFileForm());
    std::mt19937 random(6);
    std::size_t loaded = 0;
    for (int round = 0; round < 60; ++round) {
        std::string bytes = original;
        for (auto left = 1 + random() % 6; left > 0; --left) {
            bytes[random() % bytes.size()] = static_cast<char>(random() % 3 == 0 ? 0xff : random());
        }
        if (const std::optional<Profile> profile = loadOrRefuse(bytes)) {
            REQUIRE(exerciseQueries(*profile) == profile->trace->samples.size());
            ++loaded;
        }
    }
    CHECK(loaded > 30);
}

TEST_CASE("A recording that was never finished gives its samples", "[damage]") {
    constexpr std::size_t kDataSizeOffset = 48;
    std::string bytes = randomTrace(7, 40).bytes();
    const std::vector<std::string> expected = columnOf(loadBytes(bytes), "dso");
    bytes.replace(kDataSizeOffset, 8, 8, '\0');
    const Profile profile = loadBytes(bytes);
    CHECK(columnOf(profile, "dso") == expected);
    CHECK(hasNotice(profile, "never finished"));
    CHECK(profile.trace->events.front().name == "cpu-clock");
}

TEST_CASE("perf's messages at the end of a pipe cost no samples", "[damage]") {
    const Profile profile = loadBytes(randomTrace(8, 40).bytes({.pipe = true}) +
                                      "[ perf record: Woken up 1 times to write data ]\n");
    CHECK(profile.trace->samples.size() == 40);
    CHECK(hasNotice(profile, "perf's own messages"));
    CHECK(profile.trace->notices.hasDamage());
}

TEST_CASE("A damaged feature costs only that feature", "[damage]") {
    TraceWriter writer = randomTrace(9, 5);
    writer.setFeature(3, writer.u32(1000) + "host");
    const Profile profile = writer.load();
    CHECK(profile.trace->host.hostName.empty());
    CHECK(profile.trace->host.architecture == "x86_64");
    CHECK(hasNotice(profile, "host name is damaged"));
    CHECK_FALSE(profile.trace->notices.hasDamage());
}

TEST_CASE("A sample that is too short costs only itself", "[damage]") {
    TraceWriter writer;
    writer.addEvent();
    writer.sample({.at = {.time = 1}});
    writer.record(RecordType::Sample, writer.words({1'000'000, 0x10}));
    writer.sample({.at = {.time = 3}});
    const Profile profile = writer.load();
    CHECK(columnOf(profile, "time") == std::vector<std::string>{"1", "3"});
    CHECK(profile.trace->notices.hasDamage());
}

TEST_CASE("A file that changes while open gives no wrong value", "[damage]") {
    const TemporaryFolder folder;
    const std::string bytes = randomTrace(10, 60).bytes();
    const std::filesystem::path path = folder.write("perf.data", bytes);
    const Profile profile = loadProfile(path);
    const std::vector<std::string> levels = columnOf(profile, "trace.level");

    SECTION("deleted, replaced by another file, or grown") {
        std::ofstream(path, std::ios::app) << "more";
        CHECK(columnOf(profile, "trace.level") == levels);
        std::filesystem::rename(folder.write("other", "other"), path);
        CHECK(columnOf(profile, "trace.level") == levels);
    }
    SECTION("truncated") {
        std::filesystem::resize_file(path, bytes.size() / 2);
        CHECK_THROWS_WITH(columnOf(profile, "trace.level"), ContainsSubstring("changed on disk"));
        CHECK_THROWS_AS(describeSample(profile, 0), Error);
    }
    SECTION("overwritten by a longer trace") {
        folder.write("perf.data", randomTrace(11, 90).bytes());
        CHECK_THROWS_WITH(columnOf(profile, "trace.level"), ContainsSubstring("changed on disk"));
    }
}

} // namespace
} // namespace perfscope::test
