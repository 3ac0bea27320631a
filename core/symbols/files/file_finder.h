// Finds the files of a recorded binary, and accepts only those that are that binary.
#pragma once

#include "core/store/names.h"
#include "core/symbols/elf/elf_file.h"
#include "core/symbols/files/archives.h"
#include "core/symbols/files/search_places.h"

#include <mutex>

namespace perfscope {

struct Trace;

/// A binary with what else the trace knows of it.
struct RecordedBinary : Binary {
    /// Its executable mappings.
    std::vector<Mapping> code;
    /// Files that a debuginfod server gave for it.
    std::vector<std::filesystem::path> downloaded;
    /// These three are about the process of anonymous code. Another may have had the same inner
    /// pid, in another namespace.
    std::optional<std::int32_t> innerPid;
    bool sharesInnerPid = false;
    bool hasExited = false;
};

struct BinaryFiles {
    /// The file that was mapped, and the best one for symbols and DWARF, which may be the same.
    /// Either may be null.
    std::shared_ptr<ElfFile> code;
    std::shared_ptr<ElfFile> debug;
    Layout layout;
    SymbolStatus status = SymbolStatus::Missing;
    /// Why there is no file.
    std::string problem;
};

/// Safe from any thread. It keeps no reference to the trace.
class FileFinder {
public:
    FileFinder(const Trace& trace, SymbolOptions options);

    const SearchPlaces& places() const { return places_; }
    const HostFacts& host() const { return host_; }

    /// When the recording ended at the latest, since the epoch; absent when the trace gives no
    /// hint.
    std::optional<Nanoseconds> recordedAt() const { return recordedAt_; }
    /// Where `file` lies for those of these processes that still live and see another file there
    /// than we do.
    std::vector<std::filesystem::path> rootsWith(std::span<const std::int32_t> pids,
                                                 const std::filesystem::path& file) const;

    BinaryFiles find(const RecordedBinary& binary) const;
    /// The dwz file that `debug` refers to, or null.
    std::shared_ptr<ElfFile> findSharedDwarf(const RecordedBinary& binary,
                                             const ElfFile& debug) const;
    /// The members of the trace's `perf archive` bundle for this id. The first call unpacks it.
    std::vector<std::shared_ptr<FileBytes>> bundled(const BuildId& id) const;
    /// From now on, a search that has to unpack the bundle throws Cancelled on this signal.
    void stopOn(std::stop_token stop);

private:
    class Search;

    SearchPlaces places_;
    HostFacts host_;

    std::optional<Nanoseconds> recordedAt_;
    std::set<std::int32_t> livePids_;
    std::set<BuildId> buildIds_;
    mutable std::mutex bundleMutex_;
    mutable std::optional<BundledFiles> bundle_;
    std::stop_token stop_;
};

/// The build id of the dwz file that `debug` refers to; empty when it stands alone.
BuildId sharedDwarfId(const ElfFile& debug);

} // namespace perfscope
