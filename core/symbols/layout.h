// Converts between a binary's offsets, as Mapping::offsetOf counts them, and the addresses that
// its symbols and DWARF use.
#pragma once

#include "core/base/ids.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace perfscope {

struct Segment {
    FileOffset offset = 0;
    Address address = 0;
    std::uint64_t fileSize = 0;
    /// With the zero-filled part that follows the file's bytes.
    std::uint64_t memorySize = 0;
    bool executable = false;
};

struct Layout {
    std::vector<Segment> segments;

    /// Every address is its offset plus `shift`, modulo 2^64.
    static Layout shifted(std::uint64_t shift) {
        constexpr std::uint64_t kAll = std::numeric_limits<std::uint64_t>::max();
        return {{{.address = shift, .fileSize = kAll, .memorySize = kAll, .executable = true}}};
    }

    std::optional<Address> addressOf(FileOffset offset) const {
        for (const auto size : {&Segment::fileSize, &Segment::memorySize}) {
            for (const Segment& segment : segments) {
                if (offset - segment.offset < segment.*size) {
                    return offset - segment.offset + segment.address;
                }
            }
        }
        return std::nullopt;
    }
};

} // namespace perfscope
