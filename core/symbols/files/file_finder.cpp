#include "core/symbols/files/file_finder.h"

#include "core/perfdata/features.h"
#include "core/store/trace.h"
#include "core/symbols/files/evidence.h"
#include "core/symbols/files/this_machine.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

/// When the recording ended, at the latest. Copying a trace changes its date but not its clock.
std::optional<Nanoseconds> recordingEnd(const Trace& trace) {
    std::optional<Nanoseconds> end;
    struct stat status{};
    if (trace.file.modified && stat(trace.file.path.c_str(), &status) == 0) {
        end = modificationTime(status);
    }
    if (const auto& clock = trace.host.clock; clock && trace.lastRecordTime > clock->traceTime) {
        end = std::min(end.value_or(kNoTime),
                       clock->sinceEpoch + trace.lastRecordTime - clock->traceTime);
    }
    return end;
}

std::shared_ptr<ElfFile> elfOrPackedElf(const std::shared_ptr<FileBytes>& file, BinaryKind kind) {
    auto elf = ElfFile::from(file);
    const bool mayBePacked = !elf && file && kind == BinaryKind::KernelModule;
    return mayBePacked ? ElfFile::from(decompress(file->bytes(), file->name())) : elf;
}

int symbolRichness(const ElfFile* file) {
    return file == nullptr ? -1 : (file->hasDwarf() ? 2 : 0) + (file->hasSymbolTable() ? 1 : 0);
}

/// A separate debug file keeps the addresses of the segments but not their offsets.
Layout layoutFromMappings(const ElfFile& debug, std::span<const Mapping> code) {
    Layout layout;
    for (Segment segment : debug.layout().segments) {
        if (const auto offset = mappedOffsetOf(segment, code); offset && segment.executable) {
            segment.offset = *offset;
            segment.fileSize = segment.memorySize;
            layout.segments.push_back(segment);
        }
    }
    return layout;
}

} // namespace

class FileFinder::Search {
public:
    Search(const FileFinder& finder, const RecordedBinary& binary)
        : finder_(finder), binary_(binary) {}

    BinaryFiles run() {
        // Without an id, our own file at that path would pass for a container's.
        const bool isUsersChoice =
            !finder_.places_.options().symfs.empty() || !finder_.places_.located(binary_).empty();
        if (binary_.buildId.empty() && !isUsersChoice) {
            tryProcessRoots();
        }
        tryPlaces(finder_.places_.ofCode(binary_));
        if (!found_.code) {
            tryProcessRoots();
        }
        if (binary_.kind == BinaryKind::Vdso && !found_.code) {
            tryOwnVdso();
        }
        for (const std::filesystem::path& path : binary_.downloaded) {
            tryPlaces({{path}});
        }
        if (!found_.code && !binary_.buildId.empty()) {
            for (const auto& member : finder_.bundled(binary_.buildId)) {
                consider(elfOrPackedElf(member, binary_.kind), Trust::OnlyById);
            }
        }
        const ElfFile* code = found_.code.get();
        const Bytes link =
            code != nullptr ? code->contents(code->section(".gnu_debuglink")) : Bytes();
        tryPlaces(
            finder_.places_.ofDebugFile(binary_, knownId(), std::string(textBeforeNul(link))));
        if (found_.code && !found_.debug->hasSymbolTable()) {
            for (const std::filesystem::path& root :
                 finder_.rootsWith(binary_.mappers, binary_.path)) {
                tryPlaces(SearchPlaces::ofDebugFileUnder(root, knownId()));
            }
        }
        conclude();
        return std::move(found_);
    }

private:
    const BuildId& knownId() const {
        return found_.code ? found_.code->buildId() : binary_.buildId;
    }

    void tryPlaces(const std::vector<Place>& places) {
        for (const Place& place : places) {
            const bool isComplete = found_.code && found_.debug->hasDwarf();
            const bool isUseless =
                place.trust == Trust::OnlyById && !found_.code && knownId().empty();
            const auto status =
                isComplete || isUseless ? std::nullopt : regularFileStatus(place.path);
            // The build-id cache holds hard links, so several places can be one file.
            if (status && seen_.emplace(status->st_dev, status->st_ino).second) {
                const auto elf = elfOrPackedElf(FileBytes::open(place.path), binary_.kind);
                if (!elf &&
                    (place.trust == Trust::UnlessDifferent || place.trust == Trust::UsersWord) &&
                    binary_.kind != BinaryKind::Kernel) {
                    reject(SymbolStatus::Missing,
                           place.path.string() + " cannot be read as an ELF file.");
                }
                consider(elf, place.trust, *status);
            }
        }
    }

    void tryProcessRoots() {
        for (const std::filesystem::path& root : finder_.rootsWith(binary_.mappers, binary_.path)) {
            tryPlaces(
                {{root / std::filesystem::path(binary_.path).relative_path(), Trust::ByIdOrInode}});
        }
    }

    void tryOwnVdso() {
        // Without an id, only the address tells a 64-bit process's vDSO from a 32-bit one's.
        const bool isSameKind = std::ranges::all_of(binary_.code, [](const Mapping& mapping) {
            return mapping.start > std::numeric_limits<std::uint32_t>::max();
        });
        const bool isSame = isSameKind && namesRunningKernel(finder_.host_);
        consider(ElfFile::from(ownVdso()),
                 isSame && binary_.buildId.empty() ? Trust::UsersWord : Trust::OnlyById);
    }

    void consider(const std::shared_ptr<ElfFile>& file, Trust trust,
                  const struct stat& status = {}) {
        if (!file || !accepts(*file, trust, status)) {
            return;
        }
        if (!found_.code && file->hasCode()) {
            found_.code = file;
        }
        if (symbolRichness(file.get()) > symbolRichness(found_.debug.get())) {
            found_.debug = file;
        }
    }

    bool accepts(const ElfFile& file, Trust trust, const struct stat& status) {
        if (found_.code) {
            return knownId().empty() ? fitsDebugLink(file, *found_.code)
                                     : isSameBuild(knownId(), file.buildId());
        }
        if (!binary_.buildId.empty() && isSameBuild(binary_.buildId, file.buildId())) {
            found_.status = SymbolStatus::Verified;
            return true;
        }
        if (found_.debug && !found_.debug->buildId().empty()) {
            return isSameBuild(found_.debug->buildId(), file.buildId());
        }
        if (trust == Trust::OnlyById ||
            (trust == Trust::ByIdOrInode && status.st_ino != binary_.inode)) {
            return false;
        }
        if (const std::string reason = objection(file, trust, status); !reason.empty()) {
            reject(SymbolStatus::Mismatched, fmt::format("{} {}.", file.file().name(), reason));
            return false;
        }
        found_.status =
            trust == Trust::ByIdOrInode ? SymbolStatus::Verified : SymbolStatus::Unverified;
        return true;
    }

    /// Why a file that does not have the recorded id must not be used; empty when it may be.
    std::string objection(const ElfFile& file, Trust trust, const struct stat& status) const {
        if (!binary_.buildId.empty() && !(file.buildId().empty() && trust == Trust::UsersWord)) {
            return fmt::format("is another build: its id is {}, and the recorded one is {}",
                               file.buildId().empty() ? "absent" : file.buildId(), binary_.buildId);
        }
        if (!fitsArchitecture(file, finder_.host_)) {
            return "is for another architecture than " + finder_.host_.architecture;
        }
        if (trust == Trust::UsersWord) {
            return {};
        }
        const bool fits =
            binary_.kind == BinaryKind::File && fitsMappings(file.layout(), binary_.code);
        if (trust == Trust::IfItFits) {
            return fits ? "" : "does not fit what was mapped";
        }
        if (modificationTime(status) > finder_.recordedAt_.value_or(kNoTime) ||
            binary_.path.ends_with("(deleted)")) {
            return "was modified after the recording, which has no build id for it";
        }
        if (fits) {
            return {};
        }
        if (!mayBeThisHost(finder_.host_)) {
            return "does not fit what was mapped on " + finder_.host_.hostName;
        }
        return binary_.inode == 0 || binary_.inode == status.st_ino
                   ? ""
                   : "is not the file that was mapped, which may have lain in a container";
    }

    void reject(SymbolStatus status, std::string problem) {
        if (!found_.debug && found_.problem.empty()) {
            found_.status = status;
            found_.problem = std::move(problem);
        }
    }

    void conclude() {
        if (!found_.debug) {
            reject(SymbolStatus::Missing,
                   binary_.buildId.empty()
                       ? "The file was not found."
                       : fmt::format("No file with the build id {} was found.", binary_.buildId));
            return;
        }
        found_.problem.clear();
        if (binary_.kind == BinaryKind::KernelModule) {
            found_.layout = Layout::shifted(0);
        } else {
            found_.layout = found_.code ? found_.code->layout()
                                        : layoutFromMappings(*found_.debug, binary_.code);
        }
    }

    const FileFinder& finder_;
    const RecordedBinary& binary_;
    BinaryFiles found_;
    std::set<std::pair<dev_t, ino_t>> seen_;
};

FileFinder::FileFinder(const Trace& trace, SymbolOptions options)
    : places_(std::move(options), trace.file.path, trace.host.kernelRelease),
      host_(trace.host),
      recordedAt_(recordingEnd(trace)),
      livePids_(livePids()) {
    for (const Binary& binary : trace.spaces.binaries) {
        if (!binary.buildId.empty()) {
            buildIds_.insert(binary.buildId);
        }
    }
}

std::vector<std::filesystem::path> FileFinder::rootsWith(std::span<const std::int32_t> pids,
                                                         const std::filesystem::path& file) const {
    std::vector<std::filesystem::path> roots;
    if (!mayBeThisHost(host_)) {
        return roots;
    }
    std::set<std::pair<dev_t, ino_t>> seen;
    if (const auto ours = regularFileStatus(file)) {
        seen.emplace(ours->st_dev, ours->st_ino);
    }
    for (const std::int32_t pid : pids) {
        const std::filesystem::path root = fmt::format("/proc/{}/root", pid);
        if (const auto theirs = livePids_.contains(pid)
                                    ? regularFileStatus(root / file.relative_path())
                                    : std::nullopt;
            theirs && seen.emplace(theirs->st_dev, theirs->st_ino).second) {
            roots.push_back(root);
        }
    }
    return roots;
}

BinaryFiles FileFinder::find(const RecordedBinary& binary) const {
    return Search(*this, binary).run();
}

BuildId sharedDwarfId(const ElfFile& debug) {
    const Bytes link = debug.contents(debug.section(".gnu_debugaltlink"));
    return buildIdOf(link.subspan(std::min(textBeforeNul(link).size() + 1, link.size())));
}

std::shared_ptr<ElfFile> FileFinder::findSharedDwarf(const RecordedBinary& binary,
                                                     const ElfFile& debug) const {
    const BuildId id = sharedDwarfId(debug);
    if (id.empty()) {
        return nullptr;
    }
    std::vector<Place> places = places_.ofSharedDwarf(
        debug.file().name(), id, textBeforeNul(debug.contents(debug.section(".gnu_debugaltlink"))));
    for (const std::filesystem::path& path : binary.downloaded) {
        places.push_back({path});
    }
    for (const Place& place : places) {
        if (auto file = ElfFile::from(FileBytes::open(place.path)); file && file->buildId() == id) {
            return file;
        }
    }
    return nullptr;
}

void FileFinder::stopOn(std::stop_token stop) {
    const std::scoped_lock lock(bundleMutex_);
    stop_ = std::move(stop);
}

std::vector<std::shared_ptr<FileBytes>> FileFinder::bundled(const BuildId& id) const {
    const std::scoped_lock lock(bundleMutex_);
    if (!bundle_) {
        BundledFiles files;
        for (const Place& place : places_.ofBundles()) {
            if (const auto bundle = FileBytes::open(place.path)) {
                files.merge(readPerfArchive(*bundle, buildIds_, stop_));
            }
        }
        bundle_ = std::move(files);
    }
    std::vector<std::shared_ptr<FileBytes>> members;
    for (auto [member, end] = bundle_->equal_range(id); member != end; ++member) {
        members.push_back(member->second);
    }
    return members;
}

} // namespace perfscope
