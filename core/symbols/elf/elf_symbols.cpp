#include "core/symbols/elf/elf_symbols.h"

#include <limits>

namespace perfscope {
namespace {

SymbolBinding bindingOf(const GElf_Sym& symbol) {
    switch (GELF_ST_BIND(symbol.st_info)) {
    case STB_GLOBAL:
        return SymbolBinding::Global;
    case STB_WEAK:
        return SymbolBinding::Weak;
    default:
        return SymbolBinding::Local;
    }
}

bool namesCodeOrData(const GElf_Sym& symbol, const ElfSection& home, char firstLetter) {
    if ((home.header.sh_flags & SHF_ALLOC) == 0) {
        return false;
    }
    switch (GELF_ST_TYPE(symbol.st_info)) {
    case STT_FUNC:
    case STT_GNU_IFUNC:
    case STT_OBJECT:
        return true;
    case STT_NOTYPE:
        // An assembler label. Arm and RISC-V mark stretches of code and data with "$x" and "$d".
        return (home.header.sh_flags & SHF_EXECINSTR) != 0 && firstLetter != '$' &&
               GELF_ST_VISIBILITY(symbol.st_other) != STV_HIDDEN;
    default:
        return false;
    }
}

Address startOf(const GElf_Sym& symbol, const ElfSection& home, const ElfFile& file,
                const ElfFile* code) {
    if (file.header().e_type == ET_REL) {
        return home.header.sh_addr + symbol.st_value;
    }
    if (file.header().e_machine == EM_ARM && GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
        return symbol.st_value & ~Address{1}; // The lowest bit marks Thumb code.
    }
    if (file.header().e_machine == EM_PPC64 && code != nullptr && home.name == ".opd") {
        const Words descriptor(code->bytesAt(symbol.st_value, sizeof(Address)), code->byteOrder());
        return descriptor.empty() ? symbol.st_value : descriptor[0];
    }
    return symbol.st_value;
}

} // namespace

void addElfSymbols(SymbolTable& table, ElfFile& file, std::string_view sectionName,
                   const ElfFile* code) {
    const ElfSection* section = file.section(sectionName);
    const std::vector<ElfSection>& sections = file.sections();
    if (section == nullptr || section->header.sh_link >= sections.size()) {
        return;
    }
    const std::string_view names = asText(file.contents(&sections[section->header.sh_link]));
    if (names.size() > std::numeric_limits<std::int32_t>::max()) {
        return;
    }
    const std::uint32_t firstName = table.addNames(names);
    const auto lock = file.lock();
    Elf_Data* data = elf_getdata(section->handle, nullptr);
    GElf_Sym symbol{};
    for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
        if (symbol.st_name == 0 || symbol.st_name >= names.size() ||
            symbol.st_shndx >= std::min<std::size_t>(sections.size(), SHN_LORESERVE)) {
            continue;
        }
        const ElfSection& home = sections[symbol.st_shndx];
        if (!namesCodeOrData(symbol, home, names[symbol.st_name])) {
            continue;
        }
        const Address start = startOf(symbol, home, file, code);
        const std::uint64_t room =
            home.holds(start) ? home.header.sh_addr + home.header.sh_size - start : 0;
        table.add({.start = start,
                   .size = symbol.st_size != 0 ? symbol.st_size : room,
                   .name = firstName + symbol.st_name,
                   .binding = bindingOf(symbol),
                   .isOpenEnded = symbol.st_size == 0});
    }
}

} // namespace perfscope
