#include "core/symbols/files/evidence.h"

#include <zlib.h>

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

constexpr std::array<std::uint64_t, 3> kPageSizes{4 << 10, 16 << 10, 64 << 10};

/// The machines whose programs run where uname's architecture begins with `prefix`.
struct MachineFamily {
    std::string_view prefix;
    unsigned native;
    unsigned compatible;
};

constexpr auto kMachineFamilies = std::to_array<MachineFamily>({
    {"x86", EM_X86_64, EM_386},
    {"i386", EM_386, EM_386},
    {"i586", EM_386, EM_386},
    {"i686", EM_386, EM_386},
    {"aarch64", EM_AARCH64, EM_ARM},
    {"arm64", EM_AARCH64, EM_ARM},
    {"arm", EM_ARM, EM_ARM},
    {"ppc", EM_PPC64, EM_PPC},
    {"s390", EM_S390, EM_S390},
    {"riscv", EM_RISCV, EM_RISCV},
    {"mips", EM_MIPS, EM_MIPS},
    {"loongarch", EM_LOONGARCH, EM_LOONGARCH},
});

} // namespace

bool fitsArchitecture(const ElfFile& file, const HostFacts& host) {
    const auto* family = std::ranges::find_if(kMachineFamilies, [&](const MachineFamily& entry) {
        return host.architecture.starts_with(entry.prefix);
    });
    const unsigned machine = file.header().e_machine;
    return family == kMachineFamilies.end() || machine == family->native ||
           machine == family->compatible;
}

std::optional<FileOffset> mappedOffsetOf(const Segment& segment, std::span<const Mapping> code) {
    for (const std::uint64_t page : kPageSizes) {
        const std::uint64_t lead = segment.address % page;
        const std::uint64_t size = (lead + segment.memorySize + page - 1) / page * page;
        for (const Mapping& mapping : code) {
            if (mapping.end - mapping.start == size) {
                return mapping.offset + lead;
            }
        }
    }
    return std::nullopt;
}

bool fitsMappings(const Layout& layout, std::span<const Mapping> code) {
    if (code.empty() || layout.segments.empty()) {
        return true;
    }
    // The loader first maps the whole span with the rights of the first segment.
    Segment whole = layout.segments.front();
    whole.memorySize =
        layout.segments.back().address + layout.segments.back().memorySize - whole.address;
    const auto isMapped = [&](const Segment& segment) {
        return segment.executable && mappedOffsetOf(segment, code) == segment.offset;
    };
    return isMapped(whole) || std::ranges::any_of(layout.segments, isMapped);
}

bool fitsDebugLink(const ElfFile& debug, const ElfFile& code) {
    const Bytes link = code.contents(code.section(".gnu_debuglink"));
    const Bytes bytes = debug.file().bytes();
    return link.size() > sizeof(std::uint32_t) &&
           ByteCursor(link.last(sizeof(std::uint32_t)), code.byteOrder()).u32() ==
               crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

} // namespace perfscope
