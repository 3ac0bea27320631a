#include "core/symbols/binary_symbols.h"

#include "core/symbols/elf/elf_symbols.h"
#include "core/symbols/files/file_finder.h"

#include <fmt/format.h>

namespace perfscope {

std::optional<SymbolId> BinarySymbols::find(FileOffset offset) const {
    const std::optional<Address> address = table ? layout.addressOf(offset) : std::nullopt;
    return address ? table->find(*address) : std::nullopt;
}

NamedRange BinarySymbols::describe(SymbolId symbol, FileOffset offset) const {
    NamedRange range = table->describe(symbol);
    range.start += offset - *layout.addressOf(offset);
    return range;
}

BinarySymbols readElfSymbols(const BinaryFiles& files) {
    if (!files.debug) {
        return {.status = files.status, .explanation = files.problem};
    }
    ElfFile& main = files.code ? *files.code : *files.debug;
    if (main.file().hasChanged() || files.debug->file().hasChanged()) {
        return {.status = SymbolStatus::Mismatched,
                .explanation = main.file().name() + " was overwritten while the trace was open."};
    }
    if (files.layout.segments.empty()) {
        return {.explanation = main.file().name() +
                               " does not say where its code was loaded. "
                               "The binary itself is needed too."};
    }
    const auto table = std::make_shared<SymbolTable>();
    table->markAsElf();
    std::string explanation;
    bool isStripped = false;
    ElfFile& richest = files.debug->hasSymbolTable() ? *files.debug : main;
    if (richest.hasSymbolTable()) {
        addElfSymbols(*table, richest, ".symtab", files.code.get());
        explanation = fmt::format("Symbol table of {}.", richest.file().name());
    } else if (const auto mini =
                   ElfFile::from(decompress(main.contents(main.section(".gnu_debugdata")), ""))) {
        addElfSymbols(*table, *mini, ".symtab", files.code.get());
        explanation = fmt::format("MiniDebugInfo of {}.", main.file().name());
    } else {
        isStripped = true;
        explanation = fmt::format(
            "Exported symbols only: {} is stripped, and no debug file for it "
            "was found.",
            main.file().name());
    }
    if (!richest.hasSymbolTable()) {
        addElfSymbols(*table, main, ".dynsym", files.code.get());
    }
    addPltSymbols(*table, main);
    return {table, files.layout, files.status, explanation, isStripped};
}

} // namespace perfscope
