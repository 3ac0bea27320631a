#include "core/symbols/unwind/frame_rules.h"

#include "core/base/text.h"
#include "core/symbols/elf/borrowed_elf.h"

#include <dwarf.h>

#include <algorithm>
#include <cstdlib>

namespace perfscope {
namespace {

using ValueKind = ValueRule::Kind;

constexpr std::int32_t kStackWord = sizeof(Address);

ValueRule savedAt(std::int32_t offset) {
    return {.kind = ValueKind::SavedAtCfaPlus, .operand = offset};
}

ValueRule registerPlus(std::optional<RegisterSlot> slot, std::int32_t offset = 0) {
    return slot ? ValueRule{ValueKind::RegisterPlus, *slot, offset} : ValueRule{};
}

/// Turns what libdw knows of one address into a FrameRule.
class RuleCompiler {
public:
    RuleCompiler(Dwarf_Frame* frame, const UnwindArchitecture& architecture)
        : frame_(frame), architecture_(architecture) {}

    FrameRule compile() {
        bool isSignal = false;
        const int returnColumn = dwarf_frame_info(frame_, nullptr, nullptr, &isSignal);
        Dwarf_Op* operations = nullptr;
        std::size_t count = 0;
        if (returnColumn < 0 || dwarf_frame_cfa(frame_, &operations, &count) != 0 || count == 0) {
            return {};
        }
        rule_.kind = isSignal ? FrameRule::Kind::Signal : FrameRule::Kind::Call;
        rule_.cfa = count == 1 && operations->atom == DW_OP_bregx
                        ? registerPlus(architecture_.slotOf(operations->number),
                                       static_cast<std::int32_t>(operations->number2))
                        : expression(ValueKind::Expression, {operations, count});
        const std::optional<ValueRule> returnAddress = column(returnColumn);
        if (returnAddress && returnAddress->kind == ValueKind::Unknown) {
            return {.kind = FrameRule::Kind::Root};
        }
        rule_.returnAddress = returnAddress.value_or(registerPlus(architecture_.link));
        for (RegisterSlot slot = 0; slot < architecture_.generalCount; ++slot) {
            // A call overwrites the link register and defines the stack pointer.
            if (isSignal || (slot != architecture_.stackPointer && slot != architecture_.link)) {
                addRegister(slot, slot);
            }
        }
        if (isSignal && architecture_.link == kPowerLinkSlot) {
            addRegister(kPowerLinkSlot, kPowerLinkColumn);
        }
        return std::move(rule_);
    }

private:
    /// libdw's defaults call some preserved registers undefined, so those keep their values too.
    void addRegister(RegisterSlot slot, int number) {
        const ValueRule where = column(number).value_or(ValueRule{});
        if (where.kind == ValueKind::SavedAtCfaPlus) {
            rule_.pushed.emplace_back(slot, where.operand);
        } else if (where.kind != ValueKind::Unknown) {
            rule_.computed.emplace_back(slot, where);
        }
    }

    /// Absent when the register keeps its value.
    std::optional<ValueRule> column(int number) {
        std::array<Dwarf_Op, 3> scratch{};
        Dwarf_Op* first = nullptr;
        std::size_t count = 0;
        if (dwarf_frame_register(frame_, number, scratch.data(), &first, &count) != 0 ||
            first == nullptr) {
            return std::nullopt;
        }
        const std::span<const Dwarf_Op> operations(first, count);
        if (operations.empty()) {
            return ValueRule{};
        }
        if (operations.back().atom == DW_OP_stack_value) {
            return expression(ValueKind::Expression, operations.first(count - 1));
        }
        if (count == 1 && first->atom == DW_OP_regx) {
            const std::optional<RegisterSlot> slot = architecture_.slotOf(first->number);
            return slot ? std::optional(registerPlus(slot)) : std::nullopt;
        }
        if (count == 2 && first->atom == DW_OP_call_frame_cfa &&
            operations[1].atom == DW_OP_plus_uconst) {
            return savedAt(static_cast<std::int32_t>(operations[1].number));
        }
        return expression(ValueKind::SavedAtExpression, operations);
    }

    ValueRule expression(ValueKind kind, std::span<const Dwarf_Op> operations) {
        DwarfExpression& copy = rule_.expressions.emplace_back();
        for (const Dwarf_Op& operation : operations) {
            copy.push_back({operation.atom, operation.number, operation.number2});
        }
        return {.kind = kind, .operand = static_cast<std::int32_t>(rule_.expressions.size() - 1)};
    }

    Dwarf_Frame* frame_;
    const UnwindArchitecture& architecture_;
    FrameRule rule_;
};

std::optional<FrameRule> ruleInTable(Dwarf_CFI* table, Address address,
                                     const UnwindArchitecture& architecture) {
    Dwarf_Frame* frame = nullptr;
    if (table == nullptr || dwarf_cfi_addrframe(table, address, &frame) != 0) {
        return std::nullopt;
    }
    const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> owner(frame, &std::free);
    return RuleCompiler(frame, architecture).compile();
}

/// For code that has not touched the stack since it was called, such as a PLT stub.
FrameRule ruleAtEntry(const UnwindArchitecture& architecture) {
    return {.kind = FrameRule::Kind::Assumed,
            .cfa = registerPlus(architecture.stackPointer, architecture.link ? 0 : kStackWord),
            .returnAddress =
                architecture.link ? registerPlus(architecture.link) : savedAt(-kStackWord)};
}

FrameRule framePointerRule(const UnwindArchitecture& architecture) {
    if (!architecture.framePointer) {
        return {};
    }
    return {.kind = FrameRule::Kind::Assumed,
            .cfa = registerPlus(architecture.framePointer, 2 * kStackWord),
            .returnAddress = savedAt(-kStackWord),
            .pushed = {{*architecture.framePointer, -2 * kStackWord}}};
}

/// AArch64's signal trampoline has no table. It is known by its code: mov x8, #139; svc #0.
bool isArmSignalReturn(const ElfFile& code, Address address) {
    constexpr std::string_view kInstructions("\x68\x11\x80\xd2\x01\x00\x00\xd4", 8);
    constexpr Address kInstructionSize = 4;
    const auto startsAt = [&](Address start) {
        return asText(code.bytesAt(start, kInstructions.size())) == kInstructions;
    };
    // A return address is looked up one byte early.
    return address % kInstructionSize != 0
               ? startsAt(address + 1)
               : startsAt(address) || startsAt(address - kInstructionSize);
}

FrameRule armSignalRule(const UnwindArchitecture& architecture) {
    // In struct rt_sigframe: x0 to x30, sp, pc.
    constexpr std::int32_t kRegistersOffset = 312;
    FrameRule rule{.kind = FrameRule::Kind::Signal,
                   .cfa = registerPlus(architecture.stackPointer, kRegistersOffset),
                   .returnAddress = savedAt(architecture.generalCount * kStackWord)};
    for (RegisterSlot slot = 0; slot < architecture.generalCount; ++slot) {
        rule.pushed.emplace_back(slot, slot * kStackWord);
    }
    return rule;
}

/// The table is about the one function, whatever address it claims for it.
std::optional<FrameRule> ruleInJitLog(const JitLog& log, FileOffset offset,
                                      const UnwindArchitecture& architecture) {
    const JitFunction* function = log.file ? log.dump.functionAt(offset) : nullptr;
    if (function == nullptr) {
        return std::nullopt;
    }
    const FrameEntries entries(
        {function->frameTable, BorrowedElf::kAddress, architecture.elfMachine, log.dump.byteOrder});
    if (entries.all().empty()) {
        return std::nullopt;
    }
    const BorrowedElf elf(architecture.elfMachine, log.dump.byteOrder,
                          std::array{BorrowedElf::Section{".eh_frame", function->frameTable}});
    const std::unique_ptr<Dwarf_CFI, decltype(&dwarf_cfi_end)> table(dwarf_getcfi_elf(elf.handle()),
                                                                     &dwarf_cfi_end);
    return ruleInTable(table.get(), entries.all().front().start + offset - function->codeOffset,
                       architecture);
}

/// A process starts in code that may have no table, and that nothing called.
bool isEntryCode(const BinaryImage& image, Address address) {
    constexpr std::uint64_t kLongestEntryCode = 128;
    const Address entry = image.files().code->header().e_entry;
    if (entry == 0 || address - entry >= kLongestEntryCode) {
        return false;
    }
    if (baseName(image.binary().path).starts_with("ld-")) {
        return true;
    }
    const auto& table = image.symbols().table;
    const std::optional<SymbolId> symbol = table ? table->find(address) : std::nullopt;
    return symbol && table->describe(*symbol).name == "_start";
}

} // namespace

FrameRules::FrameRules(const BinaryImage& image, const UnwindArchitecture& architecture)
    : image_(image), architecture_(architecture) {}

const FrameRule& FrameRules::at(FileOffset offset) {
    const std::scoped_lock lock(mutex_);
    const FrameRule*& rule = byOffset_[offset];
    if (rule == nullptr) {
        rule = &*distinct_.insert(read(offset)).first;
    }
    return *rule;
}

FrameRule FrameRules::read(FileOffset offset) {
    if (auto rule = image_.isJitdump() ? ruleInJitLog(image_.jitLog(), offset, architecture_)
                                       : std::nullopt) {
        return std::move(*rule);
    }
    if (!image_.isElf()) {
        // JIT compilers that want to be profiled keep a frame pointer.
        return framePointerRule(architecture_);
    }
    const BinaryFiles& files = image_.files();
    const std::optional<Address> address = files.layout.addressOf(offset);
    if (!address || files.debug->header().e_machine != architecture_.elfMachine) {
        return {};
    }
    if (architecture_.elfMachine == EM_AARCH64 && files.code &&
        isArmSignalReturn(*files.code, *address)) {
        return armSignalRule(architecture_);
    }
    if (std::optional<FrameRule> rule = fromTables(files, *address)) {
        return std::move(*rule);
    }
    return files.code ? withoutTable(*files.code, *address) : FrameRule{};
}

std::optional<FrameRule> FrameRules::fromTables(const BinaryFiles& files, Address address) {
    if (files.code) {
        if (!exceptionTable_) {
            const auto lock = files.code->lock();
            exceptionTable_.emplace(dwarf_getcfi_elf(files.code->handle()), &dwarf_cfi_end);
        }
        if (auto rule = ruleInTable(exceptionTable_->get(), address, architecture_)) {
            return rule;
        }
    }
    // Opening DWARF decompresses all of it, so first see whether it has a table.
    for (ElfFile* file : {files.debug.get(), files.code.get()}) {
        if (!debugTable_ && file != nullptr &&
            (file->section(".debug_frame") != nullptr ||
             file->section(".zdebug_frame") != nullptr)) {
            debugTable_.emplace(openDwarf(*file));
        }
    }
    return debugTable_ ? ruleInTable(dwarf_getcfi(debugTable_->get()), address, architecture_)
                       : std::nullopt;
}

FrameRule FrameRules::withoutTable(const ElfFile& code, Address address) const {
    const auto section = std::ranges::find_if(code.sections(), [&](const ElfSection& candidate) {
        return (candidate.header.sh_flags & SHF_EXECINSTR) != 0 && candidate.holds(address);
    });
    if (section != code.sections().end() && section->name.contains("plt")) {
        return ruleAtEntry(architecture_);
    }
    if (isEntryCode(image_, address)) {
        return {.kind = FrameRule::Kind::Root};
    }
    // POWER's linker puts its call stubs among the functions.
    return architecture_.framePointer ? framePointerRule(architecture_)
                                      : ruleAtEntry(architecture_);
}

} // namespace perfscope
