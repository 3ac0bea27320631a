// Splits a typed command into the words that a program gets, without running a shell.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

/// Quotes and backslashes work as in a POSIX shell. Throws UsageError for what only a shell would
/// do, such as a pipe or a variable, which would otherwise reach the program as plain text.
std::vector<std::string> splitCommand(std::string_view line);

} // namespace perfscope
