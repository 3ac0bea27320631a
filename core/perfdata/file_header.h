// The start of a perf.data, and the sections that it points to.
#pragma once

#include "core/perfdata/features.h"
#include "core/perfdata/input_file.h"

#include <bitset>

namespace perfscope {

struct FileSection {
    FileOffset offset = 0;
    std::uint64_t size = 0;
};

struct FileHeader {
    static constexpr std::size_t kFeatureBits = 256;

    ByteOrder order = ByteOrder::native;
    /// A pipe has no sections: its events and features come as records.
    bool isPipe = false;
    std::uint64_t attrStride = 0;
    FileSection attrs;
    /// Its size is 0 until perf ends the recording.
    FileSection data;
    std::bitset<kFeatureBits> features;

    bool has(Feature feature) const { return features[static_cast<std::size_t>(feature)]; }
};

/// These two throw Error with the cause.
FileHeader readFileHeader(const InputFile& file);
void readEventSection(const InputFile& file, const FileHeader& header, EventTable& events,
                      Notices& notices);

/// For a file that holds its whole data section.
FeatureSections readFeatureSections(const InputFile& file, const FileHeader& header,
                                    Notices& notices);

} // namespace perfscope
