// An open file that is read by position: a trace on disk, or a temporary file that we fill.
#pragma once

#include "core/base/ids.h"
#include "core/perfdata/byte_cursor.h"

#include <sys/stat.h>

#include <filesystem>
#include <memory>
#include <vector>

namespace perfscope {

/// Every member throws Error with the cause. Reading is safe from any thread.
class InputFile {
public:
    /// "-" is standard input.
    static std::shared_ptr<InputFile> open(const std::filesystem::path& path);
    /// It has no name, so it goes away with the process.
    static std::shared_ptr<InputFile> temporary();

    /// Takes ownership.
    explicit InputFile(int descriptor);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile();

    int descriptor() const { return descriptor_; }
    bool isRegular() const { return S_ISREG(opened_.st_mode); }
    /// When it was opened, plus what was appended here.
    std::uint64_t size() const { return size_; }
    std::int64_t modified() const { return opened_.st_mtim.tv_sec; }

    /// Fills as much of `into` as the file has, and returns that part.
    Bytes readUpTo(FileOffset offset, std::span<std::byte> into) const;
    std::vector<std::byte> readUpTo(FileOffset offset, std::uint64_t size) const;
    void append(Bytes bytes);

    /// Notes how the file ends now, so that `hasChanged` can tell growth from rewriting.
    void watch();
    bool hasChanged() const;

private:
    std::vector<std::byte> lastBytes() const;

    int descriptor_;
    struct stat opened_{};
    std::uint64_t size_ = 0;
    bool isWatched_ = false;
    std::vector<std::byte> watchedEnd_;
};

} // namespace perfscope
