#include "core/perfdata/features.h"
#include "core/query/report.h"
#include "core/symbols/function_code.h"
#include "core/symbols/stack_advice.h"
#include "core/symbols/unwind/return_sites.h"
#include "tests/support/catch.h"
#include "tests/support/subjects.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

namespace perfscope::test {
namespace {

/// spin.c in a trace, with the addresses that its chains are made of.
struct ChainSubject {
    TemporaryFolder folder;
    std::filesystem::path binary;
    TraceWriter writer;
    Address inWork = 0;
    Address backInMain = 0;
    Address startOfMain = 0;
    Nanoseconds time = 10;

    explicit ChainSubject(const std::string& flag = "-fno-omit-frame-pointer")
        : binary(compileSubject("spin.c", folder / "spin", {flag, "-O0"})),
          writer(traceOfAddresses(binary, "", {})),
          inWork(kSubjectBase + symbolAddress(binary, "work")),
          startOfMain(kSubjectBase + symbolAddress(binary, "main")) {
        const std::vector<ListedInstruction> code = instructionsOf(binary);
        backInMain = kSubjectBase + std::ranges::find_if(code,
                                                         [](const ListedInstruction& each) {
                                                             return each.function == "main" &&
                                                                    each.mnemonic == "call";
                                                         })[1]
                                        .address;
    }

    std::string stackOf(const std::vector<Address>& chain) {
        writer.sample({.at = {.time = ++time}, .callchain = chain});
        return columnOf(writer.load(), "stack").back();
    }
};

constexpr Address kNowhere = 0x7f00'0000'1000;

TEST_CASE_METHOD(ChainSubject, "a stack ends at the first word that is no return address",
                 "[symbols]") {
    CHECK(stackOf({inWork, backInMain}) == "main;work");
    CHECK(stackOf({inWork, backInMain, kNowhere, backInMain}) == "[cut short];main;work");
    CHECK(stackOf({inWork, startOfMain, backInMain}) == "[cut short];work");
    CHECK(stackOf({inWork, backInMain, 0}) == "main;work");
    CHECK(stackOf({inWork, 0, backInMain}) == "[cut short];work");
    CHECK(stackOf({inWork, kHypervisorContext, backInMain}) == "[cut short];work");
    CHECK(stackOf({inWork, ~Address{0}, backInMain}) == "[cut short];work");
    writer.map({.time = ++time},
               {.start = 0x9000, .size = 0x1000, .path = "[heap]", .executable = false});
    CHECK(stackOf({inWork, 0x9010, backInMain}) == "[cut short];work");
}

TEST_CASE_METHOD(ChainSubject, "a stack keeps the frames that cannot be checked", "[symbols]") {
    SECTION("of a binary that is not at hand") {
        writer.map({.time = ++time}, {.start = 0x9000, .size = 0x1000, .path = "/absent/lib.so"});
        CHECK(stackOf({inWork, 0x9010, backInMain}) == "main;[lib.so];work");
    }
    SECTION("of JIT code, also while its pages are writable") {
        writer.map({.time = ++time}, {.start = 0x9000, .size = 0x1000, .path = "//anon"});
        CHECK(stackOf({inWork, 0x9010, backInMain}) == "main;[anon];work");
        writer.map({.time = ++time},
                   {.start = 0x9000, .size = 0x1000, .path = "//anon", .executable = false});
        CHECK(stackOf({inWork, 0x9010, backInMain}) == "main;[anon];work");
    }
    SECTION("where the sample itself lies outside every mapping") {
        CHECK(stackOf({kNowhere, kNowhere + 8, backInMain}) == "main;[unknown];[unknown]");
    }
    SECTION("after records were lost") {
        writer.lost({.time = ++time}, 3);
        CHECK(stackOf({inWork, kNowhere, kNowhere + 8}) == "[unknown];[unknown];work");
        CHECK(stackOf({inWork, 7, kNowhere}) == "[cut short];work");
    }
}

TEST_CASE("lost records do not excuse the stray words of code without frame pointers",
          "[symbols]") {
    ChainSubject subject("-fomit-frame-pointer");
    subject.writer.lost({.time = 5}, 3);
    CHECK(subject.stackOf({subject.inWork, kNowhere}) == "[cut short];work");
    CHECK(subject.stackOf({subject.inWork, kNowhere, subject.backInMain}) == "main;[unknown];work");
}

TEST_CASE_METHOD(ChainSubject, "the trampoline of a uretprobe is hidden", "[symbols]") {
    writer.map({.time = ++time}, {.start = 0x9000, .size = 0x1000, .path = "[uprobes]"});
    CHECK(stackOf({inWork, 0x9001, backInMain}) == "main;work");
    CHECK(stackOf({inWork, 0x9000, backInMain}) == "main;work");
}

TEST_CASE("a dump that ends at a uretprobe blames no binary", "[symbols]") {
    const bool isRunning = GENERATE(true, false);
    TraceWriter writer;
    writer.setFeature(static_cast<unsigned>(Feature::Architecture), writer.text("x86_64"));
    // The registers are bp, sp and ip.
    writer.addEvent({.sampleType = usualSampleType({SampleBit::RegsUser, SampleBit::StackUser}),
                     .userRegisterMask = 0x1c0});
    writer.map({.time = 1}, {.start = 0x5000, .size = 0x1000, .path = "//anon"});
    writer.map({.time = 2}, {.start = 0x9000, .size = 0x1000, .path = "[uprobes]"});
    const Address ip = isRunning ? 0x9004 : 0x5010;
    writer.sample({.at = {.time = 3},
                   .ip = ip,
                   .userRegisters = {kNowhere, kNowhere, ip},
                   .userStack = writer.words({kNowhere + 64, 0x9000})});
    const Profile profile = writer.load();
    CHECK(columnOf(profile, "stack").front() ==
          (isRunning ? "[cut short];[uprobes]" : "[cut short];[anon]"));
    CHECK(hasNotice(profile, "A uprobe had replaced a return address"));
    CHECK_FALSE(hasNotice(profile, "[uprobes]"));
}

TEST_CASE("a missing binary is blamed only for chains that break at once", "[symbols]") {
    const bool hasCallers = GENERATE(true, false);
    TraceWriter writer = traceOfAddresses("/absent/server", "", {});
    writer.sample({.at = {.time = 5},
                   .callchain = {kSubjectBase + 8, hasCallers ? kSubjectBase + 64 : 7, 7}});
    CHECK(hasNotice(writer.load(), "without frame pointers: server") == !hasCallers);
}

TEST_CASE_METHOD(ChainSubject, "callchain stays as recorded, whatever becomes of the stack",
                 "[symbols]") {
    writer.setFeature(static_cast<unsigned>(Feature::Architecture),
                      writer.text(GENERATE("x86_64", "ppc64le")));
    writer.map({.time = ++time}, {.start = 0x9000, .size = 0x1000, .path = "[uprobes]"});
    const std::array words{inWork,     backInMain,      backInMain,
                           backInMain, startOfMain,     kNowhere,
                           Address{0}, Address{0x9000}, Address{0xdead'beef'0000'0001}};
    std::mt19937 random(11);
    std::vector<std::string> expected;
    for (int sample = 0; sample < 3000; ++sample) {
        std::vector<Address> chain;
        std::vector<std::string> texts;
        for (const Address context : {kKernelContext, kUserContext, kUserContext}) {
            for (std::size_t left = random() % 4, count = 0; count < left; ++count) {
                chain.insert(chain.end(), count == 0 ? 1 : 0, context);
                chain.push_back(words[random() % words.size()]);
                texts.push_back(fmt::format("{:#x}", chain.back()));
            }
        }
        writer.sample({.at = {.time = ++time}, .ip = inWork, .callchain = chain});
        expected.push_back(fmt::to_string(fmt::join(texts, " ")));
    }
    const Profile profile = writer.load();
    CHECK(columnOf(profile, "callchain") == expected);
    CHECK(tallyOf(profile, "ip") ==
          std::map<std::string, std::size_t>{{fmt::format("{:#x}", inWork), 3000}});
    CHECK(makeReport({profile}, {.by = {"callchain"}}).size() ==
          std::set(expected.begin(), expected.end()).size());
}

TEST_CASE("return addresses are those after objdump's calls, all through the C library",
          "[symbols]") {
    const auto [tools, calls] = GENERATE(table<std::string, std::set<std::string>>(
        {{"", {"call", "bl", "blr"}},
         {"aarch64-linux-gnu-", {"bl", "blr"}},
         {"powerpc64le-linux-gnu-", {"bl", "bctrl", "blrl", "bcl"}}}));
    if (!hasProgram(tools + "gcc")) {
        return;
    }
    const TemporaryFolder folder;
    const auto binary = compileSubject("spin.c", folder / "spin", {"-static"}, tools + "gcc");
    const Profile profile = traceOfAddresses(binary, "", {0}).load();
    const BinaryImage& image =
        *profile.names->files->images[*profile.names->functions.front().binary];
    const Segment& text =
        *std::ranges::find(image.files().layout.segments, true, &Segment::executable);
    const Mapping mapping{
        .start = text.address, .end = text.address + text.fileSize, .offset = text.offset};

    const std::vector<ListedInstruction> code = instructionsOf(binary, tools + "objdump");
    std::size_t callCount = 0;
    std::size_t refused = 0;
    std::size_t mistaken = 0;
    for (std::size_t index = 1; index < code.size(); ++index) {
        const bool followsCall = calls.contains(code[index - 1].mnemonic);
        const bool isAccepted =
            returnSiteIn(image, mapping, code[index].address) == ReturnSite::AfterCall;
        callCount += followsCall ? 1 : 0;
        // The linker turns the call of an absent weak function into one to address 0.
        refused += followsCall && !isAccepted ? 1 : 0;
        mistaken += !followsCall && isAccepted ? 1 : 0;
    }
    CHECK(callCount > 3000);
    CHECK(refused * 200 < callCount);
    CHECK(mistaken * 100 < code.size());
}

Profile recordedWithChains(const TemporaryFolder& folder, const std::string& flag) {
    const auto library = compileSubject("spin.c", folder / "libwork.so",
                                        {"-shared", "-fPIC", "-DWORK=library_work", flag});
    recordSubject(folder / "perf.data", {"-g"},
                  {compileSubject("mixed.cc", folder / "mixed",
                                  {library, "-pthread", "-fno-omit-frame-pointer"})});
    return loadProfile(folder / "perf.data");
}

TEST_CASE("recorded chains keep their signal frames, and name the binary that breaks them",
          "[symbols]") {
    if (!canRecord()) {
        return;
    }
    const TemporaryFolder folder;
    SECTION("with frame pointers") {
        const Profile profile = recordedWithChains(folder, "-fno-omit-frame-pointer");
        const std::vector<std::string> stacks = columnOf(profile, "stack");
        CHECK(std::ranges::count_if(stacks, [](const std::string& stack) {
                  return stack.contains("mixed::onSignal;mixed::Tower<1>::climb");
              }) > 20);
        CHECK(std::ranges::none_of(stacks, [](const std::string& stack) {
            return stack.starts_with("[cut short];mixed::onSignal");
        }));
        CHECK_FALSE(hasNotice(profile, "libwork.so"));
    }
    SECTION("without") {
        const Profile profile = recordedWithChains(folder, "-fomit-frame-pointer");
        CHECK(std::ranges::none_of(columnOf(profile, "stack"), [](const std::string& stack) {
            return stack.contains("[unknown];");
        }));
        CHECK(hasNotice(profile, "code without frame pointers: libwork.so"));
        CHECK(hasNotice(profile, "perf record --call-graph dwarf"));
    }
}

TEST_CASE("the advice is the trace's own line, with the program's flags left alone", "[symbols]") {
    const auto advised = [](std::vector<std::string> words) {
        words.insert(words.begin(), {"/usr/bin/perf", "record"});
        return recordLineWith({.commandLine = words}, "dwarf");
    };
    CHECK(advised({"-g", "gcc", "-g", "a b.c"}) == "perf record --call-graph dwarf gcc -g 'a b.c'");
    CHECK(advised({"-ag", "gcc", "-g"}) == "perf record --call-graph dwarf -ag gcc -g");
    CHECK(advised({"--call-graph", "fp", "-p", "7"}) == "perf record --call-graph dwarf -p 7");
    CHECK(advised({"--call-graph=fp", "--", "cc", "-g", "$(x)"}) ==
          "perf record --call-graph dwarf -- cc -g '$(x)'");
    CHECK(advised({"--call-graph", "fp", "cc", "-g"}) == "perf record --call-graph dwarf cc -g");
    CHECK(recordLineWith({}, "fp") == "perf record --call-graph fp …");
}

} // namespace

} // namespace perfscope::test
