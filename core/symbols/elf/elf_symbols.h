// Reads the functions and variables of an ELF file.
#pragma once

#include "core/symbols/elf/elf_file.h"
#include "core/symbols/symbol_table.h"

namespace perfscope {

/// Adds the section's symbols, if the file has it: ".symtab" or ".dynsym". `code` is the file that
/// was mapped, or null; big-endian POWER keeps function addresses in it.
void addElfSymbols(SymbolTable& table, ElfFile& file, std::string_view sectionName,
                   const ElfFile* code);

/// Adds "name@plt" for each stub that calls into another binary, and finishes the table.
void addPltSymbols(SymbolTable& table, ElfFile& code);

} // namespace perfscope
