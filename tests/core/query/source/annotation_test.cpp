#include "core/query/source/annotation.h"

#include "core/query/source/disassembler.h"
#include "tests/support/catch.h"
#include "tests/support/subjects.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

namespace perfscope::test {
namespace {

Annotation annotationOf(const Profile& profile, std::string_view function,
                        const std::string& weight = "samples") {
    const Costs costs = stackCosts(profile, {.weight = weight}, CostSplit::ByStack);
    return annotate(
        profile, costs,
        findFunction(profile, costs, rankFunctions(profile, costs, {}), function, "").value(), {});
}

std::vector<DecodedInstruction> disassembleHex(unsigned machine, const char* hex) {
    const std::string text = absl::HexStringToBytes(hex);
    const Bytes bytes = std::as_bytes(std::span(text));
    return disassemble({{bytes.begin(), bytes.end()}, 0x1000, machine, ByteOrder::little});
}

TEST_CASE("x86-64, AArch64 and POWER code is disassembled, with its calls", "[source]") {
    const auto [machine, hex, first] = GENERATE(table<unsigned, const char*, std::string>(
        {{EM_X86_64, "4883c001e8f7000000", "addq    $1, %rax"},
         {EM_AARCH64, "000400913f000094", "add     x0, x0, #1"},
         {EM_PPC64, "01006338fd000048", "addi    r3, r3, 1"}}));
    const auto instructions = disassembleHex(machine, hex);
    REQUIRE(instructions.size() == 2);
    CHECK(instructions[0].text == first);
    CHECK(!instructions[0].target);
    CHECK(instructions[1].target == 0x1100);
}

TEST_CASE("an AVX-512 instruction does not garble those after it", "[source]") {
    // vpcmpb $0, 0x20(%rdi), %ymm16, %k0; kmovd %k0, %eax; vpternlogd $0xfe, %ymm2, %ymm3, %ymm4;
    // ret
    std::vector<std::uint64_t> sizes;
    for (const DecodedInstruction& instruction :
         disassembleHex(EM_X86_64, "62f37d203f470100c5fb93c062f3652825e2fec3")) {
        sizes.push_back(instruction.size);
    }
    CHECK(sizes == std::vector<std::uint64_t>{8, 4, 7, 1});
}

TEST_CASE("line costs agree with perf report --sort srcline", "[source]") {
    if (!canRecord()) {
        return;
    }
    const TemporaryFolder folder;
    recordSubject(folder / "perf.data", {}, {compileSubject("spin.c", folder / "spin")});
    std::map<std::string, std::uint64_t> expected;
    for (const auto& row :
         splitTable(mustRun({"perf", "report", "--stdio", "-q", "-i", folder / "perf.data", "-t",
                             ",", "--symbols", "work", "--sort", "srcline", "-n"}),
                    ',')) {
        if (row.size() == 3) {
            expected[row[2].substr(0, row[2].find(' '))] += std::stoull(row[1]);
        }
    }
    const Annotation annotation = annotationOf(loadProfile(folder / "perf.data"), "work");
    std::map<std::string, std::uint64_t> actual;
    for (const AnnotatedFile& file : annotation.files) {
        for (const auto& [line, cost] : file.lines) {
            if (cost.self != 0) {
                actual[fmt::format(
                    "{}:{}", std::filesystem::path(file.recordedPath).filename().string(), line)] =
                    cost.self;
            }
        }
    }
    CHECK(expected.size() > 1);
    CHECK(actual == expected);
}

TEST_CASE("a line's total holds what it inlines and calls, once for each stack", "[source]") {
    const TemporaryFolder folder;
    const auto binary = compileSubject("spin.c", folder / "spin");
    const Address helper = symbolAddress(binary, "local_helper");
    TraceWriter writer = traceOfAddresses(binary, "", {symbolAddress(binary, "work")});
    const std::vector<AnnotatedInstruction> code = annotationOf(writer.load(), "work").instructions;
    const auto call = std::ranges::find(code, "local_helper", &AnnotatedInstruction::callee);
    const auto inlined = std::ranges::find(code, std::vector<std::string>{"scramble"},
                                           &AnnotatedInstruction::inlined);
    REQUIRE((call != code.end() && inlined != code.end()));
    const Address afterCall = kSubjectBase + std::next(call)->address;
    writer.sample({.at = {.time = 10},
                   .period = 70,
                   .callchain = {kSubjectBase + helper, afterCall, afterCall}});
    writer.sample(
        {.at = {.time = 11}, .period = 500, .callchain = {kSubjectBase + inlined->address}});
    const Profile profile = writer.load();

    const Annotation annotation = annotationOf(profile, "work", "period");
    const auto& lines = annotation.files.at(annotation.hottestLine.file).lines;
    CHECK(annotation.cost == CodeCost{501, 571});
    CHECK(annotation.instructions.at(call - code.begin()).cost == CodeCost{0, 70});
    CHECK(lines.at(subjectLine("spin.c", "local_helper();")) == CodeCost{0, 70});
    CHECK(lines.at(subjectLine("spin.c", "inlined line")) == CodeCost{500, 500});
    CHECK(lines.at(subjectLine("spin.c", "calling line")) == CodeCost{0, 500});
    CHECK(annotation.hottestLine.line == subjectLine("spin.c", "calling line"));
    CHECK(annotationOf(profile, "scramble", "period").hottestLine.line ==
          subjectLine("spin.c", "inlined line"));
}

TEST_CASE("instructions can be weighed by memory latency", "[source]") {
    const auto trace = referenceTrace("simulated/memory.data");
    if (!trace) {
        return;
    }
    const Profile profile = loadProfile(*trace, {{.symfs = *referenceTrace("symfs")}});
    const std::vector<std::string> names = columnOf(profile, "sym");
    const std::vector<std::string> latencies = columnOf(profile, "mem.latency");
    const std::vector<std::string> events = columnOf(profile, "event");
    std::uint64_t expected = 0;
    for (std::size_t sample = 0; sample < names.size(); ++sample) {
        const bool counts =
            names[sample] == "fill_cache" && !latencies[sample].empty() &&
            events[sample] == profile.trace->events[*defaultEvent(*profile.trace)].name;
        expected += counts ? std::stoull(latencies[sample]) : 0;
    }
    const Annotation annotation = annotationOf(profile, "fill_cache", "latency");
    CHECK(expected > 0);
    CHECK(annotation.cost.self == expected);
    CHECK(annotation.unit == Unit::Cycles);
    CHECK(!annotation.files.at(0).text.lines.empty());
}

TEST_CASE("a source file is found by the longest tail of its path in a folder", "[source]") {
    const TemporaryFolder folder;
    std::filesystem::create_directory(folder / "net");
    folder.write("main.c", "wrong");
    folder.write("net/main.c",
                 "\xef\xbb\xbf"
                 "a\tb\r\n\r\nlast");
    CHECK(readSourceFile("/build/net/main.c", std::vector{folder.path()}, {}).lines ==
          std::vector<std::string>{"a   b", "", "last"});
    CHECK(readSourceFile("/build/net/main.c", {}, {}).path.empty());
}

} // namespace
} // namespace perfscope::test
