#include "core/symbols/unwind/frame_entries.h"

#include <absl/container/flat_hash_map.h>
#include <dwarf.h>
#include <elfutils/libdw.h>

#include <array>

namespace perfscope {
namespace {

constexpr std::uint8_t kPointerFormatBits = 0x0f;

/// Before what the upper half of the encoding adds. Throws Truncated for an unknown format.
std::uint64_t readEncoded(ByteCursor& cursor, std::uint8_t encoding, bool is64Bit) {
    switch (encoding & kPointerFormatBits) {
    case DW_EH_PE_absptr:
        return is64Bit ? cursor.u64() : cursor.u32();
    case DW_EH_PE_uleb128:
        return cursor.varying();
    case DW_EH_PE_udata4:
        return cursor.u32();
    case DW_EH_PE_sdata4:
        return cursor.i32();
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return cursor.u64();
    default:
        throw Truncated();
    }
}

Bytes bytesBetween(const std::uint8_t* begin, const std::uint8_t* end) {
    return std::as_bytes(std::span(begin, end));
}

/// What the entries that refer to one common entry share.
struct EntryFormat {
    std::uint8_t addressEncoding = DW_EH_PE_absptr;
    bool hasAugmentation = false;
};

EntryFormat formatOf(const Dwarf_CIE& common, const FrameTable& table) {
    const std::string_view letters = common.augmentation;
    EntryFormat format{.hasAugmentation = letters.starts_with('z')};
    ByteCursor data(bytesBetween(common.augmentation_data,
                                 common.augmentation_data + common.augmentation_data_size),
                    table.order);
    for (const char letter : letters) {
        if (letter == 'R') {
            format.addressEncoding = data.u8();
        } else if (letter == 'P') {
            readEncoded(data, data.u8(), table.is64Bit);
        } else if (letter == 'L') {
            data.skip(1);
        }
    }
    return format;
}

/// The bytes of one rule are enough to tell: that the CFA goes by rbp or ebp, or that x29 is saved.
std::optional<bool> setsFramePointer(unsigned elfMachine, std::string_view rules) {
    using Sign = std::pair<unsigned, std::string_view>;
    constexpr auto kSigns =
        std::to_array<Sign>({{EM_X86_64, "\x0d\x06"}, {EM_386, "\x0d\x05"}, {EM_AARCH64, "\x9d"}});
    const auto* sign = std::ranges::find(kSigns, elfMachine, &Sign::first);
    return sign == kSigns.end() || rules.find_first_not_of('\0') == std::string_view::npos
               ? std::nullopt
               : std::optional(rules.contains(sign->second));
}

} // namespace

FrameEntries::FrameEntries(const FrameTable& table) {
    std::array<unsigned char, EI_NIDENT> identity{};
    identity[EI_CLASS] = table.is64Bit ? ELFCLASS64 : ELFCLASS32;
    identity[EI_DATA] = table.order == ByteOrder::big ? ELFDATA2MSB : ELFDATA2LSB;
    Elf_Data data{.d_buf = const_cast<std::byte*>(table.bytes.data()),
                  .d_size = table.bytes.size()};
    absl::flat_hash_map<Dwarf_Off, EntryFormat> formats;
    Dwarf_CFI_Entry entry;
    try {
        for (Dwarf_Off offset = 0, next = 0;
             !table.bytes.empty() &&
             dwarf_next_cfi(identity.data(), &data, true, offset, &next, &entry) == 0;
             offset = next) {
            if (dwarf_cfi_cie_p(&entry)) {
                formats[offset] = formatOf(entry.cie, table);
                continue;
            }
            const EntryFormat format = formats[entry.fde.CIE_pointer];
            ByteCursor body(bytesBetween(entry.fde.start, entry.fde.end), table.order);
            const bool isRelative =
                (format.addressEncoding & ~kPointerFormatBits) == DW_EH_PE_pcrel;
            const Address base =
                isRelative ? table.address + (body.rest().data() - table.bytes.data()) : 0;
            const Address start = base + readEncoded(body, format.addressEncoding, table.is64Bit);
            const std::uint64_t size = readEncoded(body, format.addressEncoding, table.is64Bit);
            body.skip(format.hasAugmentation ? body.varying() : 0);
            if (size != 0) {
                functions_.push_back(
                    {start, size, setsFramePointer(table.elfMachine, asText(body.rest()))});
            }
        }
    } catch (const Truncated&) {
        functions_.shrink_to_fit();
    }
    std::ranges::sort(functions_, {}, &FunctionBounds::start);
    mostOmitFramePointer_ =
        std::ranges::count(functions_, false, &FunctionBounds::hasFramePointer) >
        std::ranges::count(functions_, true, &FunctionBounds::hasFramePointer);
}

bool FrameEntries::omitsFramePointerAt(Address address) const {
    return !find(address)
                .value_or(FunctionBounds())
                .hasFramePointer.value_or(!mostOmitFramePointer_);
}

std::optional<FunctionBounds> FrameEntries::find(Address address) const {
    const auto next = std::ranges::upper_bound(functions_, address, {}, &FunctionBounds::start);
    return next != functions_.begin() && address - next[-1].start < next[-1].size
               ? std::optional(next[-1])
               : std::nullopt;
}

} // namespace perfscope
