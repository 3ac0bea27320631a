// Reads the machine code of a named function, with the source of each instruction.
#pragma once

#include "core/perfdata/byte_cursor.h"
#include "core/symbols/binary_image.h"
#include "core/symbols/lines/code_places.h"

namespace perfscope {

/// The binaries that a naming was made from.
struct NamedBinaries {
    BinaryImages images;
};

struct MachineCode {
    /// Empty when no file holds the code.
    std::vector<std::byte> bytes;
    /// Of the first byte, as objdump shows it.
    Address address = 0;
    unsigned elfMachine = 0;
    ByteOrder byteOrder = ByteOrder::native;
};

/// As much of [offset, offset + size) as the binary holds.
MachineCode readMachineCode(const BinaryImage& image, FileOffset offset, std::uint64_t size);

} // namespace perfscope
