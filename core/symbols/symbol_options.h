// Where the user says that the recorded binaries are.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace perfscope {

/// An empty path is an option that was not given.
struct SymbolOptions {
    std::filesystem::path symfs;
    std::filesystem::path kallsyms;
    std::filesystem::path vmlinux;
    std::filesystem::path buildIdDirectory;
    /// Files that the user pointed out in the window, by recorded path.
    std::map<std::string, std::filesystem::path> located;
    /// Leaves debuginfod to NameDepth::Lines, so that the first names wait for no server.
    bool defersDownloads = false;
    /// The debuginfod servers that the user has asked for in the window, in place of
    /// DEBUGINFOD_URLS.
    std::string debuginfodUrls;

    bool operator==(const SymbolOptions&) const = default;
};

} // namespace perfscope
