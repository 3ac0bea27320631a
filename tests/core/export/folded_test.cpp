#include "core/base/errors.h"
#include "core/base/ordered_output.h"
#include "tests/core/calls/call_fixtures.h"
#include "tests/support/exporting.h"

namespace perfscope::test {

TEST_CASE("Folded stacks merge equal names, and put the costliest first", "[export]") {
    NamedStacks trace;
    trace.add("main;parse", 2).add("main;write;sys_write", 9).add("main;parse", 3).add("main", 1);
    const Profile profile = trace.load();

    CHECK(exported("folded", {profile}) == "main;write;sys_write 9\nmain;parse 5\nmain 1\n");
    CHECK(exported("folded", {profile, {.filter = "sym == parse", .weight = "samples"}}) ==
          "main;parse 2\n");
    CHECK(exported("folded", {profile, {.filter = "cpu == 7"}}).empty());

    const StackShape shape{{{StackTransform::Action::Skip, {}, "parse"},
                            {StackTransform::Action::Exclude, {}, "write"}}};
    CHECK(exported("folded", {profile, {}, shape}) == "main 6\n");
}

TEST_CASE("Folded stacks hold every sample of a random profile once", "[export]") {
    const RandomProfile random(GENERATE(1U, 2U), 9000, 9);
    Folded expected;
    for (const auto& [frames, period] : random.samples) {
        expected[absl::StrJoin(frames, ";")] += period;
    }
    Folded found;
    for (const auto& cells : splitTable(exported("folded", {random.profile}), ' ')) {
        REQUIRE(found.emplace(cells.at(0), std::stoull(cells.at(1))).second);
    }
    CHECK(found == expected);
}

TEST_CASE("A name cannot add a frame or a line to folded stacks", "[export]") {
    CHECK(exported("folded", {awkwardProfile()}) == "[a:b\\n\"<i>&]]>\xef\xbf\xbf\\xff] 7000\n");
}

TEST_CASE("Items formatted in parallel arrive in order", "[export]") {
    const std::size_t count = GENERATE(0, 1, 512, 513, 50'000);
    const auto format = [](std::size_t index, std::string& out) { out += std::to_string(index); };
    std::string expected;
    for (std::size_t index = 0; index < count; ++index) {
        format(index, expected);
    }
    std::string found;
    formatInOrder(count, format, [&](std::string_view bytes) { found += bytes; }, {});
    CHECK((found == expected));
}

TEST_CASE("A cancelled export leaves the target as it was", "[export]") {
    const Profile profile = NamedStacks().add("main").load();
    const TemporaryFolder folder;
    const std::filesystem::path target = folder.write("out", "before");
    std::stop_source stop;
    stop.request_stop();
    for (const ExportFormat& format : exportFormats()) {
        OutputFile out(target, {});
        CHECK_THROWS_AS(format.write({profile}, out, stop.get_token()), Cancelled);
    }
    CHECK(readFile(target) == "before");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

} // namespace perfscope::test
