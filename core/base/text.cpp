#include "core/base/text.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <iterator>
#include <numeric>
#include <vector>

namespace perfscope {
namespace {

struct Character {
    char32_t value = 0;
    /// 0 when the text does not begin with valid UTF-8.
    std::size_t length = 0;
};

Character firstCharacter(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0) {
        return {lead, 1};
    }
    constexpr std::array<char32_t, 5> kLeastOfLength{0, 0, 0x80, 0x800, 0x10000};
    if (length == 1 || length >= kLeastOfLength.size() || length > text.size()) {
        return {};
    }
    char32_t value = lead & (0x7fU >> length);
    for (const char byte : text.substr(1, length - 1)) {
        if ((byte & 0xc0) != 0x80) {
            return {};
        }
        value = value << 6 | (byte & 0x3f);
    }
    const bool isSurrogate = value >= 0xd800 && value <= 0xdfff;
    if (value < kLeastOfLength[length] || value > 0x10ffff || isSurrogate) {
        return {};
    }
    return {value, length};
}

/// Terminals act on both ranges.
bool isControl(char32_t value) {
    return value < 0x20 || (value >= 0x7f && value < 0xa0);
}

bool isPlainAscii(std::string_view text) {
    unsigned char special = 0;
    for (const char byte : text) {
        special |= static_cast<unsigned char>(static_cast<unsigned char>(byte - ' ') > '~' - ' ') |
                   static_cast<unsigned char>(byte == '\\') |
                   static_cast<unsigned char>(byte == '"');
    }
    return special == 0;
}

/// Calls `visit` with each character's bytes, and its value unless they are invalid.
template <typename Visit>
void forEachCharacter(std::string_view text, Visit visit) {
    while (!text.empty()) {
        const Character character = firstCharacter(text);
        const std::size_t length = std::max<std::size_t>(character.length, 1);
        visit(text.substr(0, length),
              character.length == 0 ? std::nullopt : std::optional(character.value));
        text.remove_prefix(length);
    }
}

void appendByteEscapes(std::string& out, std::string_view bytes) {
    for (const char byte : bytes) {
        fmt::format_to(std::back_inserter(out), "\\x{:02x}", static_cast<unsigned char>(byte));
    }
}

std::size_t editDistance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> costs(to.size() + 1);
    std::ranges::iota(costs, 0);
    for (const char letter : from) {
        std::size_t diagonal = costs[0]++;
        for (std::size_t index = 1; index <= to.size(); ++index) {
            const std::size_t replaced = diagonal + (letter == to[index - 1] ? 0 : 1);
            diagonal = costs[index];
            costs[index] = std::min({replaced, costs[index] + 1, costs[index - 1] + 1});
        }
    }
    return costs.back();
}

} // namespace

void appendEscaped(std::string& out, std::string_view text) {
    if (isPlainAscii(text)) {
        out += text;
        return;
    }
    forEachCharacter(text, [&](std::string_view bytes, std::optional<char32_t> value) {
        constexpr std::string_view kNamed = "\t\n\r\\";
        constexpr std::string_view kNames = "tnr\\";
        if (const std::size_t named = kNamed.find(bytes); named != std::string_view::npos) {
            out += '\\';
            out += kNames[named];
        } else if (!value || isControl(*value)) {
            appendByteEscapes(out, bytes);
        } else {
            out += bytes;
        }
    });
}

std::string escaped(std::string_view text) {
    std::string out;
    appendEscaped(out, text);
    return out;
}

void appendJsonString(std::string& out, std::string_view text) {
    out += '"';
    if (isPlainAscii(text)) {
        out += text;
    } else {
        forEachCharacter(text, [&](std::string_view bytes, std::optional<char32_t> value) {
            if (!value || isControl(*value)) {
                fmt::format_to(std::back_inserter(out), "\\u{:04x}",
                               static_cast<unsigned>(value.value_or(U'\ufffd')));
                return;
            }
            if (*value == '"' || *value == '\\') {
                out += '\\';
            }
            out += bytes;
        });
    }
    out += '"';
}

void appendCsvText(std::string& out, std::string_view text) {
    const bool isQuoted = text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
    out += isQuoted ? "\"" : "";
    const std::size_t first = text.find_first_not_of(' ');
    if (first != std::string_view::npos && text.find_first_of("=+-@\t\r", first) == first) {
        out += '\'';
    }
    forEachCharacter(text, [&](std::string_view bytes, std::optional<char32_t> value) {
        if (!value || (isControl(*value) && *value != '\n' && *value != '\t')) {
            appendByteEscapes(out, bytes);
        } else {
            out += *value == '"' ? "\"\"" : bytes;
        }
    });
    out += isQuoted ? "\"" : "";
}

bool matchesGlob(const std::string& pattern, const std::string& text) {
    return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

std::string shellQuoted(std::string_view word) {
    const auto isPlain = [](unsigned char byte) {
        return (byte < 0x80 && std::isalnum(byte) != 0) ||
               std::string_view("_-+.,/:@").contains(byte);
    };
    if (!word.empty() && std::ranges::all_of(word, isPlain)) {
        return std::string(word);
    }
    std::string quoted = "'";
    for (const unsigned char byte : word) {
        if (byte == '\'') {
            quoted += "'\\''";
        } else if (byte < ' ' || byte == 0x7f) {
            quoted += fmt::format("'$'\\x{:02x}''", byte);
        } else {
            quoted += static_cast<char>(byte);
        }
    }
    return quoted + "'";
}

std::string joinSentences(std::string_view first, std::string_view second) {
    return fmt::format("{}{}{}", first, first.empty() || second.empty() ? "" : " ", second);
}

std::string_view baseName(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::optional<std::string> nearestWord(std::string_view word,
                                       std::span<const std::string> candidates) {
    const auto nearest = std::ranges::min_element(
        candidates, {}, [&](const std::string& other) { return editDistance(word, other); });
    return nearest == candidates.end() ? std::nullopt : std::optional(*nearest);
}

} // namespace perfscope
