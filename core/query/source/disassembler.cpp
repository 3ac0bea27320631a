#include "core/query/source/disassembler.h"

#include "core/symbols/text_lines.h"

#include <absl/strings/escaping.h>
#include <capstone/capstone.h>
#include <fmt/format.h>

#include <array>

namespace perfscope {
namespace {

struct InstructionSet {
    unsigned elfMachine;
    cs_arch architecture;
    cs_mode mode;
    /// How the mnemonics of jumps and calls begin.
    std::array<std::string_view, 4> branches;
};

constexpr auto kInstructionSets = std::to_array<InstructionSet>({
    {EM_X86_64, CS_ARCH_X86, CS_MODE_64, {"j", "call", "loop", "bnd "}},
    {EM_386, CS_ARCH_X86, CS_MODE_32, {"j", "call", "loop"}},
    {EM_AARCH64, CS_ARCH_ARM64, CS_MODE_ARM, {"b.", "cb", "tbz", "tbnz"}},
    {EM_PPC64, CS_ARCH_PPC, CS_MODE_64, {"b"}},
    {EM_PPC, CS_ARCH_PPC, CS_MODE_32, {"b"}},
});

std::optional<Address> branchTarget(const InstructionSet& set, const cs_insn& instruction) {
    const std::string_view mnemonic = instruction.mnemonic;
    const bool isBranch = mnemonic == "b" || mnemonic == "bl" ||
                          std::ranges::any_of(set.branches, [&](std::string_view start) {
                              return !start.empty() && mnemonic.starts_with(start);
                          });
    const std::string_view operands = instruction.op_str;
    const std::string_view last = operands.substr(operands.find_last_of(" #") + 1);
    return isBranch && last.starts_with("0x") ? parseHexWord(last) : std::nullopt;
}

/// The length of a VEX or EVEX instruction, or 1 for any other. Capstone lacks many of them, and
/// going on in the middle of one would show instructions that are not there.
std::size_t vectorInstructionSize(Bytes bytes) {
    constexpr std::uint8_t kShortVex = 0xc5;
    constexpr std::uint8_t kLongVex = 0xc4;
    constexpr std::uint8_t kEvex = 0x62;
    constexpr unsigned kMapWithImmediates = 3;
    constexpr std::string_view kFirstMapImmediates = "\x70\x71\x72\x73\xc2\xc4\xc5\xc6";
    constexpr unsigned kRegisterMode = 3;
    constexpr unsigned kIndexFollows = 4;
    constexpr unsigned kNoBase = 5;
    constexpr std::size_t kLongDisplacement = 4;
    try {
        ByteCursor cursor(bytes, ByteOrder::little);
        const std::uint8_t escape = cursor.u8();
        if (escape != kShortVex && escape != kLongVex && escape != kEvex) {
            return 1;
        }
        const std::uint8_t payload = cursor.u8();
        const std::uint64_t map = escape == kShortVex ? 1 : bitField(payload, 0, 3);
        cursor.skip((escape != kShortVex ? 1 : 0) + (escape == kEvex ? 1 : 0));
        const auto opcode = static_cast<char>(cursor.u8());
        const std::uint8_t operands = cursor.u8();
        const std::uint64_t mode = bitField(operands, 6, 2);
        std::uint64_t base = bitField(operands, 0, 3);
        if (mode != kRegisterMode && base == kIndexFollows) {
            base = bitField(cursor.u8(), 0, 3);
        }
        const bool isLong = mode == 2 || (mode == 0 && base == kNoBase);
        cursor.skip(isLong ? kLongDisplacement : std::size_t{mode == 1});
        const bool hasImmediate =
            map == kMapWithImmediates || (map == 1 && kFirstMapImmediates.contains(opcode));
        cursor.skip(hasImmediate ? 1 : 0);
        return bytes.size() - cursor.remaining();
    } catch (const Truncated&) {
        return 1;
    }
}

DecodedInstruction undecoded(const InstructionSet& set, Bytes rest, std::uint64_t position) {
    constexpr std::size_t kRiscSize = 4;
    const std::size_t size = set.architecture == CS_ARCH_X86 ? vectorInstructionSize(rest)
                                                             : std::min(kRiscSize, rest.size());
    return {position, size, "(not decoded) " + absl::BytesToHexString({asText(rest).data(), size})};
}

} // namespace

std::vector<DecodedInstruction> disassemble(const MachineCode& code) {
    std::vector<DecodedInstruction> instructions;
    const auto* set =
        std::ranges::find(kInstructionSets, code.elfMachine, &InstructionSet::elfMachine);
    // Capstone fills its global tables without a lock.
    static std::mutex capstoneMutex;
    const std::scoped_lock lock(capstoneMutex);
    const unsigned order =
        code.byteOrder == ByteOrder::big ? CS_MODE_BIG_ENDIAN : CS_MODE_LITTLE_ENDIAN;
    csh handle = 0;
    if (set == kInstructionSets.end() ||
        cs_open(set->architecture, static_cast<cs_mode>(set->mode | order), &handle) != CS_ERR_OK) {
        return instructions;
    }
    if (set->architecture == CS_ARCH_X86) {
        cs_option(handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
    }
    cs_insn* decoded = cs_malloc(handle);
    for (std::uint64_t position = 0; position < code.bytes.size();
         position += instructions.back().size) {
        const Bytes rest = Bytes(code.bytes).subspan(position);
        const auto* next = reinterpret_cast<const std::uint8_t*>(rest.data());
        std::size_t remaining = rest.size();
        std::uint64_t address = code.address + position;
        if (cs_disasm_iter(handle, &next, &remaining, &address, decoded)) {
            const std::string text = fmt::format("{:<7} {}", decoded->mnemonic, decoded->op_str);
            instructions.push_back({position, decoded->size, std::string(withoutBlanks(text)),
                                    branchTarget(*set, *decoded)});
        } else {
            instructions.push_back(undecoded(*set, rest, position));
        }
    }
    cs_free(decoded, 1);
    cs_close(&handle);
    return instructions;
}

} // namespace perfscope
