#include "core/query/source/annotation.h"
#include "core/symbols/files/this_machine.h"
#include "core/symbols/kernel/kallsyms.h"
#include "tests/support/catch.h"
#include "tests/support/subjects.h"

#include <elf.h>
#include <fmt/format.h>

namespace perfscope::test {
namespace {

constexpr Address kRecordedText = 0xffffffff9a000000;
constexpr Address kRecordedModule = 0xffffffffc0400000;
const std::string kOtherKernelId(40, 'b');
constexpr std::string_view kListOfAnotherBoot =
    "ffffffff81000000 T _text\n"
    "ffffffff81001000 T schedule\n"
    "ffffffff81002000 T _etext\n"
    "ffffffffc0900000 t pcm_open\t[snd_pcm]\n"
    "ffffffffc0900100 t pcm_close\t[snd_pcm]\n";

TraceWriter kernelTrace(const std::string& id, const std::vector<Address>& addresses,
                        const std::string& reference = "_text",
                        const MappingSpec& module = {kRecordedModule, 0x4000,
                                                     "/lib/modules/snd-pcm.ko.xz"}) {
    const Where kernel{.pid = -1, .tid = 0};
    TraceWriter writer;
    writer.addEvent();
    writer.map(kernel,
               {kRecordedText, 1 << 26, "[kernel.kallsyms]" + reference, kRecordedText, id});
    writer.map(kernel, module);
    Nanoseconds time = 0;
    for (const Address address : addresses) {
        writer.sample({.at = {.time = ++time}, .mode = CpuMode::Kernel, .callchain = {address}});
    }
    return writer;
}

TEST_CASE("a kallsyms file of another boot is relocated, with its modules", "[symbols]") {
    const TemporaryFolder folder;
    const Profile profile =
        kernelTrace(kOtherKernelId, {kRecordedText + 0x1010, kRecordedModule + 0x104})
            .load({{.kallsyms = folder.write("kallsyms", kListOfAnotherBoot)}});
    CHECK(columnOf(profile, "sym") == std::vector<std::string>{"schedule", "pcm_close"});
}

TEST_CASE("the cached kallsyms of the recorded kernel is used, but not for a moved module",
          "[symbols]") {
    const TemporaryFolder folder;
    const std::string entry = "[kernel.kallsyms]/" + kOtherKernelId;
    std::filesystem::create_directories(folder / entry);
    folder.write(entry + "/kallsyms", kListOfAnotherBoot);
    const Profile profile =
        kernelTrace(kOtherKernelId, {kRecordedText + 0x1010, kRecordedModule + 0x104})
            .load({{.buildIdDirectory = folder.path()}});
    CHECK(columnOf(profile, "sym").at(0) == "schedule");
    CHECK(reportOf(profile, ".ko.xz").status == SymbolStatus::Missing);

    const Profile other = kernelTrace(std::string(40, 'c'), {kRecordedText + 0x1010})
                              .load({{.kallsyms = folder / entry / "kallsyms"}});
    CHECK(other.names->functions.front().name.empty());
    CHECK(hasNotice(other, "differs from the recorded build"));
}

TEST_CASE("the kcore_dir of a recording gives the kernel's names and code", "[symbols]") {
    const TemporaryFolder folder;
    std::filesystem::create_directories(folder / "perf.data/kcore_dir");
    kernelTrace(kOtherKernelId, {kRecordedText + 0x1001, kRecordedModule + 4})
        .save(folder / "perf.data/data");
    folder.write(
        "perf.data/kcore_dir/kallsyms",
        fmt::format("{:x} T _text\n{:x} T schedule\n{:x} T _etext\n{:x} t pcm_open\t[snd_pcm]\n",
                    kRecordedText, kRecordedText + 0x1000, kRecordedText + 0x1002,
                    kRecordedModule));
    const TraceWriter bytes;
    constexpr std::uint64_t kHeadersSize = sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr);
    folder.write("perf.data/kcore_dir/kcore",
                 std::string("\x7f"
                             "ELF\2\1\1")
                         .append(9, '\0') +
                     bytes.integer(ET_CORE, 2) + bytes.integer(EM_X86_64, 2) + bytes.u32(1) +
                     bytes.words({0, sizeof(Elf64_Ehdr), 0}) + bytes.u32(0) +
                     bytes.integer(sizeof(Elf64_Ehdr), 2) + bytes.integer(sizeof(Elf64_Phdr), 2) +
                     bytes.words({1}) + bytes.u32(PT_LOAD) + bytes.u32(PF_R | PF_X) +
                     bytes.words({kHeadersSize, kRecordedText + 0x1000, 0, 2, 2, 1}) + "\x90\xc3");

    const Profile profile = loadProfile(folder / GENERATE("perf.data", "perf.data/data"));
    CHECK(columnOf(profile, "sym") == std::vector<std::string>{"schedule", "pcm_open"});
    const Annotation listing =
        annotate(profile, stackCosts(profile, {}, CostSplit::ByStack),
                 {profile.names->functionOf[*profile.trace->leafFrame(0)]}, {});
    REQUIRE(listing.instructions.size() == 2);
    CHECK(listing.instructions[1].text.starts_with("ret"));
    CHECK(listing.instructions[1].cost.self == 1);
}

TEST_CASE("the running kernel's symbols do not name another kernel's trace", "[symbols]") {
    const Profile profile =
        kernelTrace(GENERATE(true, false) ? kOtherKernelId : "", {kRecordedText + 0x1010}).load();
    CHECK(profile.names->functions.front().name.empty());
    CHECK(hasNotice(profile, "No function names for 1 binary: [kernel.kallsyms]"));
    CHECK_THAT(reportOf(profile, "[kernel.kallsyms]").explanation, ContainsSubstring("--kallsyms"));
}

TEST_CASE("the running kernel's symbols name its trace of another boot", "[symbols]") {
    const Kallsyms running = parseKallsyms(readRegularFile("/proc/kallsyms").value_or(""));
    const auto text = running.kernel.addressOf("_text");
    const auto function = running.kernel.addressOf("schedule_timeout");
    if (!text || !function || runningKernelBuildId().empty()) {
        return;
    }
    const TemporaryFolder emptyCache;
    const Profile profile =
        kernelTrace(runningKernelBuildId(), {kRecordedText + *function - *text + 8})
            .load({{.buildIdDirectory = emptyCache.path()}});
    CHECK(columnOf(profile, "sym").at(0) == "schedule_timeout");
}

TEST_CASE("a list without addresses is reported as such", "[symbols]") {
    const TemporaryFolder folder;
    const Profile profile =
        kernelTrace("", {kRecordedText})
            .load({{.kallsyms = folder.write("kallsyms", "0000000000000000 T _text\n")}});
    CHECK_THAT(reportOf(profile, "[kernel.kallsyms]").explanation, ContainsSubstring("only zeros"));
    CHECK_THROWS_WITH(kernelTrace("", {}).load({{.kallsyms = folder / "absent"}}),
                      ContainsSubstring("--kallsyms"));
}

TEST_CASE("a vmlinux is relocated, unless it is another build", "[symbols]") {
    const TemporaryFolder folder;
    const auto image = compileSubject("spin.c", folder / "vmlinux", {"-no-pie"});
    const Address address =
        kRecordedText + symbolAddress(image, "work") - symbolAddress(image, "_init");
    const Profile profile =
        kernelTrace(buildIdOfFile(image), {address}, "_init").load({{.vmlinux = image}});
    CHECK(columnOf(profile, "sym").at(0) == "work");
    CHECK_THAT(columnOf(profile, "srcline").at(0), ContainsSubstring("spin.c:"));
    const Profile other =
        kernelTrace(kOtherKernelId, {address}, "_init").load({{.vmlinux = image}});
    CHECK(reportOf(other, "[kernel.kallsyms]").status == SymbolStatus::Mismatched);
}

TEST_CASE("a compressed module names its code", "[symbols]") {
    const TemporaryFolder folder;
    const auto object =
        compileSubject("spin.c", folder / "spin.ko", {"-r", "-nostdlib", "-fno-reorder-functions"});
    const Address address = kRecordedModule + symbolAddress(object, "work");
    const MappingSpec module{kRecordedModule, 0x4000, object.string() + ".xz", 0,
                             buildIdOfFile(object)};
    mustRun({"xz", object});
    CHECK(columnOf(kernelTrace(kOtherKernelId, {address}, "_text", module).load(), "sym").at(0) ==
          "work");
}

TEST_CASE("a BPF program has the name of its ksymbol record", "[symbols]") {
    constexpr Address kProgram = 0xffffffffc0800000;
    TraceWriter writer = kernelTrace(kOtherKernelId, {kProgram + 4});
    writer.sideBand(
        RecordType::Ksymbol,
        writer.words({kProgram}) + writer.u32(64) + writer.u32(1) + "bpf_prog_filter" + '\0',
        {.pid = -1});
    CHECK(columnOf(writer.load(), "sym").at(0) == "bpf_prog_filter");
}

} // namespace
} // namespace perfscope::test
