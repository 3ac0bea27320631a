#include "core/record/command_words.h"

#include "core/base/errors.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

bool isOneOf(char letter, std::string_view letters) {
    return letters.contains(letter);
}

[[noreturn]] void refuseShellSyntax(char letter) {
    throw UsageError(
        fmt::format("The command runs without a shell, so {} would be plain text. Put "
                    "it in single quotes, or use sh -c '…'.",
                    letter));
}

/// `rest` begins after the opening quote, and is left after the closing one.
void takeQuoted(std::string_view& rest, char quote, std::string& word) {
    for (; !rest.empty() && rest.front() != quote; rest.remove_prefix(1)) {
        if (quote == '"' && rest.size() > 1 && rest[0] == '\\' && isOneOf(rest[1], "\"\\$`")) {
            rest.remove_prefix(1);
        } else if (quote == '"' && isOneOf(rest.front(), "$`")) {
            refuseShellSyntax(rest.front());
        }
        word += rest.front();
    }
    if (rest.empty()) {
        throw UsageError(fmt::format("The command lacks a closing {}.", quote));
    }
    rest.remove_prefix(1);
}

std::string takeWord(std::string_view& rest) {
    if (rest.front() == '~') {
        refuseShellSyntax('~');
    }
    std::string word;
    while (!rest.empty() && !isOneOf(rest.front(), " \t\n")) {
        const char letter = rest.front();
        rest.remove_prefix(1);
        if (isOneOf(letter, "'\"")) {
            takeQuoted(rest, letter, word);
        } else if (letter == '\\' && !rest.empty()) {
            word += rest.front();
            rest.remove_prefix(1);
        } else if (isOneOf(letter, "|&;<>()$`*")) {
            refuseShellSyntax(letter);
        } else {
            word += letter;
        }
    }
    return word;
}

} // namespace

std::vector<std::string> splitCommand(std::string_view line) {
    std::vector<std::string> words;
    while (!line.empty()) {
        if (isOneOf(line.front(), " \t\n")) {
            line.remove_prefix(1);
        } else {
            words.push_back(takeWord(line));
        }
    }
    if (!words.empty() && words.front().find('=') < words.front().find('/')) {
        throw UsageError("To set a variable, begin the command with env: env NAME=VALUE ./program");
    }
    return words;
}

} // namespace perfscope
