// Reads lines and inlined calls from DWARF compilation units. Each thread has a reader of its own.
#pragma once

#include "core/symbols/elf/dwarf_handle.h"
#include "core/symbols/lines/code_places.h"
#include "core/symbols/lines/split_files.h"

namespace perfscope {

struct WantedAddress {
    Address address = 0;
    /// Where the answer goes. It indexes the pools of the reader that fills it.
    CodePlace* place = nullptr;
};

struct WantedUnit {
    Dwarf_Off offset = 0;
    /// Ascending.
    std::vector<WantedAddress> addresses;
};

class UnitReader {
public:
    /// `shared` is the dwz file that `debug` refers to, or null.
    UnitReader(ElfFile& debug, ElfFile* shared, const SplitFiles& splitFiles);

    bool isOpen() const { return dwarf_ != nullptr; }
    /// Divides ascending addresses among the units that hold them.
    std::vector<WantedUnit> divide(std::span<const WantedAddress> addresses) const;
    void read(const WantedUnit& unit);

    /// The units that it has read whose .dwo file was not found.
    std::size_t missingSplitCount() const { return missingSplitCount_; }
    const NumberedTexts& files() const { return files_; }
    const NumberedTexts& functions() const { return functions_; }

private:
    class Walk;

    std::uint32_t functionOf(Dwarf_Die& inlinedCall);

    ElfFile& debug_;
    const SplitFiles& splitFiles_;
    std::size_t missingSplitCount_ = 0;
    DwarfHandle shared_{nullptr, &dwarf_end};
    DwarfHandle dwarf_;
    NumberedTexts files_;
    NumberedTexts functions_;
    /// By the place of the function's description in memory, which is distinct across files.
    absl::flat_hash_map<const void*, std::uint32_t> functionByOrigin_;
};

} // namespace perfscope
