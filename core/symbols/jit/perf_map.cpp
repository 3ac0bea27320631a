#include "core/symbols/jit/perf_map.h"

#include "core/symbols/text_lines.h"

#include <map>

namespace perfscope {
namespace {

using DisjointSymbols = std::map<Address, Symbol>;

/// Divides the symbol that holds `address`, so that one starts there.
void splitAt(DisjointSymbols& symbols, Address address) {
    const auto next = symbols.lower_bound(address);
    if (next == symbols.begin()) {
        return;
    }
    Symbol& before = std::prev(next)->second;
    if (const std::uint64_t into = address - before.start; into < before.size) {
        symbols[address] = {.start = address, .size = before.size - into, .name = before.name};
        before.size = into;
    }
}

} // namespace

SymbolTable parsePerfMap(std::string_view text) {
    SymbolTable table;
    DisjointSymbols symbols;
    forEachLine(text, [&](std::string_view line) {
        const std::optional<Address> start = parseHexWord(takeWord(line));
        const std::optional<std::uint64_t> size = parseHexWord(takeWord(line));
        if (!start || !size || line.empty() || *start + *size <= *start) {
            return;
        }
        splitAt(symbols, *start);
        splitAt(symbols, *start + *size);
        symbols.erase(symbols.lower_bound(*start), symbols.lower_bound(*start + *size));
        symbols[*start] = {.start = *start, .size = *size, .name = table.addNames(line)};
    });
    for (const auto& [start, symbol] : symbols) {
        table.add(symbol);
    }
    table.finish();
    return table;
}

} // namespace perfscope
