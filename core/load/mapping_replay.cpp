#include "core/load/mapping_replay.h"

#include "core/perfdata/features.h"

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

constexpr std::string_view kKernelImageName = "[kernel.kallsyms]";
/// perf gave up listing the mappings of a running process.
constexpr std::uint16_t kListCutFlag = 1U << 12;
constexpr std::uint16_t kDataMappingFlag = 1U << 13;
constexpr std::uint32_t kSharedMappingFlag = 1;
constexpr std::uint16_t kBuildIdFlag = 1U << 14;
constexpr std::array<std::string_view, 6> kAnonymousPrefixes{
    "//anon", "/anon_hugepage", "/dev/zero", "/SYSV", "/memfd:", "["};

BinaryKind kindOfUserMapping(std::string_view path) {
    if (path == "[vdso]") {
        return BinaryKind::Vdso;
    }
    const bool isAnonymous = std::ranges::any_of(
        kAnonymousPrefixes, [&](std::string_view prefix) { return path.starts_with(prefix); });
    return isAnonymous || path.empty() ? BinaryKind::Anonymous : BinaryKind::File;
}

Address endOfRange(Address start, std::uint64_t size) {
    return start + std::min(size, kLastAddress - start);
}

} // namespace

struct MappingReplay::Mapped {
    std::int32_t pid = 0;
    std::int32_t tid = 0;
    Mapping mapping;
    std::string path;
    BuildId buildId;
    std::uint64_t inode = 0;

    /// The name of a symbol follows, and old versions of perf put that inside the bracket.
    bool isKernelImage() const { return path.starts_with("[kernel.kallsyms"); }
};

MappingReplay::MappingReplay(DecodeContext& context)
    : context_(context), spaces_(context.trace.spaces) {
    for (const RecordedBuildId& recorded : context.recording.host.buildIds) {
        const auto [entry, isNew] = buildIds_.try_emplace(recorded.path, recorded.id);
        if (entry->second != recorded.id) {
            entry->second.clear();
        }
        const bool isModule = recorded.path.contains(".ko");
        if (recorded.mode == CpuMode::Kernel &&
            (recorded.path == kKernelImageName || (recorded.path.starts_with('/') && !isModule))) {
            kernelBuildId_ = recorded.id;
        }
    }
    mapKernelImage();
}

MappingReplay::Mapped MappingReplay::parse(const SideBandRecord& record) const {
    constexpr std::size_t kLongestId = 20;
    ByteCursor body = context_.recording.cursor(record);
    Mapped mapped{.pid = body.i32(), .tid = body.i32()};
    mapped.mapping.start = body.u64();
    mapped.mapping.end = endOfRange(mapped.mapping.start, body.u64());
    mapped.mapping.offset = body.u64();
    mapped.mapping.executable = (record.misc & kDataMappingFlag) == 0;
    if (record.type == RecordType::Mmap2) {
        ByteCursor identity = body;
        identity.skip(2 * sizeof(std::uint32_t)); // device
        mapped.inode = (record.misc & kBuildIdFlag) != 0 ? 0 : identity.u64();
        const std::size_t idSize = std::min<std::size_t>(body.u8(), kLongestId);
        body.skip(3);
        const Bytes id = body.take(kLongestId);
        mapped.buildId = (record.misc & kBuildIdFlag) != 0 ? buildIdOf(id.first(idSize)) : "";
        body.skip(sizeof(std::uint32_t)); // prot
        mapped.mapping.shared = (body.u32() & kSharedMappingFlag) != 0;
    }
    mapped.path = textBeforeNul(body.rest());
    if (const auto found = buildIds_.find(mapped.path);
        mapped.buildId.empty() && found != buildIds_.end()) {
        mapped.buildId = found->second;
    }
    return mapped;
}

void MappingReplay::add(SpaceId space, Nanoseconds time, const Mapping& mapping) {
    spaces_.map(space, time, mapping.start, mapping.end, spaces_.addMapping(mapping));
}

// The image goes in first, because old versions of perf stretch it over the modules.
void MappingReplay::mapKernelImage() {
    Binary kernel{.kind = BinaryKind::Kernel,
                  .path = std::string(kKernelImageName),
                  .buildId = kernelBuildId_};
    Mapping image{.end = kLastAddress};
    for (const SideBandRecord& record : context_.recording.sideBand) {
        if ((record.type != RecordType::Mmap && record.type != RecordType::Mmap2) ||
            cpuModeOf(record.misc) != CpuMode::Kernel ||
            !asText(record.body).contains("[kernel.kallsyms")) {
            continue;
        }
        try {
            const Mapped mapped = parse(record);
            if (mapped.isKernelImage()) {
                kernel.buildId = mapped.buildId.empty() ? kernel.buildId : mapped.buildId;
                kernel.referenceSymbol =
                    mapped.path.substr(std::min(mapped.path.size(), kKernelImageName.size()));
                kernel.referenceAddress = mapped.mapping.offset;
                // Hidden kernel addresses leave the range empty.
                image = mapped.mapping.start < mapped.mapping.end ? mapped.mapping : image;
                break;
            }
        } catch (const Truncated&) {
            continue; // The replay reports it.
        }
    }
    kernel_ = spaces_.addBinary(kernel);
    add(kKernelSpace, 0, {kernel_, image.start, image.end, image.start});
}

void MappingReplay::mapKernelPart(const Mapped& mapped, Nanoseconds time) {
    Mapping mapping = mapped.mapping;
    if (mapped.path.starts_with('/') || mapped.path.starts_with('[')) {
        mapping.binary = spaces_.addBinary({BinaryKind::KernelModule, mapped.path, mapped.buildId});
        mapping.offset = 0;
    } else {
        // An alias of part of the image, such as an entry trampoline; the offset is its address.
        mapping.binary = kernel_;
    }
    add(kKernelSpace, time, mapping);
}

void MappingReplay::map(const SideBandRecord& record) {
    Mapped mapped = parse(record);
    const CpuMode mode = cpuModeOf(record.misc);
    if (mode == CpuMode::Kernel && !mapped.isKernelImage()) {
        mapKernelPart(mapped, record.time);
    }
    if (mode != CpuMode::User && mode != CpuMode::Unknown) {
        return;
    }
    Binary binary{kindOfUserMapping(mapped.path), std::move(mapped.path),
                  std::move(mapped.buildId)};
    if (binary.kind == BinaryKind::Anonymous) {
        binary.pid = mapped.pid;
        mapped.mapping.offset = mapped.mapping.start;
    }
    binary.inode = mapped.inode;
    mapped.mapping.binary = spaces_.addBinary(binary);
    if (std::vector<std::int32_t>& mappers = spaces_.binaries[mapped.mapping.binary].mappers;
        binary.kind == BinaryKind::File && (mappers.empty() || mappers.back() != mapped.pid)) {
        mappers.push_back(mapped.pid);
    }
    spaces_.mayLackMappings |= (record.misc & kListCutFlag) != 0;
    const ProcessId process = context_.tasks.find(record.time, mapped.pid, mapped.tid).process;
    add(spaces_.spaceOf(process, record.time), record.time, mapped.mapping);
}

void MappingReplay::mapKernelSymbol(const SideBandRecord& record) {
    constexpr std::uint16_t kUnregisterFlag = 1;
    ByteCursor body = context_.recording.cursor(record);
    const Address start = body.u64();
    const Address end = endOfRange(start, body.u32());
    body.skip(sizeof(std::uint16_t)); // type
    if ((body.u16() & kUnregisterFlag) != 0) {
        spaces_.map(kKernelSpace, record.time, start, end, kNoMapping);
        return;
    }
    const Binary symbol{BinaryKind::KernelSymbol, std::string(textBeforeNul(body.rest()))};
    add(kKernelSpace, record.time, {spaces_.addBinary(symbol), start, end});
}

// perf 6.17 and later could give every module the build id of the first.
void MappingReplay::finish() {
    std::map<BuildId, std::vector<Binary*>> modulesById;
    for (Binary& binary : spaces_.binaries) {
        if (binary.kind == BinaryKind::KernelModule) {
            modulesById[binary.buildId].push_back(&binary);
        }
    }
    for (const auto& [id, modules] : modulesById) {
        for (Binary* binary : modules) {
            binary->buildId = modules.size() > 1 ? "" : id;
        }
    }
}

} // namespace perfscope
