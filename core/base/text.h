// Text from a trace is untrusted bytes. These keep it text wherever it is shown.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace perfscope {

/// Valid UTF-8 on one line: \t, \n, \r and \\, and \xNN for other controls and invalid bytes.
void appendEscaped(std::string& out, std::string_view text);
std::string escaped(std::string_view text);

/// A JSON string with its quotes. Invalid bytes become U+FFFD.
void appendJsonString(std::string& out, std::string_view text);

/// A CSV cell, quoted where needed. An apostrophe goes before text that could run as a formula.
void appendCsvText(std::string& out, std::string_view text);

/// One word for a POSIX shell, quoted only where needed. Controls take bash's $'\xNN'.
std::string shellQuoted(std::string_view word);

/// `*`, `?` and `[...]`, as in perf's filters; `*` also matches a slash.
bool matchesGlob(const std::string& pattern, const std::string& text);

/// With a space between; either may be empty.
std::string joinSentences(std::string_view first, std::string_view second);

/// The part of a path after its last slash.
std::string_view baseName(std::string_view path);

/// The candidate that needs the fewest edits to become `word`.
std::optional<std::string> nearestWord(std::string_view word,
                                       std::span<const std::string> candidates);

} // namespace perfscope
