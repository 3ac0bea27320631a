#include "core/symbols/elf/elf_symbols.h"

#include <algorithm>
#include <array>
#include <map>

namespace perfscope {
namespace {

/// The function that the dynamic linker puts into each slot of the global offset table; an empty
/// name where it is unknown.
using SlotTargets = std::map<Address, std::string>;

std::optional<GElf_Rela> relocationAt(const ElfSection& section, int index) {
    Elf_Data* data = elf_getdata(section.handle, nullptr);
    if (GElf_Rela entry{}; gelf_getrela(data, index, &entry) != nullptr) {
        return entry;
    }
    if (GElf_Rel entry{}; gelf_getrel(data, index, &entry) != nullptr) {
        return GElf_Rela{entry.r_offset, entry.r_info, 0};
    }
    return std::nullopt;
}

/// Calls `visit` with each relocation and the name of its symbol, which may be empty.
template <typename Visit>
void forEachRelocation(ElfFile& code, const ElfSection* section, Visit visit) {
    if (section == nullptr || section->header.sh_link >= code.sections().size()) {
        return;
    }
    const ElfSection& symbols = code.sections()[section->header.sh_link];
    Elf_Data* symbolData = elf_getdata(symbols.handle, nullptr);
    for (int index = 0; const auto relocation = relocationAt(*section, index); ++index) {
        GElf_Sym symbol{};
        gelf_getsym(symbolData, static_cast<int>(GELF_R_SYM(relocation->r_info)), &symbol);
        const char* name = symbol.st_name == 0
                               ? nullptr
                               : elf_strptr(code.handle(), symbols.header.sh_link, symbol.st_name);
        visit(*relocation, name == nullptr ? "" : name);
    }
}

SlotTargets readSlotTargets(ElfFile& code, const SymbolTable& table) {
    SlotTargets targets;
    for (const char* section : {".rela.plt", ".rel.plt"}) {
        forEachRelocation(
            code, code.section(section), [&](const GElf_Rela& slot, const char* name) {
                // A slot without a symbol is filled by a resolver, whose address is the addend.
                const auto resolver =
                    *name == '\0' ? table.find(static_cast<Address>(slot.r_addend)) : std::nullopt;
                targets[slot.r_offset] = resolver ? table.describe(*resolver).name : name;
            });
    }
    return targets;
}

void addStub(SymbolTable& table, const std::string& target, Address start, std::uint64_t size) {
    if (!target.empty()) {
        table.add({.start = start, .size = size, .name = table.addNames(target + "@plt")});
    }
}

/// Each x86-64 stub says which slot it jumps through, whichever linker made it.
void addX86Stubs(SymbolTable& table, ElfFile& code, SlotTargets targets) {
    constexpr std::string_view kIndirectJump = "\xff\x25";
    constexpr std::size_t kJumpSize = 6;
    constexpr std::uint64_t kUsualStubSize = 16;
    if (code.section(".plt.got") != nullptr) {
        forEachRelocation(code, code.section(".rela.dyn"), [&](const GElf_Rela& slot, auto name) {
            if (GELF_R_TYPE(slot.r_info) == R_X86_64_GLOB_DAT) {
                targets[slot.r_offset] = name;
            }
        });
    }
    for (const char* name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
        const ElfSection* section = code.section(name);
        const Bytes stubs = code.contents(section);
        const std::uint64_t size = stubs.empty() || section->header.sh_entsize < kJumpSize
                                       ? kUsualStubSize
                                       : section->header.sh_entsize;
        for (std::size_t at = 0; size <= stubs.size() - at; at += size) {
            const std::size_t jump = asText(stubs.subspan(at, size)).find(kIndirectJump);
            if (jump > size - kJumpSize) {
                continue;
            }
            const Address start = section->header.sh_addr + at;
            const auto distance = static_cast<std::int32_t>(loadInteger<std::uint32_t>(
                &stubs[at + jump + kIndirectJump.size()], ByteOrder::little));
            addStub(table, targets[start + jump + kJumpSize + distance], start, size);
        }
    }
}

/// Elsewhere the stubs follow a header, in the order of their slots.
void addOrderedStubs(SymbolTable& table, const ElfFile& code, const SlotTargets& targets) {
    struct Shape {
        unsigned machine;
        std::uint64_t headerSize;
        std::uint64_t stubSize;
    };
    static constexpr auto kShapes = std::to_array<Shape>({{EM_386, 16, 16},
                                                          {EM_ARM, 20, 12},
                                                          {EM_AARCH64, 32, 16},
                                                          {EM_AARCH64, 32, 24},
                                                          {EM_RISCV, 32, 16},
                                                          {EM_S390, 32, 32}});
    const ElfSection* section = code.section(".plt");
    const auto* shape = std::ranges::find_if(kShapes, [&](const Shape& candidate) {
        return section != nullptr && candidate.machine == code.header().e_machine &&
               section->header.sh_size ==
                   candidate.headerSize + targets.size() * candidate.stubSize;
    });
    if (shape == kShapes.end()) {
        return;
    }
    Address start = section->header.sh_addr + shape->headerSize;
    for (const auto& [slot, target] : targets) {
        addStub(table, target, start, shape->stubSize);
        start += shape->stubSize;
    }
}

} // namespace

void addPltSymbols(SymbolTable& table, ElfFile& code) {
    table.finish();
    const auto lock = code.lock();
    SlotTargets targets = readSlotTargets(code, table);
    if (code.header().e_machine == EM_X86_64) {
        addX86Stubs(table, code, std::move(targets));
    } else {
        addOrderedStubs(table, code, targets);
    }
    table.finish();
}

} // namespace perfscope
