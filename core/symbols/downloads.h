// Asks debuginfod for the files that this machine lacks.
#pragma once

#include "core/symbols/frame_naming.h"

namespace perfscope {

/// Replaces the image of each binary for which something arrived. Returns what the user
/// must know of failures. Throws Cancelled.
std::vector<Notice> downloadMissingFiles(const std::string& urls,
                                         std::span<const FramesOfBinary> groups,
                                         BinaryImages& images, Progress& progress);

} // namespace perfscope
