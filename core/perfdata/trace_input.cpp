#include "core/perfdata/trace_input.h"

#include "core/base/descriptor.h"
#include "core/base/units.h"
#include "core/perfdata/limits.h"

#include <archive.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace perfscope {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kCopyBytes = std::size_t{256} << 10;

struct OuterCompression {
    std::string_view magic;
    std::string_view name;
    int (*enable)(archive*);
};

constexpr std::array kOuterCompressions{
    OuterCompression{"\x1f\x8b"sv, "gzip", archive_read_support_filter_gzip},
    OuterCompression{"\xfd\x37zXZ\0"sv, "xz", archive_read_support_filter_xz},
    OuterCompression{"\x28\xb5\x2f\xfd"sv, "zstd", archive_read_support_filter_zstd},
    // pzstd begins with a skippable frame.
    OuterCompression{"\x50\x2a\x4d\x18"sv, "zstd", archive_read_support_filter_zstd},
    OuterCompression{"BZh"sv, "bzip2", archive_read_support_filter_bzip2},
};

std::shared_ptr<InputFile> spoolStream(const InputFile& stream, Progress& progress) {
    constexpr int kCancelCheckMilliseconds = 50;
    progress.beginStage("Receiving the trace");
    std::shared_ptr<InputFile> spool = InputFile::temporary();
    std::vector<std::byte> buffer(kCopyBytes);
    while (true) {
        progress.advance(0);
        pollfd waiting{.fd = stream.descriptor(), .events = POLLIN};
        if (poll(&waiting, 1, kCancelCheckMilliseconds) <= 0) {
            continue;
        }
        const ssize_t count = read(stream.descriptor(), buffer.data(), buffer.size());
        if (count == 0) {
            return spool;
        }
        if (count > 0) {
            spool->append(std::span(buffer).first(static_cast<std::size_t>(count)));
        } else if (errno != EINTR && errno != EAGAIN) {
            throw Error("reading failed: " + systemErrorText() + ".");
        }
    }
}

std::shared_ptr<InputFile> unpackWhole(const InputFile& packed, const OuterCompression& compression,
                                       Notices& notices, Progress& progress) {
    progress.beginStage(fmt::format("Unpacking {}", compression.name), packed.size());
    const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                        archive_read_free);
    compression.enable(reader.get());
    archive_read_support_format_raw(reader.get());
    archive_read_support_format_empty(reader.get());
    lseek(packed.descriptor(), 0, SEEK_SET);

    std::shared_ptr<InputFile> spool = InputFile::temporary();
    archive_entry* entry = nullptr;
    int status = archive_read_open_fd(reader.get(), packed.descriptor(), kCopyBytes);
    status = status == ARCHIVE_OK ? archive_read_next_header(reader.get(), &entry) : status;
    for (la_int64_t consumed = 0; status == ARCHIVE_OK;) {
        const void* block = nullptr;
        std::size_t size = 0;
        la_int64_t offset = 0;
        status = archive_read_data_block(reader.get(), &block, &size, &offset);
        if (status == ARCHIVE_OK) {
            spool->append({static_cast<const std::byte*>(block), size});
            requirePlausibleUnpacking(packed.size(), spool->size());
            const la_int64_t position = archive_filter_bytes(reader.get(), -1);
            progress.advance(static_cast<std::uint64_t>(position - consumed));
            consumed = position;
        }
    }
    if (status != ARCHIVE_EOF) {
        if (spool->size() == 0) {
            throw Error(fmt::format("its {} data is damaged or cut short.", compression.name));
        }
        notices.add(Severity::Damage,
                    fmt::format("The {} data is damaged or cut short; {} could be unpacked.",
                                compression.name, formatBytes(spool->size())));
    }
    return spool;
}

std::shared_ptr<InputFile> openPlainBytes(const std::filesystem::path& path, FileFacts& facts,
                                          Notices& notices, Progress& progress) {
    std::shared_ptr<InputFile> file = InputFile::open(path);
    if (file->isRegular()) {
        file->watch();
        facts.modified = std::max(facts.modified.value_or(0), file->modified());
    } else if (std::filesystem::is_character_file(path) || std::filesystem::is_directory(path)) {
        throw Error("it is neither a regular file nor a pipe.");
    } else {
        file = spoolStream(*file, progress);
    }
    facts.size += file->size();

    const std::vector<std::byte> start = file->readUpTo(0, sizeof(std::uint64_t));
    for (const OuterCompression& compression : kOuterCompressions) {
        if (asText(start).starts_with(compression.magic)) {
            facts.outerCompression = compression.name;
            return unpackWhole(*file, compression, notices, progress);
        }
    }
    return file;
}

} // namespace

TraceInput openTraceInput(const std::filesystem::path& path, Notices& notices, Progress& progress) {
    std::error_code ignored;
    const bool isFolder = path != "-" && std::filesystem::is_directory(path, ignored);
    TraceInput input{.facts = {.path = path}, .mainPath = isFolder ? path / "data" : path};
    if (isFolder && std::filesystem::status(input.mainPath, ignored).type() ==
                        std::filesystem::file_type::not_found) {
        throw Error(
            "it is a directory without the file `data` that `perf record --threads` writes.");
    }
    input.file = openPlainBytes(input.mainPath, input.facts, notices, progress);
    return input;
}

} // namespace perfscope
