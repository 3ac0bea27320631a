// The zstd stream that the compressed records of one file carry between them.
#pragma once

#include "core/perfdata/input_file.h"
#include "core/perfdata/record_collector.h"

#include <zstd.h>

#include <memory>
#include <vector>

namespace perfscope {

/// The temporary file that keeps unpacked records for later reads. All parts of a trace share it.
struct RecordSpool {
    std::shared_ptr<InputFile> file;
    std::size_t number = 0;
    std::uint64_t packedBytes = 0;
};

class RecordUnpacker {
public:
    RecordUnpacker(RecordCollector& collector, RecordSpool& spool, ByteOrder order);

    /// Collects the records that these bytes complete. Returns false, now and from then on, if
    /// the stream is damaged.
    bool add(Bytes packed);
    /// Writes out what is still buffered. Returns whether the stream ended with a whole record.
    bool finish();

private:
    void collectWholeRecords();
    void spoolCollected();

    RecordCollector& collector_;
    RecordSpool& spool_;
    ByteOrder order_;
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream_;
    std::vector<std::byte> buffer_;
    std::size_t filled_ = 0;
    std::size_t collected_ = 0;
    bool isDamaged_ = false;
};

} // namespace perfscope
