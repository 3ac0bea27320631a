// Replays the records that describe the run into threads and address spaces versioned by time.
#pragma once

#include "core/decoders/decoder.h"

#include <map>
#include <string>

namespace perfscope {

/// An extension of the trace: the path of each cgroup by its id.
struct CgroupPaths {
    std::map<std::uint64_t, std::string> byId;
};

/// Leaves the address spaces unsealed.
void replaySideBand(DecodeContext& context);

} // namespace perfscope
