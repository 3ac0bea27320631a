#include "core/perfdata/features.h"
#include "core/query/calls/flame_graph.h"
#include "core/query/describe.h"
#include "core/query/report.h"
#include "core/query/source/annotation.h"
#include "core/symbols/elf/elf_file.h"
#include "core/symbols/files/distribution.h"
#include "core/symbols/symbol_table.h"
#include "core/symbols/unwind/frame_entries.h"
#include "tests/support/catch.h"
#include "tests/support/results.h"
#include "tests/support/subjects.h"

#include <fmt/format.h>

#include <random>

namespace perfscope::test {
namespace {

namespace fs = std::filesystem;

/// A program with its symbols, and a copy without.
struct StrippedTwins {
    TemporaryFolder folder;
    fs::path whole = compileSubject("spin.c", folder / "whole/spin");
    fs::path stripped = folder / "spin";

    StrippedTwins() { mustRun({"strip", "-o", stripped, whole}); }

    std::string labelOf(const std::string& function) const {
        return fmt::format("spin+{:#x}", symbolAddress(whole, function));
    }
};

TEST_CASE("a stripped library has the functions of its unstripped twin", "[symbols]") {
    const TemporaryFolder folder;
    const fs::path whole =
        compileSubject("mixed.cc", folder / "whole/lib.so",
                       {"-shared", "-fPIC", "-fvisibility=hidden", "-nostartfiles"});
    mustRun({"strip", "-o", folder / "lib.so", whole});
    std::vector<Address> addresses;
    for (const ListedInstruction& instruction : instructionsOf(whole)) {
        addresses.push_back(instruction.address);
    }
    const Profile named = traceOfAddresses(whole, "", addresses).load();
    const std::vector<std::string> labels =
        columnOf(traceOfAddresses(folder / "lib.so", "", addresses).load(), "sym");
    std::set<std::string> distinct;
    for (SampleIndex sample = 0; sample < labels.size(); ++sample) {
        const Function& function =
            named.names->functions[named.names->functionOf[*named.trace->leafFrame(sample)]];
        // The padding between functions belongs to none.
        REQUIRE(
            labels[sample] ==
            (function.name.empty() ? "[lib.so]" : fmt::format("lib.so+{:#x}", function.offset)));
        distinct.insert(labels[sample]);
    }
    CHECK(distinct.size() >= 7);
}

TEST_CASE("without its file a binary is one function, and ip keeps the address", "[symbols]") {
    const Profile profile = traceOfAddresses("/absent/libfoo.so", "", {0x10, 0x2000}).load();
    CHECK(tallyOf(profile, "sym") == std::map<std::string, std::size_t>{{"[libfoo.so]", 2}});
    CHECK(tallyOf(profile, "stack") == tallyOf(profile, "sym"));
    CHECK(tallyOf(profile, "ip").size() == 2);
    CHECK(selectSamples(profile, {.filter = "sym == \"[libfoo.so]\""}).size() == 2);
}

TEST_CASE_METHOD(StrippedTwins,
                 "the listing of an unnamed function starts at its start, and charges the call",
                 "[symbols]") {
    const std::vector<ListedInstruction> code = instructionsOf(whole);
    const auto call = std::ranges::find_if(code, [](const ListedInstruction& each) {
        return each.function == "main" && each.mnemonic == "call";
    });
    TraceWriter writer = traceOfAddresses(stripped, "", {});
    writer.sample({.at = {.time = 5},
                   .period = 9,
                   .callchain = {kSubjectBase + symbolAddress(whole, "work") + 1,
                                 kSubjectBase + call[1].address}});
    const Profile profile = writer.load();
    REQUIRE(columnOf(profile, "stack").at(0) == labelOf("main") + ";" + labelOf("work"));

    const Costs costs = stackCosts(profile, {}, CostSplit::ByStack);
    const Annotation listing = annotate(
        profile, costs,
        *findFunction(profile, costs, rankFunctions(profile, costs, {}), labelOf("main"), ""), {});
    CHECK(listing.instructions.front().address == symbolAddress(whole, "main"));
    const AnnotatedInstruction& charged = listing.instructions[listing.hottestInstruction];
    CHECK(charged.address == call->address);
    CHECK(charged.cost.total == 9);
    CHECK(charged.callee == labelOf("work"));
}

TEST_CASE_METHOD(StrippedTwins,
                 "a stripped binary says how much of it has names, and how to get them",
                 "[symbols]") {
    const std::vector<Address> addresses{symbolAddress(whole, "work"),
                                         symbolAddress(whole, "fork@plt")};
    const Profile profile = traceOfAddresses(stripped, buildIdOfFile(whole), addresses).load();
    const ResultTable binaries = describeBinaries(profile);
    CHECK(shownIn(binaries, "Symbols").at(0) == "verified, stripped");
    CHECK(shownIn(binaries, "Named").at(0) == "50.0%");
    CHECK_THAT(shownIn(binaries, "From").at(0), ContainsSubstring("debug package"));
    CHECK(hasNotice(profile,
                    "50.0% of the samples are in functions whose names were stripped: spin."));

    const Profile named = traceOfAddresses(whole, buildIdOfFile(whole), addresses).load();
    CHECK(shownIn(describeBinaries(named), "Symbols").at(0) == "verified");
    CHECK_FALSE(hasNotice(named, "stripped"));
}

TEST_CASE_METHOD(StrippedTwins, "unnamed functions are compared one by one only within one build",
                 "[symbols]") {
    const std::vector<Address> addresses{symbolAddress(whole, "work"),
                                         symbolAddress(whole, "main")};
    const Profile profile = traceOfAddresses(stripped, "", addresses).load();
    const auto comparedWith = [&](const fs::path& binary) {
        const Profile other = traceOfAddresses(binary, "", addresses).load();
        const std::vector<std::string> names = shownIn(
            makeReport({.profile = profile, .baseline = baselineFor(profile, {}, other, {})}, {}),
            "sym");
        return std::set(names.begin(), names.end());
    };
    CHECK(comparedWith(stripped) == std::set{labelOf("work"), labelOf("main")});
    CHECK(comparedWith(compileSubject("spin.c", folder / "other/spin", {"-s", "-O1"})) ==
          std::set<std::string>{"[spin]"});
}

TEST_CASE_METHOD(StrippedTwins, "a damaged unwind table gives ordered entries, or none",
                 "[symbols]") {
    const auto file = ElfFile::from(FileBytes::open(stripped));
    const std::string intact(asText(file->contents(file->section(".eh_frame"))));
    std::mt19937 random(5);
    std::size_t found = 0;
    for (int round = 0; round < 3000; ++round) {
        std::string bytes = intact.substr(0, 1 + random() % intact.size());
        bytes[random() % bytes.size()] = static_cast<char>(random());
        const FrameEntries entries({std::as_bytes(std::span(bytes)), 0x2000, EM_X86_64});
        REQUIRE(std::ranges::is_sorted(entries.all(), {}, &FunctionBounds::start));
        found += entries.all().size();
    }
    CHECK(found > 1000);
}

TEST_CASE("views get the name by which programs call a function", "[symbols]") {
    SymbolTable table;
    table.markAsElf();
    const auto add = [&](Address start, const char* name, SymbolBinding binding) {
        table.add({start, 16, table.addNames(name), binding});
    };
    add(0x10, "__GI___libc_open", SymbolBinding::Local);
    add(0x10, "open64", SymbolBinding::Weak);
    add(0x10, "open", SymbolBinding::Weak);
    add(0x20, "memcpy@@GLIBC_2.14", SymbolBinding::Global);
    add(0x30, "cfree@GLIBC_2.2.5", SymbolBinding::Global);
    add(0x30, "free", SymbolBinding::Global);
    add(0x40, "__GI___internal", SymbolBinding::Local);
    add(0x50, "_int_malloc", SymbolBinding::Local);
    add(0x60, "folded_twin", SymbolBinding::Global);
    add(0x60, "twin", SymbolBinding::Global);
    table.finish();
    std::vector<std::string> names;
    for (Address address = 0x10; address <= 0x60; address += 0x10) {
        names.push_back(table.describe(*table.find(address)).publicName);
    }
    CHECK(names == std::vector<std::string>{"open", "memcpy", "free", "__internal", "", ""});
    CHECK(table.describe(*table.find(0x10)).name == "__GI___libc_open");
}

TEST_CASE("a public name is shown and found, while scripts keep the symbol", "[symbols]") {
    const TemporaryFolder folder;
    const fs::path binary = compileSubject("spin.c", folder / "spin", {"-DWORK=__GI___spin"});
    const Profile profile =
        traceOfAddresses(binary, "", {symbolAddress(binary, "__GI___spin")}).load();
    CHECK(columnOf(profile, "sym").at(0) == "__GI___spin");
    CHECK(shownIn(makeReport({profile}, {}), "sym").at(0) == "__spin");
    CHECK(selectSamples(profile, {.filter = "sym == __spin"}).size() == 1);
    const FlameGraph graph(std::make_shared<CallCosts>(callCostsOf({profile})), {});
    CHECK(graph.caption(graph.row(1).front()) == "__spin");
}

TEST_CASE("the distribution's server and packages are read from its own files", "[symbols]") {
    const TemporaryFolder root;
    CHECK(distributionDebuginfod(root.path()).empty());
    fs::create_directories(root / "etc/debuginfod");
    root.write("etc/os-release", "ID_LIKE=debian\nID=ubuntu\n");
    CHECK(distributionDebuginfod(root.path()) == "https://debuginfod.ubuntu.com");
    root.write("etc/debuginfod/own.urls", "https://symbols.invalid\n");
    CHECK(distributionDebuginfod(root.path()) == "https://symbols.invalid");

    fs::create_directories(root / "var/lib/dpkg/info");
    root.write("var/lib/dpkg/info/libfoo1:amd64.list", "/.\n/lib/libfoo.so.1\n");
    CHECK(packagesOfFiles({"/usr/lib/libfoo.so.1", "/opt/own"}, root.path()) ==
          std::map<std::string, std::string>{{"/usr/lib/libfoo.so.1", "libfoo1"}});
}

} // namespace

} // namespace perfscope::test
