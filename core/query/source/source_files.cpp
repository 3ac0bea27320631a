#include "core/query/source/source_files.h"

#include "core/symbols/files/file_bytes.h"
#include "core/symbols/text_lines.h"

namespace perfscope {
namespace {

std::string withTabsExpanded(std::string_view line) {
    constexpr std::size_t kTabWidth = 4;
    constexpr std::size_t kLongestLine = 1000;
    std::string expanded;
    for (const char character : line.substr(0, kLongestLine)) {
        if (character == '\t') {
            expanded.append(kTabWidth - expanded.size() % kTabWidth, ' ');
        } else if (character != '\r' && character != '\f') {
            expanded += character;
        }
    }
    return expanded;
}

} // namespace

SourceText readSourceFile(const std::filesystem::path& recorded,
                          std::span<const std::filesystem::path> folders,
                          const std::filesystem::path& symfs) {
    constexpr std::size_t kLargestSource = 64 << 20;
    std::vector<std::filesystem::path> candidates;
    for (std::string_view tail = recorded.native(); !tail.empty();) {
        for (const std::filesystem::path& folder : folders) {
            candidates.push_back(folder / std::filesystem::path(tail).relative_path());
        }
        tail.remove_prefix(std::min(tail.find('/'), tail.size() - 1) + 1);
    }
    if (!symfs.empty()) {
        candidates.push_back(symfs / recorded.relative_path());
    }
    candidates.push_back(recorded);
    for (const std::filesystem::path& path : candidates) {
        if (const auto file = FileBytes::open(path);
            file && file->bytes().size() <= kLargestSource) {
            SourceText source{path};
            forEachRawLine(asText(file->bytes()), [&](std::string_view line) {
                source.lines.push_back(withTabsExpanded(line));
            });
            return source;
        }
    }
    return {};
}

} // namespace perfscope
