// Walks the records of a trace's files, as far as they are whole.
#pragma once

#include "core/perfdata/record_collector.h"
#include "core/perfdata/record_unpacker.h"

#include <optional>
#include <string>

namespace perfscope {

class RecordScanner {
public:
    struct Result {
        /// The end of the last whole record.
        FileOffset reached = 0;
        /// Why that is not the end, as the start of a sentence; empty if it is.
        std::string problem;
    };

    RecordScanner(Recording& recording, RecordCollector& collector, Progress& progress);

    /// Adds the file to the recording's store and collects the records in [begin, end).
    Result scan(const std::shared_ptr<InputFile>& file, FileOffset begin, FileOffset end);

private:
    /// Returns where the next record begins, which a payload may put beyond `window`.
    FileOffset scanWindow(Bytes window, RecordLocation start);
    void unpack(RecordHeader header, ByteCursor body);
    /// Returns the size of what follows a record of one of the two types that have a payload.
    std::uint64_t readPayload(RecordHeader header, ByteCursor body, RecordLocation payload);

    Recording& recording_;
    RecordCollector& collector_;
    Progress& progress_;
    RecordSpool spool_;

    // These describe the file being scanned.
    std::optional<RecordUnpacker> unpacker_;
    FileOffset end_ = 0;
    std::string problem_;
};

} // namespace perfscope
