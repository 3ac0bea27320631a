// The places in which a recorded binary, its debug file or a JIT's log may lie, in search order.
#pragma once

#include "core/store/mappings.h"
#include "core/symbols/symbol_options.h"

#include <filesystem>
#include <vector>

namespace perfscope {

/// What a file must show before it is used.
enum class Trust {
    /// The recorded build id.
    OnlyById,
    /// It lies at the recorded path: nothing may say that it differs.
    UnlessDifferent,
    /// It has the binary's file name: its code must also have the size that was mapped.
    IfItFits,
    /// It lies under the root of a live process: the recorded id, or else the recorded inode.
    ByIdOrInode,
    /// The user supplied it: only another build id or architecture rules it out.
    UsersWord,
};

struct Place {
    std::filesystem::path path;
    Trust trust = Trust::OnlyById;
};

class SearchPlaces {
public:
    SearchPlaces(SymbolOptions options, std::filesystem::path trace, std::string kernelRelease);

    const SymbolOptions& options() const { return options_; }
    /// The file that the user pointed out for this binary in the window, if any.
    std::vector<Place> located(const Binary& binary) const;

    std::vector<Place> ofCode(const Binary& binary) const;
    /// `link` is the name in the code's .gnu_debuglink section, or empty.
    std::vector<Place> ofDebugFile(const Binary& binary, const BuildId& id,
                                   const std::string& link) const;
    /// The file that dwz moved shared DWARF to; `link` may be relative to `debugFile`.
    std::vector<Place> ofSharedDwarf(const std::filesystem::path& debugFile, const BuildId& id,
                                     const std::filesystem::path& link) const;
    std::vector<Place> ofCachedKallsyms(const BuildId& id) const;
    /// A jitdump or a perf map, which the runtime wrote at `file`.
    std::vector<Place> ofJitLog(const Binary& binary, const std::filesystem::path& file) const;
    std::vector<Place> ofBundles() const;
    /// A file that `perf record --kcore` put with the trace, if it did.
    std::filesystem::path ofSavedKernelFile(std::string_view name) const;
    /// The debug files below the root of a process.
    static std::vector<Place> ofDebugFileUnder(const std::filesystem::path& root,
                                               const BuildId& id);

private:
    void addCached(std::vector<Place>& places, const std::string& recorded, const BuildId& id,
                   std::string_view member) const;
    void addUnderRoots(std::vector<Place>& places, const std::filesystem::path& file) const;
    void addKernelImages(std::vector<Place>& places) const;
    void addRecordedPath(std::vector<Place>& places, const std::filesystem::path& file) const;

    SymbolOptions options_;
    std::filesystem::path trace_;
    std::string kernelRelease_;
    std::vector<std::filesystem::path> caches_;
};

} // namespace perfscope
