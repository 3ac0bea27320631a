#include "core/symbols/files/debuginfod.h"
#include "tests/support/mock_debuginfod.h"
#include "tests/support/named_stacks.h"
#include "tests/support/subjects.h"
#include "tests/ui/support/window_fixture.h"
#include "ui/views/flame/flame_view.h"
#include "ui/views/tree/call_tree_view.h"
#include "ui/views/window/banner.h"

#include <QComboBox>
#include <QToolButton>

namespace perfscope::test {
namespace {

std::vector<std::string> flameRoots(WindowFixture& window) {
    const FlameGraph& graph = *window.find<FlameView>().graph();
    std::vector<std::string> names;
    for (const FlameBox& box : graph.row(1)) {
        names.push_back(graph.caption(box));
    }
    return names;
}

TEST_CASE("a system-wide trace opens by command and without the idle task, reversibly", "[calls]") {
    using Roots = std::vector<std::string>;
    NamedStacks trace;
    trace.writer().comm({7, 7}, "sed");
    trace.add("sys_read", 10, {7, 7}).add("sys_idle", 70, {0, 0}).add("main", 20);
    WindowFixture window(trace.save(), trace.options());
    CHECK(flameRoots(window) == Roots{"sed", "subject"});
    CHECK(window.find<QLabel>("flameStatus").text() ==
          "cpu-clock: 30 ns, which is 30.0% of the selection");

    copyCommand(window.session(), {{"export", "--to", "folded", "--output=-"}});
    CHECK(WindowFixture::runCopiedCommand().out == "main 20\nsys_read 10\n");

    QToolButton& chip = window.find<QToolButton>("chip");
    CHECK(chip.text().startsWith("Idle task left out"));
    chip.click();
    window.settle();
    CHECK(flameRoots(window) == Roots{"sed", "subject", "swapper"});
    window.find<QComboBox>("rootGroup").setCurrentText("Not grouped");
    window.settle();
    CHECK(flameRoots(window) == Roots{"main", "sys_idle", "sys_read"});
    TableCommand command = windowCommand(window.session(), "flame");
    CHECK_THAT(commandLine(window.session(), command),
               ContainsSubstring("--show-idle --group none"));

    window.session().reload(trace.options());
    window.settle();
    CHECK(window.session().shape() == StackShape());
}

TEST_CASE("stripped code gets a banner, and nothing is downloaded before the user asks",
          "[calls]") {
    const TemporaryFolder folder;
    const auto whole = compileSubject("spin.c", folder / "whole");
    mustRun({"strip", "-o", folder / "spin", whole});
    const std::string served = readFile(whole);
    const MockDebuginfod server(
        [&](std::string_view) { return httpResponse(served, served.size()); });
    WindowFixture window(traceOfAddresses(folder / "spin", buildIdOfFile(whole),
                                          {symbolAddress(whole, "local_helper")}));
    Banner& banner = window.find<Banner>("stacks");
    CHECK(banner.message().contains("names were stripped: spin"));

    window.showTab("info");
    auto* download = window.window().findChild<QPushButton*>("download");
    download->setProperty("servers", QString::fromStdString(server.url()));
    CHECK(server.requests() == 0);
    download->click();
    window.settle();
    window.showTab("flame");
    CHECK(flameRoots(window) == std::vector<std::string>{"local_helper"});
    CHECK_FALSE(banner.message().contains("stripped"));
    CHECK(configuredDebuginfod().empty());
}

TEST_CASE("stacks that waited for a download are made again without a reload by hand", "[calls]") {
    const TemporaryFolder folder;
    const auto binary = compileSubject("spin.c", folder / "spin");
    const std::string served = readFile(binary);
    const MockDebuginfod server(
        [&](std::string_view) { return httpResponse(served, served.size()); });
    server.announce();
    TraceWriter trace = traceOfAddresses("/absent/spin", buildIdOfFile(binary), {});
    trace.sample({.at = {.time = 7},
                  .callchain = {kSubjectBase + symbolAddress(binary, "work"),
                                kSubjectBase + symbolAddress(binary, "main") + 1}});
    WindowFixture window(trace);
    CHECK(flameRoots(window) == std::vector<std::string>{"[cut short]"});
}

} // namespace

} // namespace perfscope::test
