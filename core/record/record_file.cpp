#include "core/record/record_file.h"

#include "core/base/descriptor.h"
#include "core/base/errors.h"
#include "core/load/loader.h"
#include "core/perfdata/file_header.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

namespace perfscope {
namespace {

RecordedFile stateOfRecordFile(const std::filesystem::path& path) {
    std::error_code absent;
    if (std::filesystem::file_size(path, absent) == 0 || absent) {
        return RecordedFile::Empty;
    }
    try {
        const auto file = InputFile::open(path);
        const FileHeader header = readFileHeader(*file);
        if (header.isPipe || header.data.size > 0) {
            return RecordedFile::Finished;
        }
        // perf writes a few records of its own before it starts the command.
        constexpr std::uint64_t kMostPreambleBytes = std::uint64_t{1} << 16;
        Progress progress;
        const bool isOnlyPreamble = file->size() <= kMostPreambleBytes &&
                                    loadTrace(path, {}, progress).trace->samples.size() == 0;
        return isOnlyPreamble ? RecordedFile::Empty : RecordedFile::Unfinished;
    } catch (const Error&) {
        // What cannot be judged is kept, and the loader says what is wrong with it.
        return RecordedFile::Unfinished;
    }
}

} // namespace

bool isNameTaken(const std::filesystem::path& path) {
    std::error_code absent;
    return exists(std::filesystem::symlink_status(path, absent));
}

std::filesystem::path freeTraceName(const std::filesystem::path& folder) {
    std::filesystem::path name = "perf.data";
    for (int number = 2; isNameTaken(folder / name); ++number) {
        name = fmt::format("perf-{}.data", number);
    }
    return name;
}

void reserveRecordFile(const std::filesystem::path& path) {
    const int descriptor =
        open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0) {
        const std::string cause = systemErrorText();
        throw Error(fmt::format("Cannot create {}: {}.", path.string(), cause));
    }
    close(descriptor);
}

RecordedFile settleRecordFile(const std::filesystem::path& path) {
    const RecordedFile state = stateOfRecordFile(path);
    if (state == RecordedFile::Empty) {
        unlink(path.c_str());
    }
    return state;
}

} // namespace perfscope
