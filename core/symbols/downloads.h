// Asks debuginfod for the files that this machine lacks.
#pragma once

#include "core/symbols/frame_naming.h"

namespace perfscope {

/// Replaces the image of each binary for which something arrived. Returns a notice when the
/// servers failed. Throws Cancelled.
std::optional<Notice> downloadMissingFiles(std::span<const FramesOfBinary> groups,
                                           BinaryImages& images, Progress& progress);

} // namespace perfscope
