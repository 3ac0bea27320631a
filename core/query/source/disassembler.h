// Turns machine code into text, with Capstone.
#pragma once

#include "core/symbols/function_code.h"

namespace perfscope {

struct DecodedInstruction {
    /// From the first byte of the code.
    std::uint64_t position = 0;
    std::uint64_t size = 0;
    std::string text;
    /// Where a direct jump or call goes.
    std::optional<Address> target;
};

/// Covers every byte; those that Capstone does not know are shown as such. Empty for an
/// architecture other than x86, AArch64 and POWER.
std::vector<DecodedInstruction> disassemble(const MachineCode& code);

} // namespace perfscope
