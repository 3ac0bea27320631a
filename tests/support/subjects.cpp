#include "tests/support/subjects.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <stdexcept>

namespace perfscope::test {
namespace {

std::filesystem::path subjectPath(std::string_view source) {
    return sourcePath("tests/subjects") / source;
}

} // namespace

bool hasProgram(const std::string& name) {
    constexpr int kNotStarted = 127;
    return runProgram({name, "--version"}).status != kNotStarted;
}

std::string mustRun(const std::vector<std::string>& command) {
    const ProgramResult result = runProgram(command);
    if (result.status != 0) {
        throw std::runtime_error(command.front() + " failed: " + result.err);
    }
    return result.out;
}

std::filesystem::path compileSubject(std::string_view source, const std::filesystem::path& output,
                                     const std::vector<std::string>& flags,
                                     const std::string& compiler) {
    std::filesystem::create_directories(output.parent_path());
    std::vector<std::string> command{compiler, "-O2", "-g", "-Wl,--build-id", subjectPath(source),
                                     "-o",     output};
    command.append_range(flags);
    mustRun(command);
    return output;
}

std::string recordSubject(const std::filesystem::path& trace,
                          const std::vector<std::string>& options,
                          const std::vector<std::string>& command) {
    std::vector<std::string> perf{
        "perf", "record", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "-F", "2000", "-o", trace};
    perf.append_range(options);
    perf.emplace_back("--");
    perf.append_range(command);
    return mustRun(perf);
}

Address symbolAddress(const std::filesystem::path& binary, const std::string& name) {
    for (const auto& row :
         splitTable(mustRun({"nm", "--synthetic", "--defined-only", binary}), ' ')) {
        if (row.back() == name) {
            return std::stoull(row.front(), nullptr, 16);
        }
    }
    throw std::runtime_error("no symbol " + name);
}

std::string buildIdOfFile(const std::filesystem::path& binary) {
    constexpr std::string_view kTitle = "Build ID: ";
    const std::string notes = mustRun({"env", "LC_ALL=C", "readelf", "-n", binary});
    const std::size_t start = notes.find(kTitle) + kTitle.size();
    return notes.substr(start, notes.find('\n', start) - start);
}

std::vector<ListedInstruction> instructionsOf(const std::filesystem::path& binary,
                                              const std::string& objdump) {
    std::vector<ListedInstruction> instructions;
    std::string function;
    for (const auto& row :
         splitTable(mustRun({objdump, "-d", "-j", ".text", "--no-show-raw-insn", binary}))) {
        if (row.size() == 1 && row[0].ends_with(">:")) {
            function = row[0].substr(row[0].find('<') + 1, row[0].size() - row[0].find('<') - 3);
        } else if (row.size() > 1 && row[0].ends_with(':')) {
            const std::vector<std::string> words = absl::StrSplit(row[1], ' ', absl::SkipEmpty());
            const bool hasPrefix = words.size() > 1 && (words[0] == "addr32" ||
                                                        words[0] == "notrack" || words[0] == "bnd");
            instructions.push_back(
                {std::stoull(row[0], nullptr, 16), words.at(hasPrefix ? 1 : 0), function});
        }
    }
    return instructions;
}

std::uint32_t subjectLine(std::string_view source, std::string_view text) {
    const std::string contents = readFile(subjectPath(source));
    return 1 + static_cast<std::uint32_t>(
                   std::ranges::count(contents.substr(0, contents.find(text)), '\n'));
}

TraceWriter traceOfAddresses(const std::string& recordedPath, const std::string& buildId,
                             const std::vector<Address>& addresses) {
    TraceWriter writer;
    writer.addEvent();
    writer.map({.time = 1},
               {.start = kSubjectBase, .size = 1 << 20, .path = recordedPath, .buildId = buildId});
    Nanoseconds time = 1;
    for (const Address address : addresses) {
        writer.sample({.at = {.time = ++time}, .callchain = {kSubjectBase + address}});
    }
    return writer;
}

std::map<std::string, std::size_t> tallyOf(const Profile& profile, std::string_view field) {
    std::map<std::string, std::size_t> tally;
    for (const std::string& value : columnOf(profile, field)) {
        ++tally[value];
    }
    return tally;
}

const BinaryReport& reportOf(const Profile& profile, std::string_view pathEnd) {
    for (const BinaryId binary : profile.trace->spaces.binaries.ids()) {
        if (profile.trace->spaces.binaries[binary].path.ends_with(pathEnd)) {
            return profile.names->binaries[binary];
        }
    }
    throw std::runtime_error("no binary " + std::string(pathEnd));
}

} // namespace perfscope::test
