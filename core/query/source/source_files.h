// Finds and reads the source files that debug information names.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace perfscope {

struct SourceText {
    /// Empty when the file was not found.
    std::filesystem::path path;
    /// With tabs expanded.
    std::vector<std::string> lines;
};

/// Looks in each of the user's `folders`, for ever shorter tails of the recorded path; then under
/// `symfs`, which may be empty; then at the path itself.
SourceText readSourceFile(const std::filesystem::path& recorded,
                          std::span<const std::filesystem::path> folders,
                          const std::filesystem::path& symfs);

} // namespace perfscope
