#include "core/symbols/lines/frame_lines.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/symbols/lines/code_places.h"

#include <fmt/format.h>

#include <numeric>

namespace perfscope {
namespace {

struct PlacesOfGroup {
    CodePlaces code;
    /// For each frame of the group: its position in `code.places`.
    std::vector<std::uint32_t> positions;
    /// For each of `code.files`, its place in Names::sourceFiles.
    std::vector<std::uint32_t> fileNumbers;
};

PlacesOfGroup readGroup(const Trace& trace, const FramesOfBinary& group, const BinaryImage& image,
                        const std::stop_token& stop) {
    PlacesOfGroup result;
    std::vector<FileOffset> offsets;
    absl::flat_hash_map<FileOffset, std::uint32_t> positionOf;
    for (const FrameId frame : group.frames) {
        const auto [entry, isNew] =
            positionOf.try_emplace(lookupOffsetOf(trace, frame), offsets.size());
        if (isNew) {
            offsets.push_back(entry->first);
        }
        result.positions.push_back(entry->second);
    }
    result.code = readCodePlaces(image, offsets, stop);
    return result;
}

/// Numbers the functions in the order of the frames, and not in the one that threads met them in.
void addInlinedFunctions(const FramesOfBinary& group, const PlacesOfGroup& found, Names& names) {
    const std::vector<std::string>& texts = found.code.functions.texts();
    std::vector<std::optional<FunctionId>> ids(texts.size());
    for (std::size_t index = 0; index < group.frames.size(); ++index) {
        std::uint32_t end = names.inlinedStart[indexOf(group.frames[index]) + 1];
        for (const InlinedCall& call : found.code.places[found.positions[index]].inlined) {
            std::optional<FunctionId>& id = ids[call.function];
            if (!id) {
                id = names.functions.add(
                    {.name = texts[call.function], .binary = group.binary, .inlined = true});
            }
            names.inlinedFunctions[--end] = *id;
            if (call.callSite.line != 0) {
                names.inlinedCalls[end] = {found.fileNumbers[call.callSite.file],
                                           call.callSite.line};
            }
        }
    }
}

} // namespace

void addLines(const Trace& trace, std::span<const FramesOfBinary> groups,
              const BinaryImages& images, Names& names, Progress& progress) {
    std::vector<PlacesOfGroup> found(groups.size());
    parallelFor(groups.size(), [&](std::size_t index) {
        const BinaryImage& image = *images[groups[index].binary];
        found[index] = readGroup(trace, groups[index], image, progress.stopToken());
        BinaryReport& report = names.binaries[groups[index].binary];
        describeFiles(image.files(), report);
        if (!found[index].code.problem.empty()) {
            report.explanation += " " + found[index].code.problem;
        }
        progress.advance(1);
    });

    NumberedTexts files;
    names.lineOf.resize(trace.stacks.frames.size());
    names.inlinedStart.resize(trace.stacks.frames.size() + 1);
    for (std::size_t group = 0; group < groups.size(); ++group) {
        const std::vector<std::uint32_t>& fileNumbers = found[group].fileNumbers =
            files.addAll(found[group].code.files);
        for (std::size_t index = 0; index < groups[group].frames.size(); ++index) {
            const FrameId frame = groups[group].frames[index];
            const CodePlace& place = found[group].code.places[found[group].positions[index]];
            if (place.line.line != 0) {
                names.lineOf[frame] = {fileNumbers[place.line.file], place.line.line};
            }
            names.inlinedStart[indexOf(frame) + 1] =
                static_cast<std::uint32_t>(place.inlined.size());
        }
    }
    names.sourceFiles = files.texts();
    std::partial_sum(names.inlinedStart.begin(), names.inlinedStart.end(),
                     names.inlinedStart.begin());
    names.inlinedFunctions.resize(names.inlinedStart.back());
    names.inlinedCalls.resize(names.inlinedStart.back());
    for (std::size_t group = 0; group < groups.size(); ++group) {
        addInlinedFunctions(groups[group], found[group], names);
        if (const std::size_t count = found[group].code.missingSplitCount; count > 0) {
            names.notices.push_back(
                {Severity::Warning,
                 fmt::format("{} lacks its inlined functions in {}: no .dwo file or .dwp package "
                             "was found for that. Put them beside the binary.",
                             baseName(trace.spaces.binaries[groups[group].binary].path),
                             formatCount(count, "compilation unit"))});
        }
    }
}

} // namespace perfscope
