// Splits the symbol lists that people copy between machines, and so through editors and mail.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace perfscope {

constexpr bool isBlank(char character) {
    return character == ' ' || character == '\t' || character == '\r';
}

constexpr std::string_view withoutBlanks(std::string_view text) {
    while (!text.empty() && isBlank(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && isBlank(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

/// Calls `visit` with each line, without its line feed.
template <typename Visit>
void forEachRawLine(std::string_view text, Visit visit) {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    const char lineEnd = text.contains('\n') ? '\n' : '\r';
    if (text.starts_with(kByteOrderMark)) {
        text.remove_prefix(kByteOrderMark.size());
    }
    while (!text.empty()) {
        const std::size_t length = std::min(text.find(lineEnd), text.size());
        visit(text.substr(0, length));
        text.remove_prefix(std::min(length + 1, text.size()));
    }
}

/// Calls `visit` with each line that is not empty, without blanks around it.
template <typename Visit>
void forEachLine(std::string_view text, Visit visit) {
    forEachRawLine(text, [&](std::string_view raw) {
        if (const std::string_view line = withoutBlanks(raw); !line.empty()) {
            visit(line);
        }
    });
}

/// Removes the first word from a line that has no blanks around it.
inline std::string_view takeWord(std::string_view& line) {
    const std::string_view word(line.begin(), std::ranges::find_if(line, [](char character) {
                                    return isBlank(character);
                                }));
    line = withoutBlanks(line.substr(word.size()));
    return word;
}

/// In either case, with or without "0x".
inline std::optional<std::uint64_t> parseHexWord(std::string_view word) {
    constexpr int kHexadecimal = 16;
    if (word.starts_with("0x") || word.starts_with("0X")) {
        word.remove_prefix(2);
    }
    std::uint64_t value = 0;
    const char* end = word.data() + word.size();
    const auto result = std::from_chars(word.data(), end, value, kHexadecimal);
    return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

} // namespace perfscope
