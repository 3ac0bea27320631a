#include "core/symbols/binary_image.h"

#include "core/store/trace.h"

#include <algorithm>

namespace perfscope {
namespace {

Binary recordedKernel(const Trace& trace) {
    const auto found = std::ranges::find(trace.spaces.binaries, BinaryKind::Kernel, &Binary::kind);
    return found == trace.spaces.binaries.end() ? Binary{} : *found;
}

/// For anonymous code. A pid that the trace has reused says nothing.
void noteInnerPids(const TaskTable& tasks, std::span<RecordedBinary> binaries) {
    absl::flat_hash_map<std::int32_t, std::vector<const Process*>> byPid;
    for (const Process& process : tasks.processes) {
        byPid[process.pid].push_back(&process);
    }
    std::map<std::int32_t, std::vector<RecordedBinary*>> byInnerPid;
    for (RecordedBinary& binary : binaries) {
        if (binary.kind == BinaryKind::Anonymous && !binary.code.empty() &&
            byPid[binary.pid].size() == 1) {
            const Process& process = *byPid[binary.pid].front();
            binary.hasExited = !process.threads.empty() &&
                               std::ranges::all_of(process.threads, [&](ThreadId thread) {
                                   return tasks.threads[thread].exited.has_value();
                               });
            if (binary.innerPid = process.innerPid; binary.innerPid) {
                byInnerPid[*binary.innerPid].push_back(&binary);
            }
        }
    }
    for (const auto& [pid, sharers] : byInnerPid) {
        for (RecordedBinary* binary : sharers) {
            binary->sharesInnerPid = std::ranges::any_of(
                sharers, [&](const RecordedBinary* other) { return other->pid != binary->pid; });
        }
    }
}

} // namespace

SymbolSources::SymbolSources(const Trace& trace, const SymbolOptions& options)
    : finder(trace, options), kernel(finder, recordedKernel(trace)) {}

BinaryImage::BinaryImage(RecordedBinary binary, std::shared_ptr<const SymbolSources> sources)
    : binary_(std::move(binary)), sources_(std::move(sources)) {}

bool BinaryImage::isElf() const {
    return binary_.kind != BinaryKind::Anonymous && binary_.kind != BinaryKind::Foreign &&
           binary_.kind != BinaryKind::KernelSymbol && !isJitdump();
}

const BinaryFiles& BinaryImage::files() const {
    return files_.get([&] {
        BinaryFiles found = isElf() ? finder().find(binary_) : BinaryFiles{};
        if (binary_.kind == BinaryKind::Kernel && found.debug) {
            found.layout = vmlinuxLayout(binary_, *found.debug);
        }
        return found;
    });
}

const BinarySymbols& BinaryImage::symbols() const {
    return symbols_.get([&] { return readSymbols(); });
}

const FrameEntries& BinaryImage::frameEntries() const {
    return frameEntries_.get([&] {
        const bool isOfUser = binary_.kind == BinaryKind::File || binary_.kind == BinaryKind::Vdso;
        const ElfFile* code = isOfUser ? files().code.get() : nullptr;
        const ElfSection* table =
            code != nullptr && !code->file().hasChanged() ? code->section(".eh_frame") : nullptr;
        return table == nullptr ? FrameEntries()
                                : FrameEntries({code->contents(table), table->header.sh_addr,
                                                code->header().e_machine, code->byteOrder(),
                                                code->header().e_ident[EI_CLASS] == ELFCLASS64});
    });
}

std::optional<FunctionBounds> BinaryImage::functionBoundsAt(FileOffset offset) const {
    const FrameEntries& entries = frameEntries();
    const std::optional<Address> address =
        entries.all().empty() ? std::nullopt : files().layout.addressOf(offset);
    std::optional<FunctionBounds> bounds = address ? entries.find(*address) : std::nullopt;
    if (bounds) {
        bounds->start += offset - *address;
    }
    return bounds;
}

bool BinaryImage::omitsFramePointerAt(FileOffset offset) const {
    const FrameEntries& entries = frameEntries();
    return !entries.all().empty() &&
           entries.omitsFramePointerAt(files().layout.addressOf(offset).value_or(0));
}

std::string BinaryImage::codeIdentity() const {
    if (isJitdump()) {
        return jitLog().file ? jitLog().file->name() : "";
    }
    const BinaryFiles& found = files();
    const std::string code =
        !found.code
            ? ""
            : (found.code->buildId().empty() ? found.code->file().name() : found.code->buildId());
    return code + (found.debug && found.debug->section(".debug_frame") != nullptr
                       ? " with .debug_frame"
                       : "");
}

const JitLog& BinaryImage::jitLog() const {
    return jitLog_.get([&] { return findJitLog(binary_, finder()); });
}

const std::shared_ptr<ElfFile>& BinaryImage::sharedDwarf() const {
    return sharedDwarf_.get([&] {
        return files().debug ? finder().findSharedDwarf(binary_, *files().debug) : nullptr;
    });
}

std::shared_ptr<const BinaryImage> BinaryImage::withDownload(
    const std::filesystem::path& path) const {
    RecordedBinary binary = binary_;
    binary.downloaded.push_back(path);
    return std::make_shared<BinaryImage>(std::move(binary), sources_);
}

BinarySymbols BinaryImage::readSymbols() const {
    const auto findFiles = [&]() -> const BinaryFiles& { return files(); };
    if (binary_.isProbeTrampoline()) {
        return {.status = SymbolStatus::NotNeeded, .explanation = "The kernel's code for uprobes."};
    }
    switch (binary_.kind) {
    case BinaryKind::File:
    case BinaryKind::Vdso:
        return isJitdump() ? jitLogSymbols(jitLog()) : readElfSymbols(files());
    case BinaryKind::Kernel:
        return sources_->kernel.ofKernel(findFiles);
    case BinaryKind::KernelModule:
        return sources_->kernel.ofModule(binary_, findFiles);
    case BinaryKind::KernelSymbol:
        return {.status = SymbolStatus::Verified, .explanation = "Named by the trace itself."};
    case BinaryKind::Anonymous:
        if (binary_.code.empty()) {
            return {.status = SymbolStatus::NotNeeded, .explanation = "It holds no code."};
        }
        return perfMapSymbols(binary_, finder());
    case BinaryKind::Foreign:
        break;
    }
    return {.explanation =
                "Code of a guest or the hypervisor, which this machine's files do not "
                "describe."};
}

std::optional<DataSymbol> BinaryImage::dataSymbolAt(FileOffset offset) const {
    const BinarySymbols* table = isElf() ? &symbols() : nullptr;
    const std::optional<SymbolId> symbol = table != nullptr ? table->find(offset) : std::nullopt;
    if (!symbol) {
        return std::nullopt;
    }
    const std::scoped_lock lock(variablesMutex_);
    const auto [entry, isNew] = variables_.try_emplace(*symbol);
    if (isNew) {
        entry->second = table->describe(*symbol, offset);
    }
    return DataSymbol{entry->second.name, entry->second.start, entry->second.size};
}

BinaryImages makeBinaryImages(const Trace& trace,
                              const std::shared_ptr<const SymbolSources>& sources) {
    IdVector<BinaryId, RecordedBinary> binaries;
    for (const Binary& binary : trace.spaces.binaries) {
        binaries.add({binary});
    }
    for (const Mapping& mapping : trace.spaces.mappings) {
        if (mapping.executable) {
            binaries[mapping.binary].code.push_back(mapping);
        }
    }
    noteInnerPids(trace.tasks, binaries);
    BinaryImages images;
    for (RecordedBinary& binary : binaries) {
        images.add(std::make_shared<BinaryImage>(std::move(binary), sources));
    }
    return images;
}

} // namespace perfscope
