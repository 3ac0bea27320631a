#include "tests/support/catch.h"
#include "tests/support/environment.h"

#include <cstdlib>

namespace perfscope::test {
namespace {

struct RenderRun {
    ProgramResult render(std::vector<std::string> options) const {
        options.insert(options.begin(), {"render", trace, "-o", picture});
        return runPerfscope(options);
    }
    std::string pictureWith(const std::vector<std::string>& options) const {
        REQUIRE(render(options).status == 0);
        return readFile(picture);
    }

    TemporaryFolder folder;
    std::string bytes = readFile(sourcePath("resources/demos/orders/perf.data"));
    std::string trace = folder.write("perf.data", bytes);
    std::string picture = folder / "out.png";
};

} // namespace

TEST_CASE_METHOD(RenderRun, "render writes a PNG of the size asked for", "[shell]") {
    const std::string png = pictureWith({"--size", "1024x512"});
    CHECK(png.substr(1, 3) == "PNG");
    CHECK(png.substr(16, 8) == std::string("\0\0\4\0\0\0\2\0", 8));
}

TEST_CASE_METHOD(RenderRun, "render is repeatable, and each option changes the picture",
                 "[shell]") {
    const std::string plain = pictureWith({});
    const bool repeats = pictureWith({}) == plain;
    CHECK(repeats);
    const std::vector<std::vector<std::string>> variants = {
        {"--view", "info"},
        {"--weight", "samples"},
        {"--filter", "comm == buyer"},
        {"--theme", "dark"},
        {"--baseline", trace},
        {"--symfs", sourcePath("resources/demos/orders/symfs")}};
    for (const std::vector<std::string>& options : variants) {
        INFO(options.front());
        const bool differs = pictureWith(options) != plain;
        CHECK(differs);
    }
}

TEST_CASE_METHOD(RenderRun, "The window compares as --compare says", "[shell]") {
    const bool differs = pictureWith({"--baseline-time", "0%-50%", "--compare", "absolute"}) !=
                         pictureWith({"--baseline-time", "0%-50%"});
    CHECK(differs);
}

TEST_CASE_METHOD(RenderRun, "render says by its status what went wrong", "[shell]") {
    CHECK(render({"--view", "flam"}).status == 2);
    CHECK(render({"--view", "dispatch"}).status == 2);
    CHECK(render({"--filter", "cpu =="}).status == 2);
    CHECK(render({"--baseline", folder / "absent"}).status == 1);
    CHECK_FALSE(std::filesystem::exists(picture));
    CHECK(runPerfscope({"render", trace, "-o", trace}).status == 1);

    folder.write("perf.data", bytes.substr(0, bytes.size() / 2));
    CHECK(render({}).status == 3);
    CHECK(std::filesystem::exists(picture));
}

TEST_CASE_METHOD(RenderRun, "The window exits when its file cannot be opened", "[shell]") {
    const ProgramResult result = runProgram(
        {"env", "QT_QPA_PLATFORM=offscreen", "DBUS_SESSION_BUS_ADDRESS=disabled:",
         "XDG_CONFIG_HOME=" + folder.path().string(), std::getenv("PERFSCOPE_PROGRAM"),
         folder / "absent", "--size", "900x600", "--baseline", trace, "--compare", "absolute"});
    CHECK(result.status == 1);
    CHECK_THAT(result.err, ContainsSubstring("absent"));
}

} // namespace perfscope::test
