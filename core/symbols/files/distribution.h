// What this machine's distribution offers for the binaries that it strips.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

namespace perfscope {

/// The distribution's debuginfod servers, as DEBUGINFOD_URLS takes them; empty when it has none.
std::string distributionDebuginfod(const std::filesystem::path& root = "/");

/// The Debian package that installed each of these files, as far as any did.
std::map<std::string, std::string> packagesOfFiles(const std::set<std::string>& paths,
                                                   const std::filesystem::path& root = "/");

} // namespace perfscope
