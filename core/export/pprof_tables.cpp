#include "core/export/pprof_tables.h"

#include "core/base/text.h"
#include "core/export/pprof_schema.h"

#include <protozero/pbf_builder.hpp>

#include <algorithm>

namespace perfscope {
namespace {

bool looksLikeAProgram(const Binary& binary) {
    return binary.kind == BinaryKind::File && !baseName(binary.path).contains(".so");
}

} // namespace

PprofTables::PprofTables(const CallPaths& paths)
    : paths_(paths),
      trace_(*paths.labels().profile().trace),
      names_(*paths.labels().profile().names),
      keepsFrames_(!paths.shape().changesFrames()),
      locationOfPlace_(trace_.stacks.frames.size() + paths.labels().size()),
      fileOfLabel_(paths.labels().size()),
      highestOffsets_(trace_.spaces.binaries.size()) {
    stringId("");
    for (const FrameId frame : names_.lineOf.ids()) {
        for (const Line& line :
             keepsFrames_&& names_.lineOf[frame].line != 0 ? linesOf(frame) : std::vector<Line>()) {
            if (line.source.line != 0) {
                fileOfLabel_[line.label] = line.source.file;
            }
        }
    }
}

std::int64_t PprofTables::stringId(std::string_view text) {
    const auto [place, isNew] = strings_.try_emplace(escaped(text), std::ssize(strings_));
    if (isNew) {
        protozero::pbf_builder<pprof::Profile>(message_).add_string(pprof::Profile::StringTable,
                                                                    place->first);
    }
    return place->second;
}

template <typename Visit>
void PprofTables::forEachPlace(const StackCost& cost, Visit visit) const {
    const CallPath path = paths_.groupedPathOf(cost);
    std::uint32_t steps = 0;
    if (keepsFrames_ && !trace_.stacks[cost.stack].empty()) {
        for (const FrameId frame : trace_.stacks[cost.stack]) {
            visit(indexOf(frame));
        }
        steps = paths_.pathOf(cost.stack)->size();
    }
    for (; steps < path.size(); ++steps) {
        visit(trace_.stacks.frames.size() + indexOf(path.fromLeaf(steps)));
    }
}

void PprofTables::addStack(const StackCost& cost) {
    const std::size_t frameCount = trace_.stacks.frames.size();
    forEachPlace(cost, [&](std::size_t place) {
        std::uint32_t& location = locationOfPlace_[place];
        if (location == 0 && place < frameCount) {
            location = addFrame(static_cast<FrameId>(place));
        } else if (location == 0) {
            const Line line{static_cast<Label>(place - frameCount)};
            const Function* function = paths_.labels().function(line.label);
            location = function == nullptr
                           ? addLocation({}, 0, {&line, 1})
                           : addLocation(function->binary, function->offset, {&line, 1});
        }
    });
}

void PprofTables::locationsOf(const StackCost& cost, std::vector<std::uint32_t>& ids) const {
    ids.clear();
    forEachPlace(cost, [&](std::size_t place) { ids.push_back(locationOfPlace_[place]); });
}

std::vector<PprofTables::Line> PprofTables::linesOf(FrameId frame) const {
    std::vector<Line> lines;
    SourceLine source = names_.lineOf.empty() ? SourceLine() : names_.lineOf[frame];
    for (const FunctionId inlined : names_.inlinedAt(frame)) {
        lines.push_back({paths_.labels().labelOf(Side::Current, inlined), source});
        source = names_.inlinedCalls[names_.inlinedStart[indexOf(frame)] + lines.size() - 1];
    }
    lines.push_back({paths_.labels().labelOf(Side::Current, names_.functionOf[frame]), source});
    return lines;
}

std::uint32_t PprofTables::addFrame(FrameId frame) {
    const std::vector<Line> lines = linesOf(frame);
    const Frame& place = trace_.stacks.frames[frame];
    if (place.mapping == kNoMapping) {
        return addLocation({}, place.address, lines);
    }
    const Mapping& mapping = trace_.spaces.mappings[place.mapping];
    return addLocation(mapping.binary, mapping.offsetOf(place.lookupAddress()), lines);
}

std::uint32_t PprofTables::addLocation(std::optional<BinaryId> binary, FileOffset offset,
                                       std::span<const Line> lines) {
    // Strings and functions are added to message_ meanwhile.
    std::string bytes;
    protozero::pbf_builder<pprof::Location> location(bytes);
    location.add_uint64(pprof::Location::Id, ++locationCount_);
    location.add_uint64(pprof::Location::Address, offset);
    if (binary) {
        location.add_uint64(pprof::Location::MappingId, indexOf(*binary) + 1);
        highestOffsets_[*binary] = std::max(highestOffsets_[*binary].value_or(0), offset);
    }
    for (const Line& line : lines) {
        protozero::pbf_builder<pprof::Line> entry(location, pprof::Location::Line);
        entry.add_uint64(pprof::Line::FunctionId, functionId(line));
        entry.add_int64(pprof::Line::Line, line.source.line);
    }
    protozero::pbf_builder<pprof::Profile>(message_).add_message(pprof::Profile::Location, bytes);
    return locationCount_;
}

std::uint64_t PprofTables::functionId(const Line& line) {
    const std::optional<std::uint32_t> number =
        line.source.line == 0 ? fileOfLabel_[line.label] : line.source.file;
    const std::int64_t file = number ? stringId(names_.sourceFiles[*number]) : 0;
    const auto [place, isNew] = functions_.try_emplace({line.label, file}, functions_.size() + 1);
    if (isNew) {
        const std::int64_t name = stringId(paths_.labels().name(line.label));
        protozero::pbf_builder<pprof::Profile> profile(message_);
        protozero::pbf_builder<pprof::Function> function(profile, pprof::Profile::Function);
        function.add_uint64(pprof::Function::Id, place->second);
        function.add_int64(pprof::Function::Name, name);
        function.add_int64(pprof::Function::Filename, file);
    }
    return place->second;
}

// Each binary is mapped at 0, so that an address is an offset in its file whatever the process.
void PprofTables::writeMappings() {
    std::vector<BinaryId> used;
    for (const BinaryId binary : highestOffsets_.ids()) {
        if (highestOffsets_[binary]) {
            used.push_back(binary);
        }
    }
    // pprof takes the first mapping for the program.
    std::ranges::stable_partition(
        used, [&](BinaryId binary) { return looksLikeAProgram(trace_.spaces.binaries[binary]); });
    for (const BinaryId id : used) {
        const std::int64_t path = stringId(trace_.spaces.binaries[id].path);
        const std::int64_t buildId = stringId(trace_.spaces.binaries[id].buildId);
        protozero::pbf_builder<pprof::Profile> profile(message_);
        protozero::pbf_builder<pprof::Mapping> mapping(profile, pprof::Profile::Mapping);
        mapping.add_uint64(pprof::Mapping::Id, indexOf(id) + 1);
        mapping.add_uint64(pprof::Mapping::MemoryLimit,
                           std::min(*highestOffsets_[id], kLastAddress - 1) + 1);
        mapping.add_int64(pprof::Mapping::Filename, path);
        mapping.add_int64(pprof::Mapping::BuildId, buildId);
        // These keep pprof from naming the addresses again, from whatever file is at that path.
        for (const pprof::Mapping flag :
             {pprof::Mapping::HasFunctions, pprof::Mapping::HasFilenames,
              pprof::Mapping::HasLineNumbers, pprof::Mapping::HasInlineFrames}) {
            mapping.add_bool(flag, true);
        }
    }
}

std::string PprofTables::finish() {
    writeMappings();
    return std::move(message_);
}

} // namespace perfscope
