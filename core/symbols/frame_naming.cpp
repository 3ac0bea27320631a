#include "core/symbols/frame_naming.h"

#include "core/base/parallel.h"
#include "core/symbols/namesakes.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <iterator>

namespace perfscope {
namespace {

/// Sets `functionOf` for the group's frames to positions in the result.
std::vector<Function> functionsOfBinary(const Trace& trace, const FramesOfBinary& group,
                                        const BinarySymbols& symbols, Names& names) {
    const Binary& binary = trace.spaces.binaries[group.binary];
    IdVector<FunctionId, Function> functions;
    absl::flat_hash_map<SymbolId, FunctionId> named;
    absl::flat_hash_map<FileOffset, FunctionId> unnamed;
    for (const FrameId id : group.frames) {
        const Frame& frame = trace.stacks.frames[id];
        const Mapping& mapping = trace.spaces.mappings[frame.mapping];
        const FileOffset offset = lookupOffsetOf(trace, id);
        const auto next = static_cast<FunctionId>(functions.size());
        FunctionId& function = names.functionOf[id];
        if (const std::optional<SymbolId> symbol = symbols.find(offset)) {
            if (function = named.try_emplace(*symbol, next).first->second; function == next) {
                NamedRange range = symbols.describe(*symbol, offset);
                functions.add({std::move(range.name), group.binary, range.start, range.size, false,
                               std::move(range.mangledName)});
            }
        } else if (binary.kind == BinaryKind::KernelSymbol) {
            if (function = FunctionId{0}; function == next) {
                functions.add(
                    {binary.path, group.binary, mapping.offset, mapping.end - mapping.start});
            }
        } else {
            const FileOffset own = mapping.offsetOf(frame.address);
            if (function = unnamed.try_emplace(own, next).first->second; function == next) {
                functions.add({.binary = group.binary, .offset = own});
            }
        }
    }
    tellNamesakesApart(functions);
    return functions;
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
        if (found == given.end()) {
            names.functionOf[id] = functions.add({.binary = group.binary, .offset = offset});
            continue;
        }
        const auto [entry, isNew] = byName.try_emplace(found->second);
        if (isNew) {
            entry->second = functions.add({found->second, group.binary, offset});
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
                        .explanation = image.symbols().explanation};
    // Searching for a kernel's files is left to those who need its lines or code.
    if (image.binary().kind == BinaryKind::File || image.binary().kind == BinaryKind::Vdso) {
        describeFiles(image.files(), report);
    }
    return report;
}

} // namespace

void describeFiles(const BinaryFiles& files, BinaryReport& report) {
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
            found[index] = functionsOfBinary(trace, group, {}, names);
        } else {
            const BinaryImage& image = *(*images)[group.binary];
            found[index] = functionsOfBinary(trace, group, image.symbols(), names);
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
