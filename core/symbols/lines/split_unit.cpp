#include "core/symbols/lines/split_unit.h"

#include "core/symbols/lines/entry_names.h"

#include <dwarf.h>

namespace perfscope {
namespace {

/// libdw would check an offset against sections that it does not have.
std::uint32_t offsetIn(const Dwarf_Attribute& attribute, ByteOrder order) {
    return loadInteger<std::uint32_t>(reinterpret_cast<const std::byte*>(attribute.valp), order);
}

/// The section from the offset on that one of the skeleton's attributes gives.
Bytes partOfSection(ElfFile& debug, std::string_view name, Dwarf_Die& skeleton,
                    std::initializer_list<unsigned> attributes) {
    const Bytes whole = debug.unpacked(name);
    for (const unsigned number : attributes) {
        if (Dwarf_Attribute value;
            dwarf_attr(&skeleton, number, &value) != nullptr && value.form == DW_FORM_sec_offset) {
            return whole.subspan(
                std::min<std::size_t>(offsetIn(value, debug.byteOrder()), whole.size()));
        }
    }
    return whole;
}

} // namespace

SplitUnit::SplitUnit(const SplitSections& sections, ElfFile& debug, Dwarf_Die skeleton)
    : sections_(sections),
      order_(debug.byteOrder()),
      addresses_(
          partOfSection(debug, ".debug_addr", skeleton, {DW_AT_addr_base, DW_AT_GNU_addr_base})),
      pairs_(partOfSection(debug, ".debug_ranges", skeleton, {DW_AT_GNU_ranges_base})),
      elf_(debug.header().e_machine, order_,
           std::to_array<BorrowedElf::Section>({{".debug_info.dwo", sections.entries},
                                                {".debug_abbrev.dwo", sections.abbreviations},
                                                {".debug_str_offsets.dwo", sections.textOffsets},
                                                {".debug_str.dwo", sections.texts},
                                                {".debug_addr.dwo", addresses_}})),
      dwarf_(dwarf_begin_elf(elf_.handle(), DWARF_C_READ, nullptr), &dwarf_end) {
    dwarf_lowpc(&skeleton, &base_);
}

std::unique_ptr<SplitUnit> SplitUnit::find(const SplitFiles& files, ElfFile& debug,
                                           Dwarf_Die skeleton) {
    std::uint64_t id = 0;
    dwarf_cu_info(skeleton.cu, nullptr, nullptr, nullptr, nullptr, &id, nullptr, nullptr);
    const auto open = [&](const std::optional<SplitSections>& sections) {
        auto unit = sections ? std::make_unique<SplitUnit>(*sections, debug, skeleton) : nullptr;
        return unit && unit->findRoot(id) ? std::move(unit) : nullptr;
    };
    if (std::unique_ptr<SplitUnit> unit = open(files.inPackage(id))) {
        return unit;
    }
    const auto textOf = [&](unsigned attribute) {
        const char* text = dwarfText(skeleton, attribute);
        return std::string(text == nullptr ? "" : text);
    };
    for (const std::filesystem::path& place : files.placesOf(
             textOf(DW_AT_comp_dir), textOf(DW_AT_dwo_name) + textOf(DW_AT_GNU_dwo_name))) {
        if (std::unique_ptr<SplitUnit> unit = open(SplitFiles::inFile(place))) {
            return unit;
        }
    }
    return nullptr;
}

bool SplitUnit::findRoot(std::uint64_t unitId) {
    for (Dwarf_CU* unit = nullptr;
         dwarf_get_units(dwarf_.get(), unit, &unit, &version_, nullptr, &root_, nullptr) == 0;) {
        std::uint64_t id = 0;
        dwarf_cu_info(unit, nullptr, nullptr, nullptr, nullptr, &id, &addressSize_, nullptr);
        if (id == unitId) {
            return true;
        }
    }
    return false;
}

Address SplitUnit::readAddress(ByteCursor& cursor) const {
    return addressSize_ == sizeof(Address) ? cursor.u64() : cursor.u32();
}

Address SplitUnit::addressAt(std::uint64_t index) const {
    ByteCursor table(addresses_, order_);
    table.skip(index * addressSize_);
    return readAddress(table);
}

void SplitUnit::readPairs(ByteCursor list, Ranges& ranges) const {
    const Address newBase = addressSize_ == sizeof(Address) ? kLastAddress : UINT32_MAX;
    for (Address base = base_;;) {
        const Address begin = readAddress(list);
        const Address end = readAddress(list);
        if (begin == 0 && end == 0) {
            return;
        }
        if (begin == newBase) {
            base = end;
        } else {
            ranges.emplace_back(base + begin, base + end);
        }
    }
}

// A split unit has no relocations, so its lists hold no addresses themselves.
void SplitUnit::readRangeList(ByteCursor list, Ranges& ranges) const {
    for (Address base = base_;;) {
        const std::uint8_t kind = list.u8();
        if (kind == DW_RLE_end_of_list || kind > DW_RLE_offset_pair) {
            return;
        }
        const Address begin =
            kind == DW_RLE_offset_pair ? base + list.varying() : addressAt(list.varying());
        if (kind == DW_RLE_base_addressx) {
            base = begin;
        } else if (kind == DW_RLE_startx_endx) {
            ranges.emplace_back(begin, addressAt(list.varying()));
        } else {
            ranges.emplace_back(begin,
                                (kind == DW_RLE_offset_pair ? base : begin) + list.varying());
        }
    }
}

SplitUnit::Ranges SplitUnit::listedRanges(Dwarf_Die& entry) const {
    constexpr Dwarf_Half kFirstWithRangeLists = 5;
    constexpr std::size_t kListHeaderSize = 12;
    Ranges ranges;
    Dwarf_Attribute value;
    dwarf_attr(&entry, DW_AT_ranges, &value);
    try {
        ByteCursor list(version_ < kFirstWithRangeLists ? pairs_ : sections_.rangeLists, order_);
        if (Dwarf_Word index = 0;
            value.form == DW_FORM_rnglistx && dwarf_formudata(&value, &index) == 0) {
            list.skip(kListHeaderSize);
            ByteCursor offsets = list;
            offsets.skip(index * sizeof(std::uint32_t));
            list.skip(offsets.u32());
        } else if (value.form == DW_FORM_sec_offset) {
            list.skip(offsetIn(value, order_));
        } else {
            return ranges;
        }
        version_ < kFirstWithRangeLists ? readPairs(list, ranges) : readRangeList(list, ranges);
    } catch (const Truncated&) {
        return ranges;
    }
    return ranges;
}

} // namespace perfscope
