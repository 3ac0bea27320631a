// One vCPU's AUX stream: 48-byte slots in a ring whose every lap ends in filler.
#pragma once

#include "core/decoders/dtl/dispatch_log.h"
#include "core/perfdata/byte_cursor.h"

#include <span>

namespace perfscope {

/// The bytes of one AUXTRACE record, and where they lie in the stream.
struct DtlPayload {
    std::uint64_t offset = 0;
    Bytes bytes;
};

/// One PERF_RECORD_AUX: what a poll of the hypervisor's buffer added to the stream.
struct DtlPoll {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    bool isTruncated = false;
};

struct DtlStream {
    /// From its boot record.
    std::optional<TimebaseClock> clock;
    /// In the order of the payloads, and still without times.
    Column<DispatchEntry> entries;
    /// Payloads that begin or end inside a slot.
    std::uint64_t raggedPayloads = 0;
};

/// The ring's size is not recorded, so it is found from the filler.
std::uint64_t dtlRingSize(std::span<const DtlPayload> payloads, std::span<const DtlPoll> polls);

/// `order` is the file's, which only the boot record has: entries are always big-endian.
DtlStream parseDtlStream(std::span<const DtlPayload> payloads, std::span<const DtlPoll> polls,
                         ByteOrder order);

} // namespace perfscope
