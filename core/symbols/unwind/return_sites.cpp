#include "core/symbols/unwind/return_sites.h"

#include <array>
#include <ranges>

namespace perfscope {
namespace {

constexpr std::size_t kLongestX86Call = 7;
constexpr std::size_t kRiscInstructionSize = 4;

bool isCodeAddress(const ElfFile& code, Address address) {
    return std::ranges::any_of(code.layout().segments, [&](const Segment& segment) {
        return segment.executable && address - segment.address < segment.memorySize;
    });
}

/// Whether the bytes are just one `call` through a register or memory.
bool isX86IndirectCall(Bytes bytes) {
    constexpr std::byte kOpcode{0xff};
    constexpr unsigned kCall = 2;
    constexpr unsigned kRegisterMode = 3;
    constexpr unsigned kIndexFollows = 4;
    constexpr unsigned kNoBase = 5;
    constexpr std::size_t kLongDisplacement = 4;
    const auto operands = static_cast<std::uint8_t>(bytes[1]);
    const std::uint64_t mode = bitField(operands, 6, 2);
    const bool hasIndex = mode != kRegisterMode && bitField(operands, 0, 3) == kIndexFollows;
    if (bytes[0] != kOpcode || bitField(operands, 3, 3) != kCall ||
        (hasIndex && bytes.size() == 2)) {
        return false;
    }
    const std::uint64_t base = bitField(static_cast<std::uint8_t>(bytes[hasIndex ? 2 : 1]), 0, 3);
    const bool isLong = mode == 2 || (mode == 0 && base == kNoBase);
    return bytes.size() ==
           2 + std::size_t{hasIndex} + (isLong ? kLongDisplacement : std::size_t{mode == 1});
}

bool followsX86Call(const ElfFile& code, Address address, Bytes before) {
    constexpr std::byte kDirectCall{0xe8};
    if (before.last(1 + sizeof(std::int32_t)).front() == kDirectCall &&
        isCodeAddress(
            code,
            address + ByteCursor(before.last(sizeof(std::int32_t)), ByteOrder::little).i32())) {
        return true;
    }
    return std::ranges::any_of(
        std::views::iota(std::size_t{2}, kLongestX86Call + 1),
        [&](std::size_t size) { return isX86IndirectCall(before.last(size)); });
}

/// The C library's code that asks for rt_sigreturn, with its number in rax or eax; and on i386 for
/// sigreturn.
bool isX86SignalReturn(std::string_view bytes) {
    using namespace std::string_view_literals;
    return std::ranges::any_of(
        std::array{"\x48\xc7\xc0\x0f\0\0\0\x0f\x05"sv, "\xb8\x0f\0\0\0\x0f\x05"sv,
                   "\xb8\xad\0\0\0\xcd\x80"sv, "\x58\xb8\x77\0\0\0\xcd\x80"sv},
        [&](std::string_view start) { return bytes.starts_with(start); });
}

/// bl, blr, and the forms of blr that authenticate the target.
bool isArmCall(std::uint32_t word) {
    return (word & 0xfc00'0000) == 0x9400'0000 || (word & 0xfeff'f000) == 0xd63f'0000;
}

/// Any branch that sets the link register.
bool isPowerCall(std::uint32_t word) {
    constexpr std::array<std::uint64_t, 3> kBranches{16, 18, 19};
    return bitField(word, 0, 1) == 1 && std::ranges::contains(kBranches, bitField(word, 26, 6));
}

ReturnSite returnSiteInCode(const ElfFile& code, Address address) {
    constexpr std::size_t kLongestSignalReturn = 9;
    constexpr std::string_view kArmSignalReturn = "\x68\x11\x80\xd2";
    const auto when = [](bool isCall) {
        return isCall ? ReturnSite::AfterCall : ReturnSite::Impossible;
    };
    if (!isCodeAddress(code, address - 1)) {
        return ReturnSite::Impossible;
    }
    const Bytes before = code.bytesAt(address - kLongestX86Call, kLongestX86Call);
    const std::string_view after = asText(code.bytesAt(address, kLongestSignalReturn));
    if (before.size() < kLongestX86Call) {
        return ReturnSite::AfterCall;
    }
    const bool isAligned = address % kRiscInstructionSize == 0;
    ByteCursor last(before.last(kRiscInstructionSize),
                    code.header().e_machine == EM_AARCH64 ? ByteOrder::little : code.byteOrder());
    switch (code.header().e_machine) {
    case EM_X86_64:
    case EM_386:
        return isX86SignalReturn(after) ? ReturnSite::SignalReturn
                                        : when(followsX86Call(code, address, before));
    case EM_AARCH64:
        return after.starts_with(kArmSignalReturn) ? ReturnSite::SignalReturn
                                                   : when(isAligned && isArmCall(last.u32()));
    case EM_PPC64:
    case EM_PPC:
        return when(isAligned && isPowerCall(last.u32()));
    default:
        return ReturnSite::AfterCall;
    }
}

} // namespace

ReturnSite returnSiteIn(const BinaryImage& image, const Mapping& mapping, Address address) {
    const RecordedBinary& binary = image.binary();
    if (binary.isProbeTrampoline()) {
        return ReturnSite::Trampoline;
    }
    if (!mapping.executable) {
        // A JIT compiler makes its pages writable for a while, though callers still return to them.
        const bool wasCode = binary.kind == BinaryKind::Anonymous &&
                             std::ranges::any_of(binary.code, [&](const Mapping& code) {
                                 return code.start < address && address <= code.end;
                             });
        return wasCode ? ReturnSite::AfterCall : ReturnSite::Impossible;
    }
    // The vDSO has signal trampolines of many shapes.
    if (binary.kind != BinaryKind::File || !image.isElf()) {
        return ReturnSite::AfterCall;
    }
    const BinaryFiles& files = image.files();
    const std::optional<Address> last = files.layout.addressOf(mapping.offsetOf(address - 1));
    // Go keeps its frame pointers, and makes up return addresses to start and preempt goroutines.
    return !files.code || !last || files.code->section(".note.go.buildid") != nullptr
               ? ReturnSite::AfterCall
               : returnSiteInCode(*files.code, *last + 1);
}

} // namespace perfscope
