#include "core/perfdata/limits.h"

#include "core/base/errors.h"
#include "core/base/units.h"

#include <fmt/format.h>

namespace perfscope {

void requirePlausibleUnpacking(std::uint64_t packedBytes, std::uint64_t unpackedBytes) {
    if (unpackedBytes > kAlwaysUnpackedBytes + packedBytes * kMostCompressionRatio) {
        throw Error(fmt::format("{} of it unpack to over {}, beyond the limit of {} to 1.",
                                formatBytes(packedBytes), formatBytes(unpackedBytes),
                                formatCount(kMostCompressionRatio)));
    }
}

} // namespace perfscope
