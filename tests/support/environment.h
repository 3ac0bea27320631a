// Files and programs around a test.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope::test {

/// A new empty folder, removed with its contents.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
    std::filesystem::path write(std::string_view name, std::string_view contents) const;

private:
    std::filesystem::path path_;
};

std::string readFile(const std::filesystem::path& path);

struct ProgramResult {
    /// 128 plus the signal when one ended it; 127 when it could not be started.
    int status = 0;
    std::string out;
    std::string err;
};

/// Runs a program, found through PATH, without a shell.
ProgramResult runProgram(const std::vector<std::string>& command,
                         const std::filesystem::path& input = "/dev/null");
ProgramResult runPerfscope(std::vector<std::string> arguments,
                           const std::filesystem::path& input = "/dev/null");

/// A path below the root of the source tree.
std::filesystem::path sourcePath(std::string_view relative);
/// A path below the optional collection of reference traces; absent without it.
std::optional<std::filesystem::path> referenceTrace(std::string_view relative);
/// Whether `perf record` is installed and allowed here.
bool canRecord();

/// The cells of each line.
std::vector<std::vector<std::string>> splitTable(std::string_view text, char separator = '\t');

} // namespace perfscope::test
