// The registers of the architectures whose stacks can be unwound.
#pragma once

#include "core/base/ids.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace perfscope {

/// A register's place in the unwinder's table: its DWARF number, but for the two below.
using RegisterSlot = std::uint8_t;
inline constexpr RegisterSlot kPowerLinkSlot = 32;
inline constexpr RegisterSlot kSpareCounterSlot = 33;
inline constexpr std::size_t kRegisterSlotCount = 34;

/// DWARF's number for POWER's link register.
inline constexpr int kPowerLinkColumn = 65;

struct UnwindArchitecture {
    unsigned elfMachine = 0;
    /// The general registers have the slots below this.
    RegisterSlot generalCount = 0;
    RegisterSlot programCounter = 0;
    RegisterSlot stackPointer = 0;
    /// Points at the caller's frame pointer, which the return address follows. POWER has none.
    std::optional<RegisterSlot> framePointer;
    /// Where a call leaves the return address, unless it pushes it.
    std::optional<RegisterSlot> link;
    /// The bits of a return address that are not a signature.
    Address addressMask = ~Address{0};
    /// By perf's register number.
    std::span<const std::optional<RegisterSlot>> slotOfPerfRegister;

    std::optional<RegisterSlot> slotOf(std::uint64_t dwarfNumber) const;
};

/// By the name that uname gives; null for any other.
const UnwindArchitecture* unwindArchitecture(std::string_view name);

} // namespace perfscope
