#include "core/symbols/symbolizer.h"

#include "core/base/descriptor.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/symbols/downloads.h"
#include "core/symbols/files/debuginfod.h"
#include "core/symbols/frame_naming.h"
#include "core/symbols/function_code.h"
#include "core/symbols/jit/jit_mappings.h"
#include "core/symbols/lines/frame_lines.h"
#include "core/symbols/unwind/unwinder.h"

#include <fmt/format.h>
#include <unistd.h>

#include <iterator>

namespace perfscope {
namespace {

void requireReadable(std::string_view option, const std::filesystem::path& path) {
    if (!path.empty() && access(path.c_str(), R_OK) != 0) {
        const std::string cause = systemErrorText();
        throw Error(fmt::format("{} {} cannot be read: {}.", option, path.string(), cause));
    }
}

/// One notice for all the binaries without names. It lists those with the most frames.
std::optional<Notice> missingNamesNotice(const Trace& trace, std::span<const FramesOfBinary> groups,
                                         const Names& names) {
    constexpr std::size_t kMostListed = 4;
    std::size_t count = 0;
    std::string list;
    for (const FramesOfBinary& group : groups) {
        const BinaryReport& report = names.binaries[group.binary];
        const bool differs = report.status == SymbolStatus::Mismatched;
        if ((differs || report.status == SymbolStatus::Missing) && ++count <= kMostListed) {
            list += fmt::format("{}{} ({})", count == 1 ? "" : ", ",
                                baseName(trace.spaces.binaries[group.binary].path),
                                differs ? "differs from the recorded build" : "no symbols found");
        }
    }
    if (count == 0) {
        return std::nullopt;
    }
    return Notice{Severity::Warning, fmt::format("No function names for {}: {}{}. Info says why.",
                                                 formatCount(count, "binary", "binaries"), list,
                                                 count > kMostListed ? " and others" : "")};
}

} // namespace

struct Symbolizer::State {
    const Trace& trace;
    SymbolOptions options;
    std::mutex mutex;
    std::shared_ptr<SymbolSources> sources;
    BinaryImages images;
    std::shared_ptr<UnwindTables> unwindTables;
    bool hasDownloaded = false;
    std::optional<Notice> downloadNotice;

    /// Not done on construction: the trace's binaries are complete only once it is sealed.
    void prepareImages() {
        if (!sources) {
            sources = std::make_shared<SymbolSources>(trace, options);
            images = makeBinaryImages(trace, sources);
        }
    }

    void download(NameDepth depth, std::span<const FramesOfBinary> groups, Progress& progress) {
        const bool isDue = depth == NameDepth::Lines || !options.defersDownloads;
        if (isDue && !hasDownloaded && wantsDebuginfod()) {
            downloadNotice = downloadMissingFiles(groups, images, progress);
            hasDownloaded = true;
        }
    }
};

Symbolizer::Symbolizer(const Trace& trace, SymbolOptions options)
    : state_(new State{.trace = trace, .options = std::move(options)}) {
    requireReadable("--symfs", state_->options.symfs);
    requireReadable("--kallsyms", state_->options.kallsyms);
    requireReadable("--vmlinux", state_->options.vmlinux);
}

Symbolizer::~Symbolizer() = default;

void Symbolizer::addJitCode(Trace& trace, TaskHistory& tasks, const Recording& recording) {
    mapJitCode(trace, tasks, recording,
               SearchPlaces(state_->options, trace.file.path, trace.host.kernelRelease));
}

StackUnwinder Symbolizer::makeUnwinder() {
    const std::scoped_lock lock(state_->mutex);
    state_->prepareImages();
    if (!state_->unwindTables) {
        state_->unwindTables = std::make_shared<UnwindTables>(state_->trace, state_->images);
    }
    return state_->unwindTables->makeUnwinder();
}

std::shared_ptr<const Names> Symbolizer::resolve(NameDepth depth, Progress& progress) {
    const Trace& trace = state_->trace;
    const std::vector<FramesOfBinary> groups = framesByBinary(trace);
    const auto names = std::make_shared<Names>();
    names->depth = depth;
    if (depth == NameDepth::None) {
        nameFunctions(trace, groups, nullptr, *names, progress);
        return names;
    }
    const std::scoped_lock lock(state_->mutex);
    state_->unwindTables.reset();
    state_->prepareImages();
    state_->sources->finder.stopOn(progress.stopToken());
    std::vector<FramesOfBinary> withFiles;
    std::ranges::copy_if(groups, std::back_inserter(withFiles), [&](const FramesOfBinary& group) {
        return !trace.givenNames.contains(group.binary);
    });
    state_->download(depth, withFiles, progress);
    progress.beginStage("Naming functions", groups.size());
    nameFunctions(trace, groups, &state_->images, *names, progress);
    if (depth == NameDepth::Lines) {
        progress.beginStage("Reading source lines", withFiles.size());
        addLines(trace, withFiles, state_->images, *names, progress);
    }
    names->files = std::make_shared<NamedBinaries>(NamedBinaries{state_->images});
    names->dataSymbolAt = [files = names->files](BinaryId binary, FileOffset offset) {
        return files->images[binary]->dataSymbolAt(offset);
    };
    for (const std::optional<Notice>& notice : {missingNamesNotice(trace, groups, *names),
                                                cutShortNotice(trace), state_->downloadNotice}) {
        if (notice) {
            names->notices.push_back(*notice);
        }
    }
    return names;
}

} // namespace perfscope
