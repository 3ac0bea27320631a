#include "core/symbols/symbol_table.h"

#include "core/symbols/demangle.h"

#include <algorithm>
#include <tuple>

namespace perfscope {
namespace {

/// How far back a lookup searches for a symbol that encloses smaller ones.
constexpr std::size_t kMostNestedSymbols = 16;

/// Among aliases, the first with the greatest rank wins.
auto aliasRank(const Symbol& symbol, std::string_view name) {
    const auto underscores =
        static_cast<std::ptrdiff_t>(std::min(name.find_first_not_of('_'), name.size()));
    return std::tuple(symbol.size != 0, symbol.binding, -underscores, name.size());
}

/// Without a version, and without the prefix of the C library's calls to itself.
std::string plainSymbolName(std::string_view name) {
    constexpr std::string_view kInternal = "__GI_";
    name.remove_prefix(name.starts_with(kInternal) ? kInternal.size() : 0);
    return std::string(name.substr(0, name.find('@'))) + (name.ends_with("@plt") ? "@plt" : "");
}

} // namespace

std::uint32_t SymbolTable::addNames(std::string_view names) {
    const auto position = static_cast<std::uint32_t>(names_.size());
    names_.append(names).push_back('\0');
    return position;
}

void SymbolTable::finish() {
    const auto unsorted = std::ranges::is_sorted_until(symbols_, {}, &Symbol::start);
    std::ranges::stable_sort(unsorted, symbols_.end(), {}, &Symbol::start);
    std::ranges::inplace_merge(symbols_, unsorted, {}, &Symbol::start);
    // A label inside a function does not take the rest of that function.
    std::size_t kept = 0;
    Symbol enclosing;
    for (const Symbol& symbol : symbols_) {
        const bool isInside = symbol.start - enclosing.start < enclosing.size;
        if (symbol.isOpenEnded && isInside && symbol.start != enclosing.start) {
            continue;
        }
        if (!symbol.isOpenEnded && !isInside) {
            enclosing = symbol;
        }
        symbols_.at(kept++) = symbol;
    }
    symbols_.resize(kept);
    for (std::size_t next = 1; next < kept; ++next) {
        Symbol& symbol = symbols_.at(next - 1);
        if (symbol.isOpenEnded) {
            symbol.size = std::min(symbol.size, symbols_.at(next).start - symbol.start);
        }
    }
}

std::optional<SymbolId> SymbolTable::find(Address address) const {
    auto symbol = std::ranges::upper_bound(symbols_, address, {}, &Symbol::start);
    for (std::size_t step = 0; step < kMostNestedSymbols && symbol != symbols_.begin(); ++step) {
        --symbol;
        if (address - symbol->start < symbol->size) {
            while (symbol != symbols_.begin() && std::prev(symbol)->start == symbol->start) {
                --symbol;
            }
            return static_cast<SymbolId>(symbol - symbols_.begin());
        }
    }
    return std::nullopt;
}

NamedRange SymbolTable::describe(SymbolId symbol) const {
    const Symbol* best = &symbols_[symbol];
    NamedRange range{demangle(nameOf(*best)), best->start, best->size};
    range.isOpenEnded = best->isOpenEnded;
    const Symbol* end = symbols_.data() + symbols_.size();
    for (const Symbol* alias = best + 1; alias != end && alias->start == range.start; ++alias) {
        std::string name = demangle(nameOf(*alias));
        if (aliasRank(*alias, name) > aliasRank(*best, range.name)) {
            best = alias;
            range.name = std::move(name);
        }
        range.size = std::max(range.size, alias->size);
        range.isOpenEnded = range.isOpenEnded && alias->isOpenEnded;
    }
    if (nameOf(*best) != range.name) {
        range.mangledName = nameOf(*best);
    }
    if (isOfElf_) {
        range.publicName = range.mangledName.empty() ? publicNameOf(symbol, range.name)
                                                     : plainSymbolName(range.name);
    }
    if (range.publicName == range.name) {
        range.publicName.clear();
    }
    return range;
}

// perf prefers a long, strong alias, while programs call the short, weak one.
std::string SymbolTable::publicNameOf(SymbolId symbol, const std::string& chosen) const {
    std::string best = plainSymbolName(chosen);
    if (best == chosen && !chosen.starts_with('_')) {
        return best;
    }
    const auto rankOf = [](const std::string& name, bool isExported) {
        return std::tuple(name.find_first_not_of('_'), !isExported, name.size());
    };
    auto bestRank = rankOf(best, false);
    for (std::size_t index = indexOf(symbol);
         index < symbols_.size() && symbols_.at(index).start == symbols_[symbol].start; ++index) {
        const Symbol& alias = symbols_.at(index);
        std::string name = plainSymbolName(nameOf(alias));
        if (const auto rank = rankOf(name, alias.binding != SymbolBinding::Local);
            rank < bestRank && !alias.isOpenEnded && !name.starts_with("_Z")) {
            bestRank = rank;
            best = std::move(name);
        }
    }
    return best;
}

bool SymbolTable::hasSymbolIn(Address begin, Address end) const {
    const auto first = std::ranges::lower_bound(symbols_, begin, {}, &Symbol::start);
    return first != symbols_.end() && first->start < end;
}

std::optional<Address> SymbolTable::addressOf(std::string_view name) const {
    const auto found = std::ranges::find_if(
        symbols_, [&](const Symbol& symbol) { return nameOf(symbol) == name; });
    return found == symbols_.end() ? std::nullopt : std::optional(found->start);
}

} // namespace perfscope
