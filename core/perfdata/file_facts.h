// The form in which a trace was stored.
#pragma once

#include "core/perfdata/byte_cursor.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace perfscope {

enum class Container { File, Pipe, Directory };

struct FileFacts {
    /// As given; "-" is standard input.
    std::filesystem::path path;
    Container container = Container::File;
    ByteOrder byteOrder = ByteOrder::native;
    /// On disk, over all parts.
    std::uint64_t size = 0;
    /// Seconds since the epoch; absent for standard input.
    std::optional<std::int64_t> modified;
    /// "gzip", "xz" or "zstd" when the file was compressed as a whole.
    std::string outerCompression;
    bool hasCompressedRecords = false;
    std::uint64_t recordCount = 0;
};

} // namespace perfscope
