// Deepens a naming with source lines and inlined functions.
#pragma once

#include "core/symbols/frame_naming.h"

namespace perfscope {

/// `names` already has its functions. Advances `progress` once for each group.
void addLines(const Trace& trace, std::span<const FramesOfBinary> groups,
              const BinaryImages& images, Names& names, Progress& progress);

} // namespace perfscope
