// Named address ranges, from any source. Names stay mangled until an address hits them.
#pragma once

#include "core/base/ids.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

enum class SymbolBinding : std::uint8_t { Weak, Local, Global };

struct Symbol {
    Address start = 0;
    std::uint64_t size = 0;
    /// From SymbolTable::addNames.
    std::uint32_t name = 0;
    SymbolBinding binding = SymbolBinding::Global;
    /// Its size is only a limit: it ends where the next symbol starts.
    bool isOpenEnded = false;
};

struct NamedRange {
    std::string name;
    Address start = 0;
    std::uint64_t size = 0;
    /// Empty where it is the same as `name`.
    std::string mangledName;
    /// As in Function.
    std::string publicName;
    /// None of its symbols has a size.
    bool isOpenEnded = true;
};

enum class SymbolId : std::uint32_t {};

/// Filled, then finished; lookups are then safe from any thread.
class SymbolTable {
public:
    /// Copies one name, or many with NULs between them, and returns the position of the first.
    std::uint32_t addNames(std::string_view names);
    void reserve(std::size_t symbolCount, std::size_t nameBytes) {
        symbols_.reserve(symbolCount);
        names_.reserve(nameBytes);
    }
    void add(const Symbol& symbol) { symbols_.push_back(symbol); }
    void finish();
    /// Its names may then have versions and internal aliases.
    void markAsElf() { isOfElf_ = true; }

    bool empty() const { return symbols_.empty(); }
    /// The same id for all aliases.
    std::optional<SymbolId> find(Address address) const;
    /// Demangled, and the alias that perf would choose.
    NamedRange describe(SymbolId symbol) const;
    std::optional<Address> addressOf(std::string_view name) const;
    bool hasSymbolIn(Address begin, Address end) const;

private:
    std::string_view nameOf(const Symbol& symbol) const { return names_.c_str() + symbol.name; }

    std::string publicNameOf(SymbolId symbol, const std::string& chosen) const;

    std::string names_;
    IdVector<SymbolId, Symbol> symbols_;
    bool isOfElf_ = false;
};

} // namespace perfscope
