#include "core/symbols/files/distribution.h"

#include "core/base/text.h"
#include "core/symbols/files/file_bytes.h"
#include "core/symbols/text_lines.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/strip.h>

namespace perfscope {
namespace {

constexpr auto kServers = std::to_array<std::pair<std::string_view, std::string_view>>({

    {"arch", "https://debuginfod.archlinux.org"},
    {"centos", "https://debuginfod.centos.org"},
    {"debian", "https://debuginfod.debian.net"},
    {"fedora", "https://debuginfod.fedoraproject.org"},
    {"opensuse", "https://debuginfod.opensuse.org"},
    {"ubuntu", "https://debuginfod.ubuntu.com"},
});

/// With `visit(path, text)`.
template <typename Visit>
void forEachFileIn(const std::filesystem::path& folder, std::string_view extension, Visit visit) {
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
        if (entry.path().extension() == extension) {
            visit(entry.path(), readRegularFile(entry.path()).value_or(""));
        }
    }
}

} // namespace

std::string distributionDebuginfod(const std::filesystem::path& root) {
    std::string urls;
    forEachFileIn(root / "etc/debuginfod", ".urls",
                  [&](const std::filesystem::path&, const std::string& text) {
                      forEachLine(text,
                                  [&](std::string_view line) { urls = joinSentences(urls, line); });
                  });
    forEachLine(readRegularFile(root / "etc/os-release").value_or(""), [&](std::string_view line) {
        for (const auto& [name, url] : kServers) {
            if (urls.empty() && line.starts_with("ID=") && line.contains(name)) {
                urls = url;
            }
        }
    });
    return urls;
}

std::map<std::string, std::string> packagesOfFiles(const std::set<std::string>& paths,
                                                   const std::filesystem::path& root) {
    std::map<std::string, std::string> packages;
    if (paths.empty()) {
        return packages;
    }
    // A package may list /lib for what the kernel, through a link, knows as /usr/lib.
    absl::flat_hash_map<std::string_view, const std::string*> wanted;
    for (const std::string& path : paths) {
        wanted[path] = &path;
        wanted.try_emplace(
            std::string_view(path).substr(path.starts_with("/usr/") ? sizeof("/usr") - 1 : 0),
            &path);
    }
    forEachFileIn(root / "var/lib/dpkg/info", ".list",
                  [&](const std::filesystem::path& list, const std::string& text) {
                      forEachRawLine(text, [&](std::string_view line) {
                          if (const auto found = wanted.find(line); found != wanted.end()) {
                              const std::string name = list.stem();
                              packages[*found->second] = name.substr(0, name.find(':'));
                          }
                      });
                  });
    return packages;
}

} // namespace perfscope
