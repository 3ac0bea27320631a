// The files that hold a trace's records: its own, and temporary ones for unpacked input.
#pragma once

#include "core/perfdata/records.h"

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace perfscope {

class InputFile;

/// Reading is safe from any thread.
class RecordStore {
public:
    /// Returns the file's number in a RecordLocation.
    std::size_t add(std::shared_ptr<InputFile> file);

    /// Fills all of `into`, or throws Error.
    void read(RecordLocation from, std::span<std::byte> into) const;
    std::vector<std::byte> read(RecordLocation from, std::uint64_t size) const;
    /// Fills as much of `into` as the file has, and returns that part.
    Bytes readUpTo(RecordLocation from, std::span<std::byte> into) const;
    /// The whole record, with its header.
    std::vector<std::byte> readRecord(RecordLocation from, ByteOrder order) const;

    /// Throws Error if bytes that were read at load may have changed. Call it after a late read.
    void requireUnchanged() const;

private:
    std::vector<std::shared_ptr<InputFile>> files_;
};

} // namespace perfscope
