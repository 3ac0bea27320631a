#include "core/base/output_file.h"

#include "core/base/descriptor.h"
#include "core/base/errors.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <random>
#include <utility>

namespace perfscope {
namespace {

bool beginsLikeATrace(const std::filesystem::path& path) {
    std::array<char, 8> magic{};
    std::ifstream(path, std::ios::binary).read(magic.data(), magic.size());
    const std::string_view text(magic.data(), magic.size());
    return text == "PERFILE2" || text == "2ELIFREP" || text == "PERFFILE";
}

bool belongsToATrace(const std::filesystem::path& target, const std::filesystem::path& input) {
    std::error_code ignored;
    const bool isDirectoryPart = target.filename().string().starts_with("data.") &&
                                 beginsLikeATrace(target.parent_path() / "data");
    return std::filesystem::equivalent(target, input, ignored) || isDirectoryPart ||
           beginsLikeATrace(target);
}

} // namespace

OutputFile::OutputFile(const std::filesystem::path& target, const std::filesystem::path& input)
    : target_(target) {
    std::error_code ignored;
    const std::filesystem::file_status status = std::filesystem::status(target, ignored);
    if (target == "-") {
        descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (exists(status) && !is_regular_file(status)) {
        // Renaming would replace the device or pipe itself.
        descriptor_ = open(target.c_str(), O_WRONLY | O_CLOEXEC);
    } else {
        if (exists(status)) {
            target_ = std::filesystem::canonical(target);
            if (belongsToATrace(target_, input)) {
                throw Error(
                    fmt::format("{} is a trace, so it was not overwritten. Choose "
                                "another name for the output.",
                                target.string()));
            }
        }
        temporary_ = target_.parent_path() / fmt::format(".perfscope-{:x}", std::random_device()());
        const auto mode = exists(status) ? static_cast<mode_t>(status.permissions()) : DEFFILEMODE;
        descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    if (descriptor_ < 0) {
        fail();
    }
}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
    if (!temporary_.empty()) {
        unlink(temporary_.c_str());
    }
}

void OutputFile::write(std::string_view bytes) {
    if (!writeAll(descriptor_, bytes)) {
        fail();
    }
}

void OutputFile::commit() {
    if (close(std::exchange(descriptor_, -1)) != 0 ||
        (!temporary_.empty() && rename(temporary_.c_str(), target_.c_str()) != 0)) {
        fail();
    }
    temporary_.clear();
}

void OutputFile::fail() const {
    const std::string cause = systemErrorText();
    throw Error(fmt::format("Cannot write {}: {}.",
                            target_ == "-" ? "to standard output" : target_.string(), cause));
}

} // namespace perfscope
