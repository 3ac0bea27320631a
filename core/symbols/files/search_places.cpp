#include "core/symbols/files/search_places.h"

#include "core/symbols/files/debuginfod.h"
#include "core/symbols/files/this_machine.h"

#include <absl/strings/strip.h>
#include <fmt/format.h>

namespace perfscope {
namespace {

using std::filesystem::path;

const path kDebugRoot = "/usr/lib/debug";

/// ".build-id/ab/cdef", for an id of at least one byte.
std::string buildIdPath(const BuildId& id) {
    return fmt::format(".build-id/{}/{}", id.substr(0, 2), id.substr(2));
}

path recordedPath(const Binary& binary) {
    return std::string(absl::StripSuffix(binary.path, " (deleted)"));
}

/// What debuginfod gave earlier serves at once, and so also for unwinding.
void addDownloaded(std::vector<Place>& places, const BuildId& id, std::string_view member) {
    if (id.empty()) {
        return;
    }
    path cache = environmentValue("DEBUGINFOD_CACHE_PATH");
    if (const path base = environmentValue("XDG_CACHE_HOME"); cache.empty()) {
        cache =
            (base.empty() ? path(environmentValue("HOME")) / ".cache" : base) / "debuginfod_client";
    }
    places.push_back({cache / id / member});
}

} // namespace

SearchPlaces::SearchPlaces(SymbolOptions options, path trace, std::string kernelRelease)
    : options_(std::move(options)),
      trace_(std::move(trace)),
      kernelRelease_(std::move(kernelRelease)) {
    if (!options_.symfs.empty()) {
        caches_.push_back(options_.symfs / ".debug");
    }
    if (!options_.buildIdDirectory.empty()) {
        caches_.push_back(options_.buildIdDirectory);
    } else if (const path home = environmentValue("HOME"); !home.empty()) {
        caches_.push_back(home / ".debug");
    }
}

std::vector<Place> SearchPlaces::located(const Binary& binary) const {
    const auto found = options_.located.find(binary.path);
    if (found == options_.located.end()) {
        return {};
    }
    return {{found->second, Trust::UsersWord}};
}

void SearchPlaces::addCached(std::vector<Place>& places, const std::string& recorded,
                             const BuildId& id, std::string_view member) const {
    if (id.empty()) {
        return;
    }
    for (const path& cache : caches_) {
        // Before perf 4.8 the entry was the file itself. A copied cache may have lost its links.
        places.push_back({cache / buildIdPath(id) / member});
        places.push_back({cache / buildIdPath(id)});
        places.push_back({cache / path(recorded).relative_path() / id / member});
    }
}

void SearchPlaces::addUnderRoots(std::vector<Place>& places, const path& file) const {
    if (!options_.symfs.empty()) {
        places.push_back({options_.symfs / file.relative_path()});
    }
    places.push_back({file});
}

void SearchPlaces::addKernelImages(std::vector<Place>& places) const {
    for (const std::string_view pattern :
         {"/boot/vmlinux-{}", "/usr/lib/debug/boot/vmlinux-{}", "/lib/modules/{}/build/vmlinux",
          "/usr/lib/debug/lib/modules/{}/vmlinux", "/usr/lib/debug/boot/vmlinux-{}.debug",
          "/boot/vmlinux", "/vmlinux"}) {
        addUnderRoots(places, fmt::format(fmt::runtime(pattern), kernelRelease_));
    }
    places.push_back({trace_.parent_path() / "vmlinux"});
}

void SearchPlaces::addRecordedPath(std::vector<Place>& places, const path& file) const {
    // With --symfs the trace comes from another root, so this root's file is just a namesake.
    places.push_back({file, options_.symfs.empty() ? Trust::UnlessDifferent : Trust::OnlyById});
    if (!options_.symfs.empty()) {
        places.push_back({options_.symfs / file.filename(), Trust::IfItFits});
    }
    places.push_back({trace_.parent_path() / file.filename()});
}

std::vector<Place> SearchPlaces::ofCode(const Binary& binary) const {
    std::vector<Place> places = located(binary);
    const path file = recordedPath(binary);
    if (binary.kind == BinaryKind::Kernel && !options_.vmlinux.empty()) {
        places.push_back({options_.vmlinux, Trust::UsersWord});
    }
    if (file.is_absolute() && !options_.symfs.empty()) {
        places.push_back({options_.symfs / file.relative_path(), Trust::UsersWord});
    }
    addCached(places, binary.path, binary.buildId,
              binary.kind == BinaryKind::Vdso ? "vdso" : "elf");
    if (file.is_absolute()) {
        addRecordedPath(places, file);
    }
    if (binary.kind == BinaryKind::Kernel) {
        addKernelImages(places);
    }
    addDownloaded(places, binary.buildId, "executable");
    return places;
}

std::vector<Place> SearchPlaces::ofDebugFile(const Binary& binary, const BuildId& id,
                                             const std::string& link) const {
    std::vector<Place> places;
    if (!id.empty()) {
        addUnderRoots(places, kDebugRoot / (buildIdPath(id) + ".debug"));
        addCached(places, binary.path, id, "debug");
    }
    const path file = recordedPath(binary);
    const path folder = file.parent_path();
    const path name = link.empty() ? file.filename().string() + ".debug" : link;
    for (const Place& code : ofCode(binary)) {
        places.push_back({code.path.parent_path() / name});
        places.push_back({code.path.parent_path() / ".debug" / name});
    }
    addUnderRoots(places, kDebugRoot / folder.relative_path() / name);
    addUnderRoots(places, kDebugRoot / file.relative_path());
    addDownloaded(places, id, "debuginfo");
    return places;
}

std::vector<Place> SearchPlaces::ofSharedDwarf(const path& debugFile, const BuildId& id,
                                               const path& link) const {
    std::vector<Place> places;
    std::error_code ignored;
    addUnderRoots(places, std::filesystem::canonical(debugFile, ignored).parent_path() / link);
    addUnderRoots(places, kDebugRoot / (buildIdPath(id) + ".debug"));
    places.push_back({debugFile.parent_path() / link.filename()});
    return places;
}

std::vector<Place> SearchPlaces::ofCachedKallsyms(const BuildId& id) const {
    std::vector<Place> places;
    addCached(places, "[kernel.kallsyms]", id, "kallsyms");
    return places;
}

std::vector<Place> SearchPlaces::ofJitLog(const Binary& binary, const path& file) const {
    std::vector<Place> places = located(binary);
    if (!options_.symfs.empty()) {
        places.push_back({options_.symfs / file.relative_path(), Trust::UsersWord});
        places.push_back({options_.symfs / file.filename(), Trust::UsersWord});
    }
    places.push_back({trace_.parent_path() / file.filename(), Trust::UnlessDifferent});
    places.push_back({file, Trust::UnlessDifferent});
    return places;
}

path SearchPlaces::ofSavedKernelFile(std::string_view name) const {
    return (trace_.filename() == "data" && regularFileStatus(trace_) ? trace_.parent_path()
                                                                     : trace_) /
           "kcore_dir" / name;
}

std::vector<Place> SearchPlaces::ofDebugFileUnder(const path& root, const BuildId& id) {
    if (id.empty()) {
        return {};
    }
    return {{root / kDebugRoot.relative_path() / (buildIdPath(id) + ".debug")}};
}

std::vector<Place> SearchPlaces::ofBundles() const {
    std::vector<Place> places{{options_.buildIdDirectory}};
    for (const char* suffix : {".tar.bz2", ".tar.gz", ".tar.xz", ".tar.zst", ".tar"}) {
        places.push_back({trace_.string() + suffix});
    }
    return places;
}

} // namespace perfscope
