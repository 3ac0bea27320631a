// The symbols that were found for one binary, looked up by its offsets.
#pragma once

#include "core/store/names.h"
#include "core/symbols/layout.h"
#include "core/symbols/symbol_table.h"

#include <memory>

namespace perfscope {

struct BinaryFiles;

struct BinarySymbols {
    /// Null when there are none.
    std::shared_ptr<const SymbolTable> table;
    Layout layout;
    SymbolStatus status = SymbolStatus::Missing;
    /// Where they came from, or why there are none.
    std::string explanation;
    bool isStripped = false;

    std::optional<SymbolId> find(FileOffset offset) const;
    /// `offset` is one that found the symbol. The range starts at an offset too.
    NamedRange describe(SymbolId symbol, FileOffset offset) const;
};

/// From the richest of symbol table, MiniDebugInfo and exported symbols, and from the PLT.
BinarySymbols readElfSymbols(const BinaryFiles& files);

} // namespace perfscope
