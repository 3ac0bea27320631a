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
#include "core/symbols/stack_advice.h"
#include "core/symbols/unwind/code_tables.h"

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
    std::shared_ptr<CodeTables> codeTables;
    bool hasDownloaded = false;
    std::vector<Notice> downloadNotices;

    /// Not done on construction: the trace's binaries are complete only once it is sealed.
    void prepareImages() {
        if (!sources) {
            sources = std::make_shared<SymbolSources>(trace, options);
            images = makeBinaryImages(trace, sources);
        }
    }

    void download(NameDepth depth, std::span<const FramesOfBinary> groups, Progress& progress) {
        const bool isDue = depth == NameDepth::Lines || !options.defersDownloads;
        const std::string urls =
            options.debuginfodUrls.empty() ? configuredDebuginfod() : options.debuginfodUrls;
        if (isDue && !hasDownloaded && !urls.empty()) {
            downloadNotices = downloadMissingFiles(urls, groups, images, progress);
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
    mapJitCode(trace, tasks, recording, state_->options);
}

CodeReaderMaker Symbolizer::codeReaders(const std::stop_token& stop) {
    state_->prepareImages();
    state_->sources->finder.stopOn(stop);
    state_->codeTables = std::make_shared<CodeTables>(state_->trace, state_->images);
    return [tables = state_->codeTables] { return tables->makeReader(); };
}

std::map<BinaryId, std::string> Symbolizer::codeThatWasRead() {
    const std::shared_ptr<CodeTables> tables = std::move(state_->codeTables);
    return tables ? tables->codeThatWasRead() : std::map<BinaryId, std::string>();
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
    if (const std::optional<Notice> notice = missingNamesNotice(trace, groups, *names)) {
        names->notices.push_back(*notice);
    }
    adviseOnStacks(trace, state_->images, *names);
    std::ranges::copy(state_->downloadNotices, std::back_inserter(names->notices));
    names->outdatesStacks = std::ranges::any_of(trace.codeBehindStacks, [&](const auto& read) {
        return state_->images[read.first]->codeIdentity() != read.second;
    });
    return names;
}

} // namespace perfscope
