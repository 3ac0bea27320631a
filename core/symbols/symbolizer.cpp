#include "core/symbols/symbolizer.h"

#include "core/base/descriptor.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/symbols/frame_naming.h"

#include <fmt/format.h>
#include <unistd.h>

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
    std::shared_ptr<SymbolSources> sources;
    std::shared_ptr<const BinaryImages> images;
    std::mutex mutex;

    /// The trace's binaries are complete only once its address spaces are sealed.
    std::shared_ptr<const BinaryImages> currentImages() {
        const std::scoped_lock lock(mutex);
        if (!images) {
            sources = std::make_shared<SymbolSources>(trace, options);
            images = std::make_shared<BinaryImages>(makeBinaryImages(trace, sources));
        }
        return images;
    }
};

Symbolizer::Symbolizer(const Trace& trace, SymbolOptions options)
    : state_(new State{.trace = trace, .options = std::move(options)}) {
    requireReadable("--symfs", state_->options.symfs);
    requireReadable("--kallsyms", state_->options.kallsyms);
    requireReadable("--vmlinux", state_->options.vmlinux);
}

Symbolizer::~Symbolizer() = default;

void Symbolizer::addJitCode(Trace& /*trace*/, TaskHistory& /*tasks*/,
                            const Recording& /*recording*/) {}

StackUnwinder Symbolizer::makeUnwinder() {
    return [](const Sample&, SpaceVersion, std::vector<UnwoundFrame>&) {};
}

std::shared_ptr<const Names> Symbolizer::resolve(NameDepth depth, Progress& progress) {
    const Trace& trace = state_->trace;
    const std::vector<FramesOfBinary> groups = framesByBinary(trace);
    const auto names = std::make_shared<Names>();
    names->depth = depth;
    progress.beginStage("Naming functions", groups.size());
    if (depth == NameDepth::None) {
        nameFunctions(trace, groups, nullptr, *names, progress);
        return names;
    }
    const auto images = state_->currentImages();
    nameFunctions(trace, groups, images.get(), *names, progress);
    if (depth == NameDepth::Lines) {
        names->lineOf.resize(trace.stacks.frames.size());
    }
    names->dataSymbolAt = [images](BinaryId binary, FileOffset offset) {
        return (*images)[binary]->dataSymbolAt(offset);
    };
    if (const auto notice = missingNamesNotice(trace, groups, *names)) {
        names->notices.push_back(*notice);
    }
    return names;
}

} // namespace perfscope
