#include "core/perfdata/features.h"
#include "core/symbols/frame_naming.h"
#include "tests/support/catch.h"
#include "tests/support/subjects.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iterator>
#include <sstream>

namespace perfscope::test {
namespace {

/// The symbols of a sample's user frames, root first, without inlined functions.
std::vector<std::string> userStackOf(const Profile& profile, SampleIndex sample) {
    std::vector<std::string> names;
    for (const FrameId frame : profile.trace->stacks[profile.trace->samples.stack[sample]]) {
        if (profile.trace->stacks.frames[frame].mode != CpuMode::Kernel) {
            names.insert(names.begin(),
                         profile.names->functions[profile.names->functionOf[frame]].name);
        }
    }
    return names;
}

std::filesystem::path recordMixed(const TemporaryFolder& folder, const std::string& callGraph,
                                  std::vector<std::string> flags = {}) {
    flags.push_back(compileSubject("spin.c", folder / "libwork.so",
                                   {"-shared", "-fPIC", "-DWORK=library_work"}));
    flags.insert(flags.end(), {"-pthread", "-fno-exceptions"});
    recordSubject(folder / "perf.data", {"--call-graph", callGraph, "-m", "2048"},
                  {compileSubject("mixed.cc", folder / "mixed", flags)});
    return folder / "perf.data";
}

/// perf 6.1 prints a frame's offset in its binary and perf 6.12 its address, which agree in this.
FileOffset placeInPage(FileOffset offset) {
    constexpr FileOffset kPageSize = 4096;
    return offset % kPageSize;
}

/// Leaf first, as perf prints them: the place of each frame's instruction in its page.
std::vector<std::vector<FileOffset>> stacksByPerf(const std::filesystem::path& trace) {
    std::vector<std::vector<FileOffset>> stacks;
    std::istringstream lines(
        mustRun({"perf", "script", "--no-inline", "-F", "tid,ip", "-i", trace}));
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with('\t')) {
            stacks.back().push_back(placeInPage(std::stoull(line, nullptr, 16)));
        } else if (!line.empty()) {
            stacks.emplace_back();
        }
    }
    return stacks;
}

TEST_CASE("DWARF stacks of optimised C++ agree with perf script", "[symbols]") {
    if (!canRecord()) {
        return;
    }
    const TemporaryFolder folder;
    const Profile profile = loadProfile(recordMixed(folder, "dwarf,16384"));
    const Trace& trace = *profile.trace;
    const auto expected = stacksByPerf(folder / "perf.data");
    REQUIRE(expected.size() == trace.samples.size());

    std::vector<std::vector<FileOffset>> stacks(expected.size());
    std::set<FileOffset> roots;
    for (SampleIndex sample = 0; sample < trace.samples.size(); ++sample) {
        for (const FrameId frame : trace.stacks[trace.samples.stack[sample]]) {
            stacks[sample].push_back(trace.stacks.frames[frame].mapping == kNoMapping
                                         ? 0
                                         : placeInPage(lookupOffsetOf(trace, frame)));
        }
        roots.insert(stacks[sample].back());
    }
    // perf takes one off the address of a signal trampoline, as if it followed a call.
    const auto isSame = [](FileOffset ours, FileOffset perfs) {
        return placeInPage(ours - perfs) <= 1;
    };
    std::size_t rooted = 0;
    std::size_t agreeing = 0;
    for (std::size_t sample = 0; sample < expected.size(); ++sample) {
        if (!expected[sample].empty() && roots.contains(expected[sample].back())) {
            ++rooted;
            agreeing += std::ranges::equal(stacks[sample], expected[sample], isSame) ? 1 : 0;
        }
    }
    CHECK(rooted > expected.size() / 2);
    CHECK(agreeing * 100 >= rooted * 99);

    const std::string all = fmt::to_string(fmt::join(columnOf(profile, "stack"), "\n"));
    CHECK_THAT(
        all,
        ContainsSubstring(
            "mixed::onSignal;mixed::Tower<1>::climb;mixed::Tower<0>::climb;library_work;scramble"));
    CHECK_THAT(all,
               ContainsSubstring("mixed::run;mixed::run::{lambda}::operator();mixed::readClocks;"));
    CHECK(tallyOf(profile, "dso").contains("[vdso]"));
    CHECK(std::ranges::count(stacks, 0U, [](const auto& stack) { return stack.back(); }) * 100 <=
          std::ssize(stacks));
}

TEST_CASE("code without .eh_frame is unwound from .debug_frame", "[symbols]") {
    if (!canRecord()) {
        return;
    }
    const TemporaryFolder folder;
    const Profile profile = loadProfile(
        recordMixed(folder, "dwarf", {"-fno-asynchronous-unwind-tables", "-fno-unwind-tables"}));
    CHECK_THAT(fmt::to_string(fmt::join(columnOf(profile, "stack"), "\n")),
               ContainsSubstring(";main;mixed::run;mixed::Tower<3>::climb;"));
}

TEST_CASE("a stack that the dump cut short is marked", "[symbols]") {
    if (!canRecord()) {
        return;
    }
    const TemporaryFolder folder;
    const Profile profile = loadProfile(recordMixed(folder, "dwarf,128"));
    std::size_t deep = 0;
    for (const std::string& stack : columnOf(profile, "stack")) {
        if (stack.contains("library_work")) {
            ++deep;
            REQUIRE(stack.starts_with(kCutShortName));
        }
    }
    CHECK(deep > 0);
    CHECK(hasNotice(profile,
                    "deeper than the recorded dump of 128 B. Record with: perf record --call-graph "
                    "dwarf,65528"));
}

TEST_CASE("advice on stack dumps names the real cause", "[symbols]") {
    if (!canRecord()) {
        return;
    }
    const TemporaryFolder folder;
    SECTION("a missing binary") {
        const auto trace = recordMixed(folder, "dwarf,65528");
        std::filesystem::remove(folder / "libwork.so");
        const Profile profile = loadProfile(trace);
        CHECK(hasNotice(profile, "Unwinding needs a binary that was not found: libwork.so"));
        CHECK_FALSE(hasNotice(profile, "dwarf,65528"));
    }
    SECTION("a stack beyond the largest dump") {
        const Profile profile =
            loadProfile(recordMixed(folder, "dwarf,65528",
                                    {"-D__builtin_alloca(size)=__builtin_memset(__builtin_alloca("
                                     "size + 40000), 0, 40000)"}));
        CHECK(hasNotice(profile, "deeper than the largest dump"));
        CHECK_FALSE(hasNotice(profile, "dwarf,65528"));
    }
}

TEST_CASE("the reference DWARF recording unwinds as perf 7.2 does", "[symbols]") {
    const auto path = referenceTrace("recorded/dwarf.data");
    if (!path) {
        return;
    }
    const Profile profile = loadProfile(*path, {{.symfs = *referenceTrace("symfs")}});
    const auto rows = splitTable(readFile(*referenceTrace("recorded/dwarf.stacks.tsv")));
    // The C library's functions go by aliases, so names are compared by their addresses.
    std::map<std::string, std::string> addressOf;
    for (const auto& row :
         splitTable(mustRun({"nm", *referenceTrace("symfs/usr/local/bin/orders")}), ' ')) {
        addressOf[row.back()] = row.front();
    }
    const auto address = [&](const std::string& name) {
        return addressOf.contains(name) ? addressOf[name] : name;
    };
    std::size_t agreeing = 0;
    for (const auto& row : std::span(rows).subspan(1)) {
        const SampleIndex sample = profile.trace->samples.lowerBound(std::stoull(row[0]));
        agreeing += std::ranges::equal(userStackOf(profile, sample),
                                       splitTable(row.at(2), ';').at(0), {}, address, address)
                        ? 1
                        : 0;
    }
    CHECK(agreeing * 100 >= (rows.size() - 1) * 99);
}

/// Turns the output of the dump_stacks subject into a trace.
TraceWriter traceOfDumps(const std::string& output, const std::string& architecture) {
    const auto rows = splitTable(output);
    const auto hex = [](const std::string& cell) { return std::stoull(cell, nullptr, 16); };
    constexpr std::size_t kCounter = 32;
    TraceWriter writer;
    writer.setFeature(static_cast<unsigned>(Feature::Architecture), writer.text(architecture));
    writer.addEvent({.sampleType = usualSampleType({SampleBit::RegsUser, SampleBit::StackUser}),
                     .userRegisterMask = (std::uint64_t{1} << (rows.back().size() - 2)) - 1});
    Nanoseconds time = 0;
    for (const auto& row : rows) {
        if (row[0] == "map") {
            writer.map({.time = ++time}, {hex(row[1]), hex(row[2]), row[4], hex(row[3])});
            continue;
        }
        SampleSpec sample{.at = {.time = ++time}, .userStack = absl::HexStringToBytes(row[1])};
        std::ranges::transform(std::span(row).subspan(2), std::back_inserter(sample.userRegisters),
                               hex);
        sample.ip = sample.userRegisters[kCounter];
        writer.sample(sample);
    }
    return writer;
}

/// What the kernel would record of those dumps with -g: it follows frame pointers or the back
/// chain.
TraceWriter traceOfChains(const std::string& output, const std::string& architecture) {
    const bool isPower = architecture == "ppc64le";
    const auto hex = [](const std::string& cell) { return std::stoull(cell, nullptr, 16); };
    TraceWriter writer;
    writer.setFeature(static_cast<unsigned>(Feature::Architecture), writer.text(architecture));
    writer.addEvent({.sampleType = usualSampleType({SampleBit::Callchain, SampleBit::RegsUser}),
                     .userRegisterMask = 1U << 30});
    Nanoseconds time = 0;
    for (const auto& row : splitTable(output)) {
        if (row[0] == "map") {
            writer.map({.time = ++time}, {hex(row[1]), hex(row[2]), row[4], hex(row[3])});
            continue;
        }
        const auto reg = [&](std::size_t number) { return hex(row[2 + number]); };
        const std::string stack = absl::HexStringToBytes(row[1]);
        const perfscope::Words words(std::as_bytes(std::span(stack)), ByteOrder::little);
        const auto wordAt = [&](Address address) {
            const std::size_t index = (address - reg(isPower ? 1 : 31)) / 8;
            return index < words.size() ? words[index] : 0;
        };
        std::vector<Address> chain{kUserContext, reg(32)};
        chain.insert(chain.end(), isPower ? 1 : 0, isPower ? reg(36) : 0);
        for (Address frame = isPower ? wordAt(reg(1)) : reg(29); frame != 0;
             frame = wordAt(frame)) {
            chain.push_back(wordAt(frame + (isPower ? 16 : 8)));
        }
        writer.sample({.at = {.time = ++time},
                       .ip = reg(32),
                       .callchain = chain,
                       .userRegisters = {reg(30)}});
    }
    return writer;
}

TEST_CASE("the link register is dropped from or added to a chain, so that it agrees with unwinding",
          "[symbols]") {
    const auto [architecture, triple] = GENERATE(table<std::string, std::string>(
        {{"aarch64", "aarch64-linux-gnu"}, {"ppc64le", "powerpc64le-linux-gnu"}}));
    if (!hasProgram(triple + "-gcc") || !hasProgram("qemu-" + architecture)) {
        return;
    }
    const TemporaryFolder folder;
    const auto binary = compileSubject("dump_stacks.c", folder / "dump", {}, triple + "-gcc");
    const std::string root = "/usr/" + triple;
    const std::string output = mustRun({"qemu-" + architecture, "-L", root, binary});
    const auto fromMain = [&](const TraceWriter& trace, const LoadOptions& options) {
        std::vector<std::string> stacks = columnOf(trace.load(options), "stack");
        stacks.resize(30);
        for (std::string& stack : stacks) {
            stack.erase(0, stack.find(";main;"));
        }
        return stacks;
    };
    const LoadOptions options{{.symfs = root, .located = {{binary, binary}}}};
    const std::vector<std::string> unwound = fromMain(traceOfDumps(output, architecture), options);
    CHECK_THAT(unwound.front(), ContainsSubstring(";main;outer;middle"));
    CHECK(fromMain(traceOfChains(output, architecture), options) == unwound);
}

TEST_CASE("AArch64 and ppc64le dumps taken under qemu-user unwind to the root", "[symbols]") {
    const auto [architecture, triple, flag] = GENERATE(table<std::string, std::string, std::string>(
        {{"aarch64", "aarch64-linux-gnu", "-fomit-frame-pointer"},
         {"aarch64", "aarch64-linux-gnu", "-mbranch-protection=standard"},
         {"ppc64le", "powerpc64le-linux-gnu", "-fomit-frame-pointer"}}));
    if (!hasProgram(triple + "-gcc") || !hasProgram("qemu-" + architecture)) {
        return;
    }
    const TemporaryFolder folder;
    const auto binary = compileSubject("dump_stacks.c", folder / "dump", {flag}, triple + "-gcc");
    const std::string root = "/usr/" + triple;
    const Profile profile =
        traceOfDumps(mustRun({"qemu-" + architecture, "-L", root, binary}), architecture)
            .load({{.symfs = root, .located = {{binary, binary}}}});
    REQUIRE(profile.trace->samples.size() == 60);
    for (SampleIndex sample = 0; sample < profile.trace->samples.size(); ++sample) {
        const std::string stack = fmt::to_string(fmt::join(userStackOf(profile, sample), ";"));
        const bool isInHandler = architecture == "aarch64" && sample >= 30;
        CHECK_THAT(stack, !ContainsSubstring(std::string(kCutShortName)) &&
                              ContainsSubstring("__libc_start_main;;main;") &&
                              ContainsSubstring(isInHandler ? ";trampoline;on_signal;outer;middle"
                                                            : ";main;outer;middle"));
    }
}

} // namespace
} // namespace perfscope::test
