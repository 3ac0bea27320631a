#include "tests/support/environment.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <sstream>
#include <stdexcept>

namespace perfscope::test {
namespace {

std::string requiredVariable(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) {
        throw std::runtime_error(name + " is not set: run the tests through ctest");
    }
    return value;
}

} // namespace

TemporaryFolder::TemporaryFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "perfscope-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) {
        throw std::runtime_error("cannot make " + pattern);
    }
    path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TemporaryFolder::write(std::string_view name,
                                             std::string_view contents) const {
    std::filesystem::path file = path_ / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << contents;
    return file;
}

std::string readFile(const std::filesystem::path& path) {
    std::ostringstream contents;
    contents << std::ifstream(path, std::ios::binary).rdbuf();
    return contents.str();
}

ProgramResult runProgram(const std::vector<std::string>& command,
                         const std::filesystem::path& input) {
    const TemporaryFolder folder;
    const std::string out = folder / "out";
    const std::string err = folder / "err";
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT,
                                     0600);
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (const std::string& word : command) {
        words.push_back(const_cast<char*>(word.c_str()));
    }
    words.push_back(nullptr);

    pid_t child = 0;
    const int failure = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) {
        return {127, "", "cannot start " + command[0]};
    }
    int status = 0;
    waitpid(child, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), readFile(out),
            readFile(err)};
}

ProgramResult runPerfscope(std::vector<std::string> arguments, const std::filesystem::path& input) {
    arguments.insert(arguments.begin(), requiredVariable("PERFSCOPE_PROGRAM"));
    return runProgram(arguments, input);
}

std::filesystem::path sourcePath(std::string_view relative) {
    return std::filesystem::path(requiredVariable("PERFSCOPE_SOURCES")) / relative;
}

std::optional<std::filesystem::path> referenceTrace(std::string_view relative) {
    const std::filesystem::path path = sourcePath("../shared/traces") / relative;
    return std::filesystem::exists(path) ? std::optional(path) : std::nullopt;
}

bool canRecord() {
    static const bool works = [] {
        const TemporaryFolder folder;
        return runProgram(
                   {"perf", "record", "-N", "-e", "cpu-clock", "-o", folder / "data", "true"})
                   .status == 0;
    }();
    return works;
}

std::vector<std::vector<std::string>> splitTable(std::string_view text, char separator) {
    std::vector<std::vector<std::string>> rows;
    std::istringstream lines{std::string(text)};
    for (std::string line; std::getline(lines, line);) {
        rows.emplace_back(absl::StrSplit(line, separator));
    }
    return rows;
}

} // namespace perfscope::test
