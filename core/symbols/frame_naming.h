// Gives every frame of a trace its function, in parallel over the binaries.
#pragma once

#include "core/base/progress.h"
#include "core/store/trace.h"
#include "core/symbols/binary_image.h"

namespace perfscope {

/// The function of the frame that stands for the unrecorded outer part of a stack.
inline constexpr std::string_view kCutShortName = "[cut short]";

struct FramesOfBinary {
    BinaryId binary{};
    std::vector<FrameId> frames;
};

/// The binaries that have frames, those with the most first.
std::vector<FramesOfBinary> framesByBinary(const Trace& trace);

/// The offset of the byte that names a mapped frame.
FileOffset lookupOffsetOf(const Trace& trace, FrameId frame);

/// Sets the names of the files in a report.
void describeFiles(const BinaryFiles& files, BinaryReport& report);

/// Fills `functions` and `functionOf`. With `images`, which may be null, also the binaries'
/// reports.
void nameFunctions(const Trace& trace, std::span<const FramesOfBinary> groups,
                   const BinaryImages* images, Names& names, Progress& progress);

} // namespace perfscope
