#include "core/perfdata/input_file.h"

#include "core/base/descriptor.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

namespace perfscope {
namespace {

std::string temporaryFolder() {
    const char* chosen = std::getenv("TMPDIR");
    return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

[[noreturn]] void failToSpool() {
    const std::string cause = systemErrorText();
    throw Error(fmt::format("it needs temporary space in {}: {}. Set TMPDIR to a folder with room.",
                            temporaryFolder(), cause));
}

[[noreturn]] void failToOpen(const std::filesystem::path& path) {
    const bool isDenied = errno == EACCES;
    const std::string cause = systemErrorText();
    struct stat status{};
    if (isDenied && stat(path.c_str(), &status) == 0 && status.st_uid == 0) {
        throw Error(cause +
                    ". It belongs to root, as a recording made with sudo does; make it "
                    "yours with `sudo chown -R $USER FILE`.");
    }
    throw Error(cause + ".");
}

} // namespace

std::shared_ptr<InputFile> InputFile::open(const std::filesystem::path& path) {
    if (path == "-" && isatty(STDIN_FILENO) != 0) {
        throw Error("it is a terminal. Pipe a trace into it, as in `perf record -o - ...`.");
    }
    const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        failToOpen(path);
    }
    return std::make_shared<InputFile>(descriptor);
}

std::shared_ptr<InputFile> InputFile::temporary() {
    std::string name = temporaryFolder() + "/perfscope-XXXXXX";
    const int descriptor = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor < 0) {
        failToSpool();
    }
    unlink(name.c_str());
    return std::make_shared<InputFile>(descriptor);
}

InputFile::InputFile(int descriptor) : descriptor_(descriptor) {
    fstat(descriptor_, &opened_);
    size_ = static_cast<std::uint64_t>(opened_.st_size);
}

InputFile::~InputFile() {
    close(descriptor_);
}

Bytes InputFile::readUpTo(FileOffset offset, std::span<std::byte> into) const {
    const std::size_t wanted = offset >= size_ ? 0 : std::min(into.size(), size_ - offset);
    std::size_t filled = 0;
    while (filled < wanted) {
        const ssize_t count =
            TEMP_FAILURE_RETRY(pread(descriptor_, into.data() + filled, wanted - filled,
                                     static_cast<off_t>(offset + filled)));
        if (count < 0) {
            throw Error("reading failed: " + systemErrorText() + ".");
        }
        if (count == 0) {
            break;
        }
        filled += static_cast<std::size_t>(count);
    }
    return into.first(filled);
}

std::vector<std::byte> InputFile::readUpTo(FileOffset offset, std::uint64_t size) const {
    std::vector<std::byte> bytes(offset >= size_ ? 0 : std::min(size, size_ - offset));
    bytes.resize(readUpTo(offset, std::span(bytes)).size());
    return bytes;
}

void InputFile::append(Bytes bytes) {
    if (!writeAll(descriptor_, asText(bytes))) {
        failToSpool();
    }
    size_ += bytes.size();
}

std::vector<std::byte> InputFile::lastBytes() const {
    constexpr std::uint64_t kComparedBytes = 4096;
    return readUpTo(size_ - std::min(size_, kComparedBytes), kComparedBytes);
}

void InputFile::watch() {
    isWatched_ = true;
    watchedEnd_ = lastBytes();
}

bool InputFile::hasChanged() const {
    struct stat now{};
    if (!isWatched_ || fstat(descriptor_, &now) != 0) {
        return isWatched_;
    }
    if (now.st_size > opened_.st_size) {
        return lastBytes() != watchedEnd_;
    }
    return now.st_size < opened_.st_size || now.st_mtim.tv_sec != opened_.st_mtim.tv_sec ||
           now.st_mtim.tv_nsec != opened_.st_mtim.tv_nsec;
}

} // namespace perfscope
