#include "core/perfdata/features.h"
#include "core/symbols/files/file_bytes.h"
#include "tests/support/catch.h"
#include "tests/support/subjects.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

namespace perfscope::test {
namespace {

/// Runs a shell's line in the background, and ends it.
class Background {
public:
    /// Returns once the line has created `ready`.
    Background(const std::string& line, const std::filesystem::path& ready)
        : pid_(std::stoi(mustRun({"sh", "-c", "exec " + line + " >/dev/null 2>&1 & echo $!"}))) {
        for (int tries = 0; tries < 1000 && !std::filesystem::exists(ready); ++tries) {
            usleep(10'000);
        }
    }
    Background(const Background&) = delete;
    Background& operator=(const Background&) = delete;
    ~Background() { kill(pid_, SIGKILL); }

    std::int32_t pid() const { return pid_; }

private:
    std::int32_t pid_;
};

TEST_CASE("a binary is found under the root of its live process, by build id or inode",
          "[symbols]") {
    if (runProgram({"unshare", "-rm", "true"}).status != 0) {
        return;
    }
    const TemporaryFolder folder;
    const auto inside = compileSubject("spin.c", folder / "inside/spin", {"-DWORK=contained"});
    const auto ours = compileSubject("spin.c", folder / "bin/spin", {"-DWORK=of_the_host"});
    const Background container(fmt::format("unshare -rm sh -c 'mount --bind {0}/inside {0}/bin && "
                                           "touch {0}/ready && exec sleep 60'",
                                           folder.path().string()),
                               folder / "ready");
    const auto nameWith = [&](const std::string& id, std::uint64_t inode) {
        const Where at{container.pid(), container.pid(), 1};
        TraceWriter writer;
        writer.addEvent();
        writer.map(
            at,
            {.start = kSubjectBase, .size = 1 << 20, .path = ours, .buildId = id, .inode = inode});
        writer.sample({.at = at, .callchain = {kSubjectBase + symbolAddress(inside, "contained")}});
        return columnOf(writer.load(), "sym").at(0);
    };
    const std::uint64_t inode = regularFileStatus(inside)->st_ino;
    CHECK(nameWith(buildIdOfFile(inside), 0) == "contained");
    CHECK(nameWith(std::string(40, 'a'), 0) == "[spin]");
    CHECK(nameWith("", regularFileStatus(ours)->st_ino) == "of_the_host");
    CHECK(nameWith("", inode + 1'000'000) == "[spin]");
    CHECK(nameWith("", inode) == "contained");
}

/// Processes that `unshare` starts, each with JIT code of its own, and a perf map beside the trace.
struct NamespaceTrace {
    TemporaryFolder folder;
    TraceWriter writer;
    Nanoseconds time = 0;

    NamespaceTrace() {
        writer.addEvent();
        writer.comm({4'200'000, 4'200'000}, "unshare");
        folder.write("perf-1.map", "9000 100 first\n");
    }

    void start(std::int32_t pid, std::int32_t parent, Address code) {
        writer.fork({pid, pid, ++time}, parent, parent);
        writer.comm({pid, pid, ++time}, "node", true);
        writer.map({pid, pid, ++time}, {.start = code, .size = 0x1000, .path = "//anon"});
        writer.sample({.at = {pid, pid, ++time}, .callchain = {code + 1}});
    }

    Profile load() const {
        writer.save(folder / "perf.data");
        return loadProfile(folder / "perf.data");
    }
};

TEST_CASE_METHOD(NamespaceTrace,
                 "a perf map is found by the pid that the process had in its namespace",
                 "[symbols]") {
    using Names = std::vector<std::string>;
    SECTION("counted from the fork of unshare") {
        start(4'200'001, 4'200'000, 0x9000);
        writer.fork({4'200'001, 4'200'002, ++time}, 4'200'001, 4'200'001);
        start(4'200'003, 4'200'001, 0xa000);
        folder.write("perf-3.map", "a000 100 third\n");
        CHECK(columnOf(load(), "sym") == Names{"first", "third"});
    }
    SECTION("or from a record of a new namespace") {
        const auto enter = [&](std::int32_t pid, std::uint64_t inode) {
            writer.sideBand(
                RecordType::Namespaces,
                writer.u32(pid) + writer.u32(pid) + writer.words({4, 0, 0, 0, 0, 0, 0, 3, inode}),
                {pid, pid, ++time});
        };
        enter(4'200'007, 70);
        start(4'200'008, 4'200'007, 0x9000);
        CHECK(columnOf(load(), "sym") == Names{"[anon]"});
        enter(4'200'008, 71);
        CHECK(columnOf(load(), "sym") == Names{"first"});
    }
    SECTION("but not when two had that pid") {
        start(4'200'001, 4'200'000, 0x9000);
        start(4'200'002, 4'200'000, 0x9000);
        const Profile profile = load();
        CHECK(columnOf(profile, "sym") == Names{"[anon]", "[anon]"});
        CHECK_THAT(reportOf(profile, "anon").explanation, ContainsSubstring("Several processes"));
    }
    SECTION("nor when it lists other addresses") {
        start(4'200'001, 4'200'000, 0xb000);
        CHECK_THAT(reportOf(load(), "anon").explanation, ContainsSubstring("another run"));
    }
}

TEST_CASE_METHOD(NamespaceTrace, "a live process tells its inner pid itself", "[symbols]") {
    if (runProgram({"unshare", "-rpf", "true"}).status != 0) {
        return;
    }
    // The /proc of the host gives the shell its outer pid.
    const Background container(
        fmt::format("unshare -rpf --kill-child sh -c 'read pid rest </proc/self/stat; echo $pid "
                    ">{0}/new; mv {0}/new {0}/pid; exec sleep 60'",
                    folder.path().string()),
        folder / "pid");
    start(std::stoi(readFile(folder / "pid")), 4'200'009, 0x9000);
    CHECK(columnOf(load(), "sym").at(0) == "first");
}

} // namespace

} // namespace perfscope::test
