#include "core/symbols/short_name.h"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

namespace perfscope {
namespace {

constexpr std::size_t kShortEnough = 48;
constexpr int kDeepestKeptList = 2;

/// The text between a pair of brackets.
struct ArgumentList {
    std::size_t begin = 0;
    std::size_t end = 0;
    int depth = 0;
};

/// The length of a token at the start of `rest` whose brackets enclose no arguments, or 0.
std::size_t plainTokenLength(std::string_view rest) {
    static constexpr auto kTokens =
        std::to_array<std::string_view>({"operator<=>", "operator<<", "operator>>", "operator<",
                                         "operator>", "->", "(anonymous namespace)"});
    const auto* token = std::ranges::find_if(
        kTokens, [&](std::string_view candidate) { return rest.starts_with(candidate); });
    return token == kTokens.end() ? 0 : token->size();
}

/// Rust's `<Type as Trait>::method` and `<impl Trait for Type>`, and Go's `pkg.(*Type).Method`,
/// bracket the owner of the function.
bool opensOwner(std::string_view name, std::size_t position) {
    return position == 0 || name.substr(position).starts_with("<impl ") ||
           name[position - 1] == '.';
}

/// In the order of their opening brackets; absent when the brackets do not pair.
std::optional<std::vector<ArgumentList>> argumentLists(std::string_view name) {
    std::vector<ArgumentList> lists;
    std::vector<std::optional<std::size_t>> open;
    int depth = 0;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (const std::size_t length = plainTokenLength(name.substr(at)); length != 0) {
            at += length - 1;
        } else if (name[at] == '<' || name[at] == '(') {
            open.emplace_back();
            if (!opensOwner(name, at)) {
                open.back() = lists.size();
                lists.push_back({.begin = at + 1, .depth = depth++});
            }
        } else if (name[at] == '>' || name[at] == ')') {
            if (open.empty()) {
                return std::nullopt;
            }
            if (open.back()) {
                lists[*open.back()].end = at;
                --depth;
            }
            open.pop_back();
        }
    }
    return open.empty() ? std::optional(lists) : std::nullopt;
}

std::string withoutListsAt(int depth, std::string_view name,
                           const std::vector<ArgumentList>& lists) {
    constexpr std::string_view kEllipsis = "…";
    std::string result;
    std::size_t copied = 0;
    for (const ArgumentList& list : lists) {
        if (list.depth == depth && list.end - list.begin > kEllipsis.size()) {
            result.append(name.substr(copied, list.begin - copied)).append(kEllipsis);
            copied = list.end;
        }
    }
    return result.append(name.substr(copied));
}

} // namespace

std::string shortName(std::string_view name) {
    std::string result(name);
    if (name.size() <= kShortEnough || !name.contains("::")) {
        return result;
    }
    const auto lists = argumentLists(name);
    for (int depth = kDeepestKeptList; lists && depth >= 0 && result.size() > kShortEnough;
         --depth) {
        result = withoutListsAt(depth, name, *lists);
    }
    return result;
}

} // namespace perfscope
