// One recorded binary as this machine can see it. Each part is read when first wanted, and once.
#pragma once

#include "core/store/trace.h"
#include "core/symbols/binary_symbols.h"
#include "core/symbols/files/file_finder.h"
#include "core/symbols/jit/jit_symbols.h"
#include "core/symbols/kernel/kernel_symbols.h"
#include "core/symbols/lazy.h"
#include "core/symbols/unwind/frame_entries.h"

#include <unordered_map>

namespace perfscope {

/// What all binaries of a trace are looked up with.
struct SymbolSources {
    SymbolSources(const Trace& trace, const SymbolOptions& options);

    FileFinder finder;
    KernelSymbols kernel;
};

/// Safe from any thread.
class BinaryImage {
public:
    BinaryImage(RecordedBinary binary, std::shared_ptr<const SymbolSources> sources);

    const RecordedBinary& binary() const { return binary_; }
    const FileFinder& finder() const { return sources_->finder; }
    bool isJitdump() const { return isJitdumpPath(binary_.path); }
    /// Whether an ELF file stands behind it, found or not.
    bool isElf() const;

    const BinaryFiles& files() const;
    const BinarySymbols& symbols() const;
    const JitLog& jitLog() const;
    /// The dwz file that its DWARF refers to, or null.
    const std::shared_ptr<ElfFile>& sharedDwarf() const;
    /// The same binary, searched for afresh with one more file to choose from.
    std::shared_ptr<const BinaryImage> withDownload(const std::filesystem::path& path) const;
    std::optional<DataSymbol> dataSymbolAt(FileOffset offset) const;
    /// By the unwind table. It starts at an offset too.
    std::optional<FunctionBounds> functionBoundsAt(FileOffset offset) const;
    /// False where that is unknown.
    bool omitsFramePointerAt(FileOffset offset) const;
    /// Tells the files apart that stacks can be made from; empty for none.
    std::string codeIdentity() const;
    /// The kernel's memory, as `perf record --kcore` saved it; null without that.
    const std::shared_ptr<ElfFile>& kernelMemory() const { return sources_->kernel.memory(); }

private:
    BinarySymbols readSymbols() const;
    const FrameEntries& frameEntries() const;

    RecordedBinary binary_;
    std::shared_ptr<const SymbolSources> sources_;
    Lazy<BinaryFiles> files_;
    Lazy<BinarySymbols> symbols_;
    Lazy<JitLog> jitLog_;
    Lazy<FrameEntries> frameEntries_;
    Lazy<std::shared_ptr<ElfFile>> sharedDwarf_;
    mutable std::mutex variablesMutex_;
    mutable std::unordered_map<SymbolId, NamedRange> variables_;
};

using BinaryImages = IdVector<BinaryId, std::shared_ptr<const BinaryImage>>;

/// Opens no file.
BinaryImages makeBinaryImages(const Trace& trace,
                              const std::shared_ptr<const SymbolSources>& sources);

} // namespace perfscope
