// The text of a filter as a tree, before its names and values are given a meaning.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

inline constexpr std::size_t kMostFilterNesting = 100;

enum class FilterOperator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    HasBits,
    Glob,
    NotGlob
};

struct FilterToken {
    /// Without quotes and escapes.
    std::string text;
    std::size_t position = 0;
    std::size_t length = 0;
};

struct FilterSyntax {
    enum class Kind { Comparison, Not, All, Any };

    Kind kind = Kind::Comparison;
    std::vector<FilterSyntax> operands;
    FilterToken field;
    FilterOperator comparison = FilterOperator::Equal;
    FilterToken value;
};

/// Blank text is an All without operands. Throws FilterError.
FilterSyntax parseFilter(std::string_view text);

} // namespace perfscope
