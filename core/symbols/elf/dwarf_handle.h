// Opens the DWARF of an ELF file.
#pragma once

#include "core/symbols/elf/elf_file.h"

#include <elfutils/libdw.h>

namespace perfscope {

using DwarfHandle = std::unique_ptr<Dwarf, decltype(&dwarf_end)>;

/// Null without DWARF. Handles share the decompressed sections and nothing else, so each can be
/// used by another thread. The file must outlive them.
inline DwarfHandle openDwarf(ElfFile& file) {
    const auto lock = file.lock();
    file.unpackZstdSections();
    return {dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr), &dwarf_end};
}

} // namespace perfscope
