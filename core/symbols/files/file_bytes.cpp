#include "core/symbols/files/file_bytes.h"

#include "core/perfdata/input_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>

namespace perfscope {
namespace {

std::unique_ptr<InputFile> openRegular(const std::filesystem::path& path) {
    if (!regularFileStatus(path)) {
        return nullptr;
    }
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0) {
        return nullptr;
    }
    auto file = std::make_unique<InputFile>(descriptor);
    return file->isRegular() ? std::move(file) : nullptr;
}

} // namespace

std::optional<struct stat> regularFileStatus(const std::filesystem::path& path) {
    struct stat status{};
    const bool isRegular = stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
    return isRegular ? std::optional(status) : std::nullopt;
}

Nanoseconds modificationTime(const struct stat& status) {
    return static_cast<Nanoseconds>(status.st_mtim.tv_sec) * kNanosecondsPerSecond +
           static_cast<Nanoseconds>(status.st_mtim.tv_nsec);
}

std::optional<std::string> readRegularFile(const std::filesystem::path& path) {
    const auto file = openRegular(path);
    if (!file) {
        return std::nullopt;
    }
    constexpr std::size_t kBlockSize = 1 << 16;
    std::array<char, kBlockSize> block;
    std::string text;
    text.reserve(file->size());
    ssize_t count = 0;
    while ((count = read(file->descriptor(), block.data(), block.size())) > 0) {
        text.append(block.data(), static_cast<std::size_t>(count));
    }
    return count == 0 ? std::optional(std::move(text)) : std::nullopt;
}

std::shared_ptr<FileBytes> FileBytes::open(const std::filesystem::path& path) {
    const auto file = openRegular(path);
    return file ? map(file->descriptor(), path) : nullptr;
}

std::shared_ptr<FileBytes> FileBytes::map(int descriptor, std::string name) {
    struct stat status{};
    fstat(descriptor, &status);
    const auto size = static_cast<std::size_t>(status.st_size);
    // libelf updates section headers in place when it decompresses a section.
    void* memory =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
    if (memory == MAP_FAILED) {
        return nullptr;
    }
    auto file = std::make_shared<FileBytes>(Bytes(), std::move(name));
    file->bytes_ = {static_cast<std::byte*>(memory), size};
    file->mapped_ = status;
    return file;
}

FileBytes::FileBytes(Bytes bytes, std::string name)
    : owned_(bytes.begin(), bytes.end()), bytes_(owned_), name_(std::move(name)) {}

FileBytes::~FileBytes() {
    if (mapped_) {
        munmap(bytes_.data(), bytes_.size());
    }
}

bool FileBytes::hasChanged() const {
    const auto now = mapped_ ? regularFileStatus(name_) : std::nullopt;
    return now && now->st_dev == mapped_->st_dev && now->st_ino == mapped_->st_ino &&
           (now->st_size != mapped_->st_size || now->st_mtim.tv_sec != mapped_->st_mtim.tv_sec ||
            now->st_mtim.tv_nsec != mapped_->st_mtim.tv_nsec);
}

} // namespace perfscope
