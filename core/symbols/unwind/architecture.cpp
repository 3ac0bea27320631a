#include "core/symbols/unwind/architecture.h"

#include <elf.h>

#include <array>

namespace perfscope {
namespace {

using OptionalSlot = std::optional<RegisterSlot>;

constexpr RegisterSlot kGeneralRiscRegisters = 32;

/// ax, bx, cx, dx, si, di, bp, sp, ip; the flags and six segment registers; r8 to r15.
constexpr auto kX86Slots = std::to_array<OptionalSlot>(
    {0, 3, 2, 1, 4, 5, 6, 7, 16, {}, {}, {}, {}, {}, {}, {}, 8, 9, 10, 11, 12, 13, 14, 15});

/// The general registers, then the program counter.
template <std::size_t Count>
constexpr std::array<OptionalSlot, Count> riscSlots() {
    std::array<OptionalSlot, Count> slots{};
    for (RegisterSlot slot = 0; slot < kGeneralRiscRegisters; ++slot) {
        slots[slot] = OptionalSlot(slot);
    }
    slots[kGeneralRiscRegisters] = OptionalSlot(kSpareCounterSlot);
    return slots;
}

constexpr auto kArmSlots = riscSlots<kGeneralRiscRegisters + 1>();

constexpr auto kPowerSlots = [] {
    constexpr std::size_t kPerfLinkRegister = 36;
    auto slots = riscSlots<kPerfLinkRegister + 1>();
    slots[kPerfLinkRegister] = OptionalSlot(kPowerLinkSlot);
    return slots;
}();

constexpr UnwindArchitecture kX86Architecture{.elfMachine = EM_X86_64,
                                              .generalCount = 16,
                                              .programCounter = 16,
                                              .stackPointer = 7,
                                              .framePointer = 6,
                                              .slotOfPerfRegister = kX86Slots};

constexpr UnwindArchitecture kArmArchitecture{.elfMachine = EM_AARCH64,
                                              .generalCount = kGeneralRiscRegisters,
                                              .programCounter = kSpareCounterSlot,
                                              .stackPointer = 31,
                                              .framePointer = 29,
                                              .link = 30,
                                              .addressMask = (Address{1} << 48) - 1,
                                              .slotOfPerfRegister = kArmSlots};

constexpr UnwindArchitecture kPowerArchitecture{.elfMachine = EM_PPC64,
                                                .generalCount = kGeneralRiscRegisters,
                                                .programCounter = kSpareCounterSlot,
                                                .stackPointer = 1,
                                                .link = kPowerLinkSlot,
                                                .slotOfPerfRegister = kPowerSlots};

} // namespace

std::optional<RegisterSlot> UnwindArchitecture::slotOf(std::uint64_t dwarfNumber) const {
    // GCC has long given the link register another number in .debug_frame.
    constexpr std::uint64_t kPowerLinkInDebugFrame = 108;
    if (dwarfNumber < generalCount || (elfMachine == EM_X86_64 && dwarfNumber == programCounter)) {
        return static_cast<RegisterSlot>(dwarfNumber);
    }
    const bool isLink = dwarfNumber == kPowerLinkColumn || dwarfNumber == kPowerLinkInDebugFrame;
    return elfMachine == EM_PPC64 && isLink ? link : std::nullopt;
}

const UnwindArchitecture* unwindArchitecture(std::string_view name) {
    if (name == "x86_64") {
        return &kX86Architecture;
    }
    if (name == "aarch64" || name == "arm64") {
        return &kArmArchitecture;
    }
    return name.starts_with("ppc64") ? &kPowerArchitecture : nullptr;
}

} // namespace perfscope
