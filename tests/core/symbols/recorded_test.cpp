#include "tests/support/catch.h"
#include "tests/support/subjects.h"

#include <set>

namespace perfscope::test {
namespace {

/// Well below the 120 samples that one spell of work gives.
constexpr std::size_t kSomeSamples = 20;

/// The values of `wanted` that the samples run through, without repeats.
std::vector<std::string> spellsOf(const Profile& profile, const std::set<std::string>& wanted) {
    std::vector<std::string> spells;
    for (const std::string& name : columnOf(profile, "sym")) {
        if (wanted.contains(name) && (spells.empty() || spells.back() != name)) {
            spells.push_back(name);
        }
    }
    return spells;
}

TEST_CASE("a library that replaces another at its address has its own names", "[symbols]") {
    if (!canRecord()) {
        return;
    }
    const TemporaryFolder folder;
    const auto first =
        compileSubject("spin.c", folder / "first.so", {"-shared", "-fPIC", "-DWORK=first"});
    const auto later =
        compileSubject("spin.c", folder / "later.so", {"-shared", "-fPIC", "-DWORK=later"});
    const auto addresses =
        splitTable(recordSubject(folder / "perf.data", {},
                                 {compileSubject("reload.c", folder / "reload"), first, "first",
                                  later, "later", first, "first"}));
    REQUIRE(addresses.at(0) == addresses.at(1));
    CHECK(spellsOf(loadProfile(folder / "perf.data"), {"first", "later"}) ==
          std::vector<std::string>{"first", "later", "first"});
}

TEST_CASE("names follow fork and exec", "[symbols]") {
    if (!canRecord()) {
        return;
    }
    const TemporaryFolder folder;
    recordSubject(folder / "perf.data", {},
                  {compileSubject("spin.c", folder / "parent", {"-no-pie", "-DWORK=before"}),
                   compileSubject("spin.c", folder / "child", {"-no-pie", "-DWORK=after"})});
    const Profile profile = loadProfile(folder / "perf.data");
    CHECK(spellsOf(profile, {"before", "after"}) == std::vector<std::string>{"before", "after"});
    const std::vector<std::string> names = columnOf(profile, "sym");
    const std::vector<std::string> pids = columnOf(profile, "pid");
    std::set<std::string> inChild;
    for (std::size_t sample = 0; sample < names.size(); ++sample) {
        inChild.insert(pids[sample] != pids.front() ? names[sample] : "");
    }
    CHECK((inChild.contains("before") && inChild.contains("after")));
}

TEST_CASE("a recorded program keeps its names when stripped, and loses them when rebuilt",
          "[symbols]") {
    if (!canRecord()) {
        return;
    }
    const TemporaryFolder folder;
    const auto binary = compileSubject("spin.c", folder / "spin");
    mustRun({"objcopy", "--only-keep-debug", binary, folder / "spin.dbg"});
    mustRun({"objcopy", "--strip-all", "--add-gnu-debuglink", folder / "spin.dbg", binary});
    const bool hasIds = GENERATE(true, false);
    recordSubject(folder / "perf.data", {hasIds ? "--buildid-all" : "--no-buildid"}, {binary});
    const LoadOptions options{{.buildIdDirectory = folder / "cache"}};
    CHECK(tallyOf(loadProfile(folder / "perf.data", options), "sym")["work"] > kSomeSamples);

    compileSubject("spin.c", binary, {"-DWORK=rebuilt"});
    const Profile profile = loadProfile(folder / "perf.data", options);
    CHECK(spellsOf(profile, {"work", "rebuilt"}).empty());
    CHECK(hasNotice(profile, "spin (differs from the recorded build)"));
}

TEST_CASE("a program that ran in a chroot is named through --symfs", "[symbols]") {
    if (!canRecord() || runProgram({"unshare", "-r", "true"}).status != 0) {
        return;
    }
    const TemporaryFolder folder;
    compileSubject("spin.c", folder / "root/opt/jailed", {"-static"});
    recordSubject(folder / "perf.data", {},
                  {"unshare", "-r", "--root", folder / "root", "/opt/jailed"});
    CHECK(tallyOf(loadProfile(folder / "perf.data"), "sym")["work"] == 0);
    CHECK(tallyOf(loadProfile(folder / "perf.data", {{.symfs = folder / "root"}}), "sym")["work"] >
          kSomeSamples);
}

std::size_t samplesWith(const Profile& profile, std::string_view field, std::string_view part) {
    return std::ranges::count_if(columnOf(profile, field),
                                 [&](const std::string& value) { return value.contains(part); });
}

TEST_CASE("Node.js code is named by its perf map", "[symbols]") {
    if (!canRecord() || !hasProgram("node")) {
        return;
    }
    const TemporaryFolder folder;
    const std::string output =
        recordSubject(folder / "perf.data", {},
                      {"env", "-C", folder.path(), "node", "--perf-basic-prof",
                       "--no-turbo-inlining", sourcePath("tests/subjects/hot.js")});
    const std::string map = "perf-" + splitTable(output, ' ').at(0).at(0) + ".map";
    const std::size_t named = samplesWith(loadProfile(folder / "perf.data"), "sym", "hotScript");
    CHECK(named > kSomeSamples);
    folder.write(map, readFile("/tmp/" + map));
    std::filesystem::remove("/tmp/" + map);
    CHECK(samplesWith(loadProfile(folder / "perf.data"), "sym", "hotScript") == named);
}

TEST_CASE("Node.js code is named by its jitdump, injected or not", "[symbols]") {
    if (!canRecord() || !hasProgram("node")) {
        return;
    }
    const TemporaryFolder folder;
    recordSubject(folder / "perf.data", {"-k", "mono"},
                  {"env", "-C", folder.path(), "node", "--perf-prof", "--no-turbo-inlining",
                   sourcePath("tests/subjects/hot.js")});
    const Profile profile = loadProfile(folder / "perf.data");
    const std::size_t named = samplesWith(profile, "sym", "hotScript");
    CHECK(named > kSomeSamples);
    // Some versions log garbage for file names, which must not be shown.
    const std::vector<std::string> names = columnOf(profile, "sym");
    const std::vector<std::string> lines = columnOf(profile, "srcline");
    for (std::size_t sample = 0; sample < names.size(); ++sample) {
        if (names[sample].contains("hotScript") && !lines[sample].empty()) {
            REQUIRE_THAT(lines[sample], ContainsSubstring("hot.js:"));
        }
    }

    mustRun({"perf", "--buildid-dir", folder / "cache", "inject", "--jit", "-i",
             folder / "perf.data", "-o", folder / "injected.data"});
    CHECK(samplesWith(loadProfile(folder / "injected.data"), "sym", "hotScript") == named);
}

} // namespace
} // namespace perfscope::test
