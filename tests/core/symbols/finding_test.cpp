#include "core/perfdata/features.h"
#include "core/symbols/elf/elf_file.h"
#include "tests/support/catch.h"
#include "tests/support/subjects.h"

#include <fmt/format.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <numeric>
#include <random>

namespace perfscope::test {
namespace {

namespace fs = std::filesystem;

/// A program, and a trace that has a sample in a function that it does not export.
struct Subject {
    TemporaryFolder folder;
    fs::path binary;
    std::string id;
    Address helper;
    LoadOptions options;

    explicit Subject(const std::vector<std::string>& flags = {})
        : binary(compileSubject("spin.c", folder / "bin/spin", flags)),
          id(buildIdOfFile(binary)),
          helper(symbolAddress(binary, "local_helper")) {
        options.symbols.buildIdDirectory = folder / "cache";
    }

    Profile load(const std::string& recordedId) const {
        return traceOfAddresses(binary, recordedId, {helper}).load(options);
    }
    std::string name() const { return columnOf(load(id), "sym").at(0); }
    std::string line() const { return columnOf(load(id), "srcline").at(0); }
    std::string idPath() const { return ".build-id/" + id.substr(0, 2) + "/" + id.substr(2); }

    fs::path moveTo(const fs::path& target) const {
        fs::create_directories(target.parent_path());
        fs::rename(binary, target);
        return target;
    }

    void splitDebugFile(const fs::path& debug, const std::string& compression = "none") const {
        fs::create_directories(debug.parent_path());
        mustRun({"objcopy", "--only-keep-debug", "--compress-debug-sections=" + compression, binary,
                 debug});
        mustRun({"strip", binary});
    }
};

bool lacksName(const Profile& profile) {
    return profile.names->functions[profile.names->functionOf[*profile.trace->leafFrame(0)]]
        .name.empty();
}

TEST_CASE("a binary is found in each place where perf may have left it", "[symbols]") {
    Subject subject;
    SECTION("the recorded path") {
        CHECK(reportOf(subject.load(subject.id), "spin").status == SymbolStatus::Verified);
    }
    SECTION("--symfs") {
        subject.options.symbols.symfs = subject.folder / "root";
        subject.moveTo(subject.folder / "root" / subject.binary.relative_path());
    }
    SECTION("the build-id cache") {
        subject.moveTo(subject.folder / "cache" / subject.idPath() / "elf");
    }
    SECTION("the build-id cache of an old perf") {
        subject.moveTo(subject.folder / "cache" / subject.idPath());
    }
    SECTION("where the user located it") {
        subject.options.symbols.located[subject.binary] = subject.moveTo(subject.folder / "other");
    }
    CHECK(subject.name() == "local_helper");
}

TEST_CASE("a perf archive beside the trace is read without being unpacked", "[symbols]") {
    const Subject subject;
    subject.moveTo(subject.folder / "bundle" / subject.binary.relative_path() / subject.id / "elf");
    const fs::path trace = subject.folder / "perf.data";
    traceOfAddresses(subject.binary, subject.id, {subject.helper}).save(trace);
    CHECK(lacksName(loadProfile(trace, subject.options)));
    mustRun({"tar", "cjf", trace.string() + ".tar.bz2", "-C", subject.folder / "bundle", "."});
    CHECK(columnOf(loadProfile(trace, subject.options), "sym").at(0) == "local_helper");
}

TEST_CASE("a stripped binary gets names and lines from its debug file", "[symbols]") {
    Subject subject;
    const std::string line = subject.line();
    CHECK_THAT(line, ContainsSubstring("spin.c:"));
    subject.options.symbols.symfs = subject.folder / "root";
    fs::create_directory(subject.folder / "root");
    const fs::path byId = subject.folder / "root/usr/lib/debug" / (subject.idPath() + ".debug");
    SECTION("by build id, with compressed sections") {
        subject.splitDebugFile(byId, GENERATE("none", "zlib", "zlib-gnu", "zstd"));
    }
    SECTION("by debug link") {
        const fs::path debug = subject.folder / "bin/.debug/symbols.dbg";
        subject.splitDebugFile(debug);
        CHECK(lacksName(subject.load(subject.id)));
        mustRun({"objcopy", "--add-gnu-debuglink", debug, subject.binary});
    }
    CHECK(subject.name() == "local_helper");
    CHECK(subject.line() == line);
}

TEST_CASE("without build ids, a debug link's checksum decides", "[symbols]") {
    const TemporaryFolder folder;
    const fs::path binary = compileSubject("spin.c", folder / "spin", {"-Wl,--build-id=none"});
    const TraceWriter trace = traceOfAddresses(binary, "", {symbolAddress(binary, "local_helper")});
    mustRun({"objcopy", "--only-keep-debug", binary, folder / "spin.debug"});
    mustRun({"objcopy", "--strip-all", "--add-gnu-debuglink", folder / "spin.debug", binary});
    CHECK(columnOf(trace.load(), "sym").at(0) == "local_helper");
    folder.write("spin.debug", readFile(folder / "spin.debug") + "changed");
    CHECK(lacksName(trace.load()));
}

TEST_CASE("MiniDebugInfo names what a stripped binary does not export", "[symbols]") {
    const Subject subject;
    const fs::path mini = subject.folder / "mini";
    subject.splitDebugFile(mini);
    mustRun({"strip", "--strip-debug", mini});
    mustRun({"xz", mini});
    mustRun(
        {"objcopy", "--add-section", ".gnu_debugdata=" + mini.string() + ".xz", subject.binary});
    CHECK(subject.name() == "local_helper");
}

TEST_CASE("DWARF that dwz shared between binaries is followed", "[symbols]") {
    if (!hasProgram("dwz")) {
        return;
    }
    const Subject subject;
    std::vector<Address> addresses(200);
    std::ranges::iota(addresses, symbolAddress(subject.binary, "work"));
    const TraceWriter trace = traceOfAddresses(subject.binary, subject.id, addresses);
    const auto stacks = tallyOf(trace.load(), "stack");
    REQUIRE(stacks.contains("work;scramble"));
    const fs::path twin = compileSubject("spin.c", subject.folder / "twin", {"-DWORK=other"});
    mustRun({"dwz", "-m", subject.folder / "shared.dwz", subject.binary, twin});
    CHECK(tallyOf(trace.load(), "stack") == stacks);
    fs::remove(subject.folder / "shared.dwz");
    CHECK_THAT(reportOf(trace.load(), "spin").explanation, ContainsSubstring("dwz file"));
}

TEST_CASE("inlined functions are found in every form of DWARF", "[symbols]") {
    const Subject subject({GENERATE("-gdwarf-4", "-gdwarf-5", "-gsplit-dwarf", "-flto")});
    std::vector<Address> addresses(200);
    std::ranges::iota(addresses, symbolAddress(subject.binary, "work"));
    const Profile profile = traceOfAddresses(subject.binary, subject.id, addresses).load();
    CHECK(tallyOf(profile, "stack").contains("work;scramble"));
    CHECK(tallyOf(profile, "srcline")
              .contains(fmt::format("{}:{}", sourcePath("tests/subjects/spin.c").string(),
                                    subjectLine("spin.c", "inlined line"))));
}

TEST_CASE("split DWARF gives the inlined functions that whole DWARF does", "[symbols]") {
    const std::string version = GENERATE("-gdwarf-4", "-gdwarf-5");
    const std::string layout = GENERATE("-fno-reorder-functions", "-ffunction-sections");
    const TemporaryFolder folder;
    const fs::path binary = folder / "build/bin/lib.so";
    fs::create_directories(binary.parent_path());
    const auto build = [&](const std::string& form) {
        // As in a reproducible build, the folder of the compiler is given as ".".
        const auto gcc = [&](std::vector<std::string> words) {
            words.insert(words.begin(),
                         {"env", "-C", folder / "build", "gcc", "-O2", "-fPIC", version, form,
                          "-fdebug-prefix-map=" + (folder / "build").string() + "=."});
            mustRun(words);
        };
        fs::create_directories(folder / "build/objects");
        gcc({layout, "-c", sourcePath("tests/subjects/mixed.cc"), "-o", "objects/a.o"});
        gcc({"-Dmain=other", "-c", sourcePath("tests/subjects/spin.c"), "-o", "objects/b.o"});
        gcc({"-shared", "objects/b.o", "objects/a.o", "-o", binary});
    };
    const auto load = [&] {
        std::vector<Address> addresses;
        for (const ListedInstruction& instruction : instructionsOf(binary)) {
            addresses.push_back(instruction.address);
        }
        return traceOfAddresses(binary, "", addresses).load();
    };
    build("-g");
    const auto expected = tallyOf(load(), "stack");
    REQUIRE(expected.contains("mixed::run;mixed::run::{lambda}::operator();mixed::readClocks"));
    build("-gsplit-dwarf");
    CHECK(tallyOf(load(), "stack") == expected);

    // binutils' dwp does not know DWARF 5.
    const std::string packer = version == "-gdwarf-4" ? "dwp" : "llvm-dwp-22";
    if (hasProgram(packer)) {
        mustRun({packer, "-o", folder / "lib.so.dwp", folder / "build/objects/a.dwo",
                 folder / "build/objects/b.dwo"});
    }
    fs::remove_all(folder / "build/objects");
    CHECK(hasNotice(load(), "lib.so lacks its inlined functions in 2 compilation units"));
    if (hasProgram(packer)) {
        fs::rename(folder / "lib.so.dwp", binary.string() + ".dwp");
        CHECK(tallyOf(load(), "stack") == expected);
    }
}

TEST_CASE("a binary without a build id directly in --symfs is used if it fits what was mapped",
          "[symbols]") {
    const TemporaryFolder folder;
    const fs::path binary = compileSubject("spin.c", folder / "spin", {"-Wl,--build-id=none"});
    const Segment text = *std::ranges::find(
        ElfFile::from(FileBytes::open(binary))->layout().segments, true, &Segment::executable);
    const auto nameIfMapped = [&](std::uint64_t size) {
        TraceWriter writer;
        writer.addEvent();
        writer.map({}, {kSubjectBase + text.address, size, "/opt/elsewhere/spin", text.offset});
        writer.sample({.callchain = {kSubjectBase + symbolAddress(binary, "work")}});
        return columnOf(writer.load({{.symfs = folder.path()}}), "sym").at(0);
    };
    CHECK(nameIfMapped(0x1000) == "work");
    CHECK(nameIfMapped(0x30000) == "[spin]");
}

TEST_CASE("a binary that was rebuilt after the recording is refused for stacks too", "[symbols]") {
    const Subject subject;
    TraceWriter writer = traceOfAddresses(subject.binary, "", {});
    constexpr unsigned kClockData = 29;
    // The trace's own clock says that it is a day old, though its file is new.
    const auto yesterday =
        static_cast<std::uint64_t>(std::time(nullptr) - 86'400) * kNanosecondsPerSecond;
    writer.setFeature(kClockData, writer.u32(1) + writer.u32(1) + writer.words({yesterday, 1}));
    writer.sample(
        {.at = {.time = 9},
         .callchain = {kSubjectBase + subject.helper, kSubjectBase + subject.helper + 1}});
    const Profile profile = writer.load();
    CHECK(reportOf(profile, "spin").status == SymbolStatus::Mismatched);
    CHECK(columnOf(profile, "stack").at(0) == "[spin];[spin]");
}

TEST_CASE("a file with another build id is never used", "[symbols]") {
    Subject subject;
    subject.options.symbols.located[subject.binary] = subject.binary;
    const Profile profile = subject.load(std::string(40, 'a'));
    CHECK(lacksName(profile));
    CHECK(reportOf(profile, "spin").status == SymbolStatus::Mismatched);
    CHECK(hasNotice(profile, "No function names for 1 binary: spin"));
}

TEST_CASE("without a recorded id, a file is used only if nothing says that it differs",
          "[symbols]") {
    Subject subject;
    TraceWriter trace = traceOfAddresses(subject.binary, "", {subject.helper});
    const auto status = [&] { return reportOf(trace.load(subject.options), "spin").status; };
    CHECK(status() == SymbolStatus::Unverified);
    SECTION("modified after the recording, unless it is under --symfs") {
        fs::last_write_time(subject.binary,
                            fs::file_time_type::clock::now() + std::chrono::hours(1));
        CHECK(status() == SymbolStatus::Mismatched);
        subject.options.symbols.symfs = "/";
        CHECK(status() == SymbolStatus::Unverified);
    }
    SECTION("another architecture") {
        trace.setFeature(static_cast<unsigned>(Feature::Architecture), trace.text("s390x"));
        CHECK(status() == SymbolStatus::Mismatched);
    }
    SECTION("another host, where a file of another size was mapped") {
        trace.setFeature(static_cast<unsigned>(Feature::HostName), trace.text("elsewhere.invalid"));
        CHECK(status() == SymbolStatus::Mismatched);
    }
    SECTION("a namesake outside --symfs") {
        subject.options.symbols.symfs = subject.folder.path();
        CHECK(status() == SymbolStatus::Missing);
    }
}

TEST_CASE("PLT stubs and variables have names", "[symbols]") {
    const Subject subject(
        GENERATE(std::vector<std::string>{}, std::vector<std::string>{"-Wl,-z,now"}));
    const Profile profile = traceOfAddresses(subject.binary, subject.id,
                                             {symbolAddress(subject.binary, "fork@plt") + 1})
                                .load();
    CHECK(columnOf(profile, "sym").at(0) == "fork@plt");

    // The variable lies in .bss, which follows the last bytes that the file holds.
    const BinaryId binary = *profile.names->functions.front().binary;
    std::vector<std::string> names;
    for (FileOffset offset = 0; offset < 1 << 18; ++offset) {
        if (const auto variable = profile.names->dataSymbolAt(binary, offset);
            variable && variable->offset == offset) {
            names.emplace_back(variable->name);
        }
    }
    CHECK(std::ranges::count(names, "counter") == 1);
}

/// Counts how often a path is opened.
class OpenCounter {
public:
    // The kernel merges equal events that follow each other, so closes are watched too.
    explicit OpenCounter(const fs::path& path) {
        inotify_add_watch(watch_, path.c_str(), IN_OPEN | IN_CLOSE);
    }
    OpenCounter(const OpenCounter&) = delete;
    OpenCounter& operator=(const OpenCounter&) = delete;
    ~OpenCounter() { close(watch_); }

    int count() const {
        int opens = 0;
        for (inotify_event event{}; read(watch_, &event, sizeof event) > 0;) {
            opens += (event.mask & IN_OPEN) != 0 ? 1 : 0;
        }
        return opens;
    }

private:
    int watch_ = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
};

TEST_CASE("only regular files are opened", "[symbols]") {
    const TemporaryFolder folder;
    REQUIRE(mkfifo((folder / "pipe").c_str(), S_IRWXU) == 0);
    const OpenCounter opens(folder / "pipe");
    CHECK(lacksName(traceOfAddresses(folder / "pipe", "", {1}).load()));
    CHECK(opens.count() == 0);
}

TEST_CASE("a binary that 500 processes ran is read once", "[symbols]") {
    if (!canRecord()) {
        return;
    }
    const TemporaryFolder folder;
    const fs::path binary = compileSubject("reload.c", folder / "short");
    recordSubject(folder / "perf.data", {"-e", "page-faults/period=1/u", "-g", "-m", "2048"},
                  {"sh", "-c", "for n in $(seq 500); do \"$0\"; done", binary});
    const OpenCounter opens(binary);
    const Profile profile = loadProfile(folder / "perf.data");
    CHECK(profile.trace->tasks.processes.size() >= 500);
    CHECK(reportOf(profile, "/short").status == SymbolStatus::Verified);
    CHECK(opens.count() == 1);
}

TEST_CASE("a damaged binary costs only its names", "[symbols]") {
    const Subject subject;
    const std::string intact = readFile(subject.binary);
    const TraceWriter trace =
        traceOfAddresses(subject.binary, "", {subject.helper, subject.helper + 64});
    std::mt19937 random(7);
    for (int round = 0; round < 150; ++round) {
        std::string damaged =
            intact.substr(0, round % 10 == 0 ? random() % intact.size() : intact.size());
        for (int change = 0; change < 60 && !damaged.empty(); ++change) {
            damaged[random() % damaged.size()] = static_cast<char>(random());
        }
        subject.folder.write("bin/spin", damaged);
        REQUIRE(columnOf(trace.load(), "dso") == std::vector(2, subject.binary.string()));
    }
}

} // namespace
} // namespace perfscope::test
