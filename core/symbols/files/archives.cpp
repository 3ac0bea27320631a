#include "core/symbols/files/archives.h"

#include "core/perfdata/input_file.h"

#include <archive.h>
#include <archive_entry.h>

namespace perfscope {
namespace {

using ArchiveReader = std::unique_ptr<archive, decltype(&archive_read_free)>;

ArchiveReader openArchive(Bytes bytes, int (*supportFormat)(archive*)) {
    ArchiveReader reader(archive_read_new(), &archive_read_free);
    // Named one by one, because some of libarchive's other filters run programs.
    for (const auto support :
         {archive_read_support_filter_bzip2, archive_read_support_filter_gzip,
          archive_read_support_filter_xz, archive_read_support_filter_zstd, supportFormat}) {
        support(reader.get());
    }
    if (archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) {
        reader.reset();
    }
    return reader;
}

/// Spools the present member to a nameless file, so that only the pages in use take memory.
std::shared_ptr<FileBytes> readMember(archive* reader, std::string name,
                                      const std::stop_token& stop) {
    constexpr std::uint64_t kLargestMember = std::uint64_t{8} << 30;
    constexpr std::size_t kBlockSize = 1 << 18;
    std::vector<std::byte> block(kBlockSize);
    try {
        const auto spool = InputFile::temporary();
        la_ssize_t count = 0;
        while ((count = archive_read_data(reader, block.data(), block.size())) > 0 &&
               spool->size() < kLargestMember) {
            throwIfStopped(stop);
            spool->append(Bytes(block).first(static_cast<std::size_t>(count)));
        }
        return count == 0 ? FileBytes::map(spool->descriptor(), std::move(name)) : nullptr;
    } catch (const Error&) {
        // Without temporary space the binary is reported as missing; the trace still opens.
        return nullptr;
    }
}

} // namespace

std::shared_ptr<FileBytes> decompress(Bytes bytes, std::string name) {
    const ArchiveReader reader = openArchive(bytes, archive_read_support_format_raw);
    archive_entry* entry = nullptr;
    if (!reader || archive_read_next_header(reader.get(), &entry) != ARCHIVE_OK ||
        archive_filter_code(reader.get(), 0) == ARCHIVE_FILTER_NONE) {
        return nullptr;
    }
    return readMember(reader.get(), std::move(name), {});
}

BundledFiles readPerfArchive(const FileBytes& bundle, const std::set<BuildId>& wanted,
                             const std::stop_token& stop) {
    BundledFiles files;
    const ArchiveReader reader = openArchive(bundle.bytes(), archive_read_support_format_tar);
    archive_entry* entry = nullptr;
    while (reader && archive_read_next_header(reader.get(), &entry) >= ARCHIVE_WARN) {
        throwIfStopped(stop);
        if (archive_entry_pathname(entry) == nullptr || archive_entry_filetype(entry) != AE_IFREG) {
            continue;
        }
        // PATH/ID/elf since perf 4.8, and PATH/ID before.
        const std::filesystem::path path = archive_entry_pathname(entry);
        const BuildId id =
            wanted.contains(path.filename()) ? path.filename() : path.parent_path().filename();
        if (!wanted.contains(id)) {
            continue;
        }
        if (auto member = readMember(reader.get(), bundle.name() + ":" + path.string(), stop)) {
            files.emplace(id, std::move(member));
        }
    }
    return files;
}

} // namespace perfscope
