#include "core/query/filter_syntax.h"

#include "core/query/filter.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

/// Longer spellings come before their prefixes.
constexpr auto kOperatorSpellings = std::to_array<std::pair<std::string_view, FilterOperator>>({
    {"==", FilterOperator::Equal},
    {"!=", FilterOperator::NotEqual},
    {"<=", FilterOperator::AtMost},
    {">=", FilterOperator::AtLeast},
    {"!~", FilterOperator::NotGlob},
    {"<", FilterOperator::Less},
    {">", FilterOperator::Greater},
    {"&", FilterOperator::HasBits},
    {"~", FilterOperator::Glob},
});

class FilterParser {
public:
    explicit FilterParser(std::string_view text) : text_(text) {}

    FilterSyntax whole() {
        if (atEnd()) {
            return {.kind = FilterSyntax::Kind::All};
        }
        FilterSyntax tree = list(FilterSyntax::Kind::Any, 0);
        if (!atEnd()) {
            fail(text_[position_] == ')' ? "This ) closes nothing." : "Expected && or || here.");
        }
        return tree;
    }

private:
    [[noreturn]] void fail(const std::string& message) const {
        const std::size_t wordEnd = std::min(text_.find(' ', position_), text_.size());
        throw FilterError(message, position_, wordEnd - position_);
    }

    bool atEnd() {
        while (position_ < text_.size() && absl::ascii_isspace(text_[position_])) {
            ++position_;
        }
        return position_ == text_.size();
    }

    bool sees(std::string_view symbol) {
        return !atEnd() && text_.substr(position_).starts_with(symbol);
    }

    bool takes(std::string_view symbol) {
        const bool isThere = sees(symbol);
        position_ += isThere ? symbol.size() : 0;
        return isThere;
    }

    FilterSyntax list(FilterSyntax::Kind kind, std::size_t depth) {
        const bool isAny = kind == FilterSyntax::Kind::Any;
        FilterSyntax node{.kind = kind};
        do {
            node.operands.push_back(isAny ? list(FilterSyntax::Kind::All, depth) : operand(depth));
        } while (takes(isAny ? "||" : "&&"));
        if (node.operands.size() == 1) {
            return std::move(node.operands.front());
        }
        return node;
    }

    FilterSyntax operand(std::size_t depth) {
        if (depth > kMostFilterNesting) {
            fail(fmt::format("The filter is nested deeper than the limit of {}.",
                             kMostFilterNesting));
        }
        if (takes("!")) {
            FilterSyntax negation{.kind = FilterSyntax::Kind::Not};
            negation.operands.push_back(operand(depth + 1));
            return negation;
        }
        if (takes("(")) {
            FilterSyntax inner = list(FilterSyntax::Kind::Any, depth + 1);
            if (!takes(")")) {
                fail("Expected ) here.");
            }
            return inner;
        }
        FilterSyntax node{.field = word("Expected the name of a field here.")};
        node.comparison = comparison(node.field.text);
        node.value =
            sees("\"") || sees("'") ? quoted() : word("Expected a number or a \"text\" here.");
        return node;
    }

    FilterOperator comparison(const std::string& field) {
        for (const auto& [spelling, meaning] : kOperatorSpellings) {
            if (!sees("&&") && takes(spelling)) {
                return meaning;
            }
        }
        fail(fmt::format("Expected == != < <= > >= & or ~ after {}.", field));
    }

    FilterToken word(const std::string& complaint) {
        const std::size_t start = atEnd() ? text_.size() : position_;
        position_ = std::min(text_.find_first_of(" \t\r\n()&|!=<>~\"'", start), text_.size());
        if (position_ == start) {
            fail(complaint);
        }
        return {std::string(text_.substr(start, position_ - start)), start, position_ - start};
    }

    FilterToken quoted() {
        FilterToken token{.position = position_};
        const char quote = text_[position_++];
        for (; position_ < text_.size() && text_[position_] != quote; ++position_) {
            // Other backslashes stay, for a glob to read.
            const std::string_view pair = text_.substr(position_, 2);
            const bool isEscape = pair == "\\\\" || pair == std::string{'\\', quote};
            position_ += isEscape ? 1 : 0;
            token.text += text_[position_];
        }
        if (position_ == text_.size()) {
            throw FilterError("This text has no closing quote.", token.position,
                              position_ - token.position);
        }
        token.length = ++position_ - token.position;
        return token;
    }

    std::string_view text_;
    std::size_t position_ = 0;
};

} // namespace

FilterSyntax parseFilter(std::string_view text) {
    return FilterParser(text).whole();
}

} // namespace perfscope
