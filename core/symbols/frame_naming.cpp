#include "core/symbols/frame_naming.h"

#include "core/base/parallel.h"
#include "core/symbols/namesakes.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <iterator>

namespace perfscope {
namespace {

/// The functions of one binary, numbered as offsets lead to them.
class FunctionsOfBinary {
public:
    /// Without an image, the binary is one function.
    FunctionsOfBinary(BinaryId binary, const BinaryImage* image)
        : binary_(binary),
          image_(image),
          symbols_(image != nullptr ? &image->symbols() : nullptr) {}

    FunctionId at(FileOffset offset) {
        const std::optional<SymbolId> symbol =
            symbols_ != nullptr ? symbols_->find(offset) : std::nullopt;
        if (!symbol) {
            return unnamedAt(offset);
        }
        const auto [entry, isNew] = named_.try_emplace(*symbol);
        if (isNew) {
            NamedRange range = symbols_->describe(*symbol, offset);
            entry->second = {functions.add({.name = std::move(range.name),
                                            .binary = binary_,
                                            .offset = range.start,
                                            .size = range.size,
                                            .mangledName = std::move(range.mangledName),
                                            .publicName = std::move(range.publicName)}),
                             range.isOpenEnded};
        }
        const auto [function, isOpenEnded] = entry->second;
        // A label without a size must not take the stripped functions that follow it.
        const std::optional<FunctionBounds> bounds =
            isOpenEnded && symbols_->isStripped ? image_->functionBoundsAt(offset) : std::nullopt;
        return bounds && bounds->start > functions[function].offset ? unnamedAt(offset) : function;
    }

    IdVector<FunctionId, Function> functions;

private:
    FunctionId unnamedAt(FileOffset offset) {
        const FunctionBounds bounds =
            (image_ != nullptr ? image_->functionBoundsAt(offset) : std::nullopt)
                .value_or(FunctionBounds());
        const auto [entry, isNew] = unnamed_.try_emplace({bounds.start, bounds.size});
        return isNew ? entry->second = functions.add(
                           {.binary = binary_, .offset = bounds.start, .size = bounds.size})
                     : entry->second;
    }

    BinaryId binary_;
    const BinaryImage* image_;
    const BinarySymbols* symbols_;
    absl::flat_hash_map<SymbolId, std::pair<FunctionId, bool>> named_;
    absl::flat_hash_map<std::pair<FileOffset, std::uint64_t>, FunctionId> unnamed_;
};

/// Sets `functionOf` for the group's frames to positions in the result. `image` may be null.
std::vector<Function> functionsOfBinary(const Trace& trace, const FramesOfBinary& group,
                                        const BinaryImage* image, Names& names) {
    if (const Binary& binary = trace.spaces.binaries[group.binary];
        binary.kind == BinaryKind::KernelSymbol) {
        const Mapping& mapping =
            trace.spaces.mappings[trace.stacks.frames[group.frames.front()].mapping];
        return {{binary.path, group.binary, mapping.offset, mapping.end - mapping.start}};
    }
    FunctionsOfBinary found(group.binary, image);
    for (const FrameId frame : group.frames) {
        names.functionOf[frame] = found.at(lookupOffsetOf(trace, frame));
    }
    tellNamesakesApart(found.functions);
    return std::move(found.functions);
}

/// The same, for a binary whose frames the trace names itself.
std::vector<Function> givenFunctions(const Trace& trace, const FramesOfBinary& group,
                                     Names& names) {
    const std::map<FileOffset, std::string>& given = trace.givenNames.at(group.binary);
    IdVector<FunctionId, Function> functions;
    absl::flat_hash_map<std::string_view, FunctionId> byName;
    for (const FrameId id : group.frames) {
        const Frame& frame = trace.stacks.frames[id];
        const FileOffset offset = trace.spaces.mappings[frame.mapping].offsetOf(frame.address);
        const auto found = given.find(offset);
        const std::string_view name = found == given.end() ? std::string_view() : found->second;
        const auto [entry, isNew] = byName.try_emplace(name);
        if (isNew) {
            entry->second =
                functions.add({std::string(name), group.binary, name.empty() ? 0 : offset});
        }
        names.functionOf[id] = entry->second;
    }
    names.binaries[group.binary] = {.status = SymbolStatus::Unverified,
                                    .explanation = "The trace names its functions itself."};
    return functions;
}

void nameUnmappedFrames(const Trace& trace, Names& names) {
    std::optional<FunctionId> unknown;
    std::optional<FunctionId> cutShort;
    for (const FrameId id : trace.stacks.frames.ids()) {
        const Frame& frame = trace.stacks.frames[id];
        if (frame.mapping != kNoMapping) {
            continue;
        }
        const bool isCut = frame.kind == FrameKind::CutShort;
        std::optional<FunctionId>& function = isCut ? cutShort : unknown;
        if (!function) {
            function = names.functions.add({.name = std::string(isCut ? kCutShortName : "")});
        }
        names.functionOf[id] = *function;
    }
}

BinaryReport reportOn(const BinaryImage& image) {
    BinaryReport report{.status = image.symbols().status,
                        .explanation = image.symbols().explanation,
                        .isStripped = image.symbols().isStripped};
    // Searching for a kernel's files is left to those who need its lines or code.
    if (image.binary().kind == BinaryKind::File || image.binary().kind == BinaryKind::Vdso) {
        describeFiles(image.files(), report);
    }
    return report;
}

} // namespace

void describeFiles(const BinaryFiles& files, BinaryReport& report) {
    report.buildId = files.debug ? files.debug->buildId() : "";
    report.codeFile = files.code ? files.code->file().name() : "";
    report.debugFile = files.debug && files.debug->hasDwarf() ? files.debug->file().name() : "";
}

std::vector<FramesOfBinary> framesByBinary(const Trace& trace) {
    IdVector<BinaryId, FramesOfBinary> groups;
    for (const BinaryId binary : trace.spaces.binaries.ids()) {
        groups.add({binary});
    }
    for (const FrameId frame : trace.stacks.frames.ids()) {
        if (const MappingId mapping = trace.stacks.frames[frame].mapping; mapping != kNoMapping) {
            groups[trace.spaces.mappings[mapping].binary].frames.push_back(frame);
        }
    }
    std::erase_if(groups, [](const FramesOfBinary& group) { return group.frames.empty(); });
    std::ranges::stable_sort(groups, std::greater(),
                             [](const FramesOfBinary& group) { return group.frames.size(); });
    return groups;
}

FileOffset lookupOffsetOf(const Trace& trace, FrameId frame) {
    const Frame& mapped = trace.stacks.frames[frame];
    return trace.spaces.mappings[mapped.mapping].offsetOf(mapped.lookupAddress());
}

void nameFunctions(const Trace& trace, std::span<const FramesOfBinary> groups,
                   const BinaryImages* images, Names& names, Progress& progress) {
    names.functionOf.resize(trace.stacks.frames.size());
    names.binaries.resize(trace.spaces.binaries.size());
    std::vector<std::vector<Function>> found(groups.size());
    parallelFor(groups.size(), [&](std::size_t index) {
        const FramesOfBinary& group = groups[index];
        if (trace.givenNames.contains(group.binary)) {
            found[index] = givenFunctions(trace, group, names);
        } else if (images == nullptr) {
            found[index] = functionsOfBinary(trace, group, nullptr, names);
        } else {
            const BinaryImage& image = *(*images)[group.binary];
            found[index] = functionsOfBinary(trace, group, &image, names);
            names.binaries[group.binary] = reportOn(image);
        }
        progress.advance(1);
    });
    for (std::size_t index = 0; index < groups.size(); ++index) {
        const std::size_t first = names.functions.size();
        for (const FrameId frame : groups[index].frames) {
            names.functionOf[frame] =
                static_cast<FunctionId>(first + indexOf(names.functionOf[frame]));
        }
        std::ranges::move(found[index], std::back_inserter(names.functions));
    }
    nameUnmappedFrames(trace, names);
}

} // namespace perfscope
