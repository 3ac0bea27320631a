#include "core/perfdata/record_store.h"

#include "core/perfdata/input_file.h"

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

[[noreturn]] void failAsChanged() {
    throw Error("The trace has changed on disk since it was opened. Reload it.");
}

} // namespace

std::size_t RecordStore::add(std::shared_ptr<InputFile> file) {
    files_.push_back(std::move(file));
    return files_.size() - 1;
}

Bytes RecordStore::readUpTo(RecordLocation from, std::span<std::byte> into) const {
    return files_[from.file()]->readUpTo(from.offset(), into);
}

void RecordStore::read(RecordLocation from, std::span<std::byte> into) const {
    if (readUpTo(from, into).size() != into.size()) {
        failAsChanged();
    }
}

std::vector<std::byte> RecordStore::read(RecordLocation from, std::uint64_t size) const {
    std::vector<std::byte> bytes = files_[from.file()]->readUpTo(from.offset(), size);
    if (bytes.size() != size) {
        failAsChanged();
    }
    return bytes;
}

std::vector<std::byte> RecordStore::readRecord(RecordLocation from, ByteOrder order) const {
    std::array<std::byte, RecordHeader::kSize> header{};
    read(from, header);
    return read(from, std::max<std::size_t>(RecordHeader::at(header.data(), order).size,
                                            RecordHeader::kSize));
}

void RecordStore::requireUnchanged() const {
    if (std::ranges::any_of(files_, &InputFile::hasChanged)) {
        failAsChanged();
    }
}

} // namespace perfscope
