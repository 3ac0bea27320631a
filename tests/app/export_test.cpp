#include "tests/support/catch.h"
#include "tests/support/named_stacks.h"

namespace perfscope::test {

TEST_CASE("export honours the selection", "[export]") {
    NamedStacks trace;
    const std::size_t faults = trace.writer().addEvent({.name = "page-faults", .config = 2});
    trace.add("main;a", 1000).add("main;b", 2000, {.cpu = 1}).add("main;c", 4, {.event = faults});
    const auto folded = [&](std::vector<std::string> options) {
        options.insert(options.begin(), {"export", trace.save(), "--to", "folded", "-o", "-"});
        return runPerfscope(options);
    };
    const ProgramResult all = folded({});
    CHECK(all.status == 0);
    CHECK(all.out == "main;b 2000\nmain;a 1000\n");
    CHECK_THAT(all.err, ContainsSubstring("Exported the event cpu-clock"));
    CHECK(folded({"--event", "page-faults"}).out == "main;c 4\n");
    CHECK(folded({"--filter", "cpu == 1", "--weight", "samples"}).out == "main;b 1\n");
    CHECK(folded({"--time", ",1.0000005"}).out == "main;a 1000\n");
    CHECK_THAT(folded({"--time", "5,6"}).err, ContainsSubstring("The selection is empty"));
    CHECK(folded({"--baseline", trace.save()}).status == 2);
}

TEST_CASE("export says by its status what went wrong, and spares traces", "[export]") {
    NamedStacks trace;
    for (int sample = 0; sample < 100; ++sample) {
        trace.add("main;a");
    }
    const std::string whole = trace.save();
    const std::string bytes = readFile(whole);
    const TemporaryFolder folder;
    const std::string cut = folder.write("cut.data", bytes.substr(0, bytes.size() / 2));
    const std::string out = folder / "out";

    CHECK(runPerfscope({"export", whole, "--to", "xml", "-o", out}).status == 2);
    CHECK(runPerfscope({"export", folder / "absent", "--to", "svg", "-o", out}).status == 1);
    CHECK_FALSE(std::filesystem::exists(out));
    CHECK(runPerfscope({"export", whole, "--to", "svg", "-o", whole}).status == 1);
    CHECK(readFile(whole) == bytes);

    CHECK(runPerfscope({"export", cut, "--to", "folded", "-o", out}).status == 3);
    CHECK_FALSE(readFile(out).empty());
    CHECK(runPerfscope({"export", whole, "--baseline", cut, "--to", "svg", "-o", out}).status == 3);
    CHECK_THAT(readFile(out), ContainsSubstring("than in cut.data"));
}

} // namespace perfscope::test
