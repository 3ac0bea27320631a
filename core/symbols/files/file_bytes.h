// The contents of a binary, from disk or from memory.
#pragma once

#include "core/base/ids.h"
#include "core/perfdata/byte_cursor.h"

#include <sys/stat.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace perfscope {

/// Absent unless the path names a regular file. Opens nothing.
std::optional<struct stat> regularFileStatus(const std::filesystem::path& path);

/// Since the epoch.
Nanoseconds modificationTime(const struct stat& status);

/// The whole of a regular file, also one of /proc or /sys; absent when it cannot be read.
std::optional<std::string> readRegularFile(const std::filesystem::path& path);

class FileBytes {
public:
    /// Null unless the path names a regular file that can be read: a trace may name a device or a
    /// pipe, and merely opening one can block or have effects.
    static std::shared_ptr<FileBytes> open(const std::filesystem::path& path);
    /// Maps an open file, which the caller may then close. Null when it is empty.
    static std::shared_ptr<FileBytes> map(int descriptor, std::string name);

    FileBytes(Bytes bytes, std::string name);
    FileBytes(const FileBytes&) = delete;
    FileBytes& operator=(const FileBytes&) = delete;
    ~FileBytes();

    /// Writes stay private to this process.
    std::span<std::byte> bytes() const { return bytes_; }
    /// A path, or words for where the bytes came from.
    const std::string& name() const { return name_; }
    /// Whether the file was overwritten in place since it was opened. Reading the bytes could then
    /// raise SIGBUS, so every late reader asks first.
    bool hasChanged() const;

private:
    std::vector<std::byte> owned_;
    std::span<std::byte> bytes_;
    std::string name_;
    std::optional<struct stat> mapped_;
};

} // namespace perfscope
