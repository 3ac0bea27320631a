#include "core/decoders/tracepoints/format_grammar.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace perfscope {
namespace {

/// Each rule consumes what it matches. After one has failed, only its verdict counts.
class FormatGrammar {
public:
    FormatGrammar(std::string_view text, const TracepointFormat& format)
        : rest_(text), format_(format) {}

    bool whole() {
        const std::string_view start = rest_;
        bool holds = texts() && hasModestWidths(start.substr(0, start.size() - rest_.size()));
        while (holds && take(",")) {
            holds = expression();
        }
        return holds && ahead().empty();
    }

private:
    static constexpr int kDeepestNesting = 100;
    /// The library recurses for each operator.
    static constexpr int kMostOperands = 5000;

    static bool isWordLetter(char letter) { return absl::ascii_isalnum(letter) || letter == '_'; }

    /// A width from the payload could be any number.
    static bool hasModestWidths(std::string_view text) {
        constexpr std::size_t kLongestWidth = 5;
        for (std::size_t at = text.find('%'); at < text.size(); at = text.find('%', at + 1)) {
            const std::string_view width =
                text.substr(at + 1, text.find_first_not_of("-+ #.*0123456789", at + 1) - at - 1);
            if (width.size() > kLongestWidth ||
                (width.contains('*') && !text.substr(at).starts_with("%.*s"))) {
                return false;
            }
        }
        return true;
    }

    std::string_view ahead() {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
        return rest_;
    }

    bool take(std::string_view token) {
        const bool isNext = ahead().starts_with(token);
        rest_.remove_prefix(isNext ? token.size() : 0);
        return isNext;
    }

    bool takeAny(std::initializer_list<std::string_view> tokens) {
        return std::ranges::any_of(tokens, [this](std::string_view token) { return take(token); });
    }

    std::string_view word() {
        const std::string_view text = ahead();
        const std::string_view found(text.begin(), std::ranges::find_if_not(text, isWordLetter));
        rest_.remove_prefix(found.size());
        return found;
    }

    bool quoted(char quote) {
        if (!take({&quote, 1})) {
            return false;
        }
        for (std::size_t at = 0; at < rest_.size() && (absl::ascii_isprint(rest_[at]) ||
                                                       rest_[at] == '\n' || rest_[at] == '\t');
             at += rest_[at] == '\\' ? 2 : 1) {
            if (rest_[at] == quote) {
                rest_.remove_prefix(at + 1);
                return true;
            }
        }
        return false;
    }

    bool texts() {
        bool holds = quoted('"');
        while (holds && ahead().starts_with('"')) {
            holds = quoted('"');
        }
        return holds;
    }

    bool fieldName() { return format_.field(word()) != nullptr; }

    /// Words and stars up to a closing bracket.
    bool typeName() {
        const std::string_view first = word();
        while (!word().empty()) {
        }
        take("*");
        return !first.empty() && !absl::ascii_isdigit(first.front()) && first != "REC" && take(")");
    }

    bool divisor() {
        if (take("(")) {
            return ++operands_ < kMostOperands && divisor() && take(")");
        }
        const std::string number(word());
        if (number == "sizeof") {
            return take("(") && typeName();
        }
        const std::uint64_t value = std::strtoull(number.c_str(), nullptr, 0);
        return value > 0 && value <= INT32_MAX;
    }

    bool expression() {
        const bool holds =
            ++depth_ <= kDeepestNesting &&
            (ahead().starts_with('"') ? texts()
                                      : (take("__print_") ? printedValue() : calculation()));
        --depth_;
        return holds;
    }

    bool calculation() {
        bool holds = operand();
        while (holds) {
            if (takeAny({"/", "%"})) {
                // The library would take the next step first, and could then divide by zero.
                holds = divisor() && !takeAny({"/", "%", "*"});
            } else if (takeAny({"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "<", ">", "&", "|",
                                "^", "+", "-", "*"})) {
                holds = operand();
            } else {
                break;
            }
        }
        return holds && (!take("?") || (expression() && take(":") && expression()));
    }

    bool operand() {
        if (++operands_ > kMostOperands) {
            return false;
        }
        takeAny({"!!", "!", "~", "-"});
        if (ahead().starts_with('\'')) {
            return quoted('\'');
        }
        if (takeAny({"REC->", "(REC)->"})) {
            return fieldName() && (!take("[") || (expression() && take("]")));
        }
        if (take("(")) {
            return castOrGroup();
        }
        const std::string_view name = word();
        return !name.empty() && name != "REC" &&
               (take("(") ? argumentsOf(name)
                          : !name.starts_with("__print") && !name.starts_with("__get") &&
                                name != "sizeof");
    }

    bool castOrGroup() {
        const std::string_view start = rest_;
        if (typeName() && !ahead().empty() &&
            (isWordLetter(rest_.front()) || std::string_view("(-~").contains(rest_.front()))) {
            return operand();
        }
        rest_ = start;
        return expression() && take(")");
    }

    bool expressions(int count) {
        return expression() && (count == 1 || (take(",") && expressions(count - 1)));
    }

    /// The rest of a call that looks a value up: `, { VALUE, "NAME" }` for each entry.
    bool namedValues() {
        bool holds = ahead().starts_with(',');
        while (holds && take(",")) {
            holds = take("{") && (take("}") || (expressions(2) && take("}")));
        }
        return holds && take(")");
    }

    bool buffer() {
        if (takeAny({"__get_dynamic_array(", "__get_rel_dynamic_array("})) {
            return fieldName() && take(")");
        }
        return take("REC->") && fieldName();
    }

    /// What follows "__print_".
    bool printedValue() {
        if (take("flags(")) {
            return expression() && take(",") && texts() && namedValues();
        }
        if (take("symbolic(")) {
            return expression() && namedValues();
        }
        const bool isArray = take("array(");
        return (isArray || takeAny({"hex(", "hex_str("})) && buffer() && take(",") &&
               expressions(isArray ? 2 : 1) && take(")");
    }

    bool argumentsOf(std::string_view function) {
        if (function == "__builtin_expect") {
            return expressions(2) && take(")");
        }
        if (function == "sizeof") {
            return take("REC->") ? fieldName() && take(")") : typeName();
        }
        return function.starts_with("__get_") && fieldName() && take(")");
    }

    std::string_view rest_;
    const TracepointFormat& format_;
    int depth_ = 0;
    int operands_ = 0;
};

} // namespace

bool isWellFormedPrintFormat(std::string_view text, const TracepointFormat& format) {
    return FormatGrammar(text, format).whole();
}

} // namespace perfscope
