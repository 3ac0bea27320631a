// The entries of a unit of split DWARF. libdw joins them to their skeleton only from a .dwo file
// at an absolute path, so this hands it the sections, and reads the lists of ranges itself.
#pragma once

#include "core/symbols/elf/borrowed_elf.h"
#include "core/symbols/elf/dwarf_handle.h"
#include "core/symbols/lines/split_files.h"

namespace perfscope {

class SplitUnit {
public:
    using Ranges = std::vector<std::pair<Address, Address>>;

    /// Null when no file has the unit. `skeleton` lies in `debug`.
    static std::unique_ptr<SplitUnit> find(const SplitFiles& files, ElfFile& debug,
                                           Dwarf_Die skeleton);

    SplitUnit(const SplitSections& sections, ElfFile& debug, Dwarf_Die skeleton);

    Dwarf_Die& root() { return root_; }
    /// Of an entry that has DW_AT_ranges. A damaged list gives those before the damage.
    Ranges listedRanges(Dwarf_Die& entry) const;

private:
    bool findRoot(std::uint64_t unitId);
    Address addressAt(std::uint64_t index) const;
    Address readAddress(ByteCursor& cursor) const;
    void readPairs(ByteCursor list, Ranges& ranges) const;
    void readRangeList(ByteCursor list, Ranges& ranges) const;

    SplitSections sections_;
    ByteOrder order_;
    /// These two are the skeleton's, from where the unit's part begins.
    Bytes addresses_;
    Bytes pairs_;
    BorrowedElf elf_;
    DwarfHandle dwarf_;
    Dwarf_Die root_{};
    Address base_ = 0;
    Dwarf_Half version_ = 0;
    std::uint8_t addressSize_ = 0;
};

} // namespace perfscope
