// Finds the PEBS records in the bytes of one PT stream.
#pragma once

#include "core/decoders/pt/pebs_record.h"
#include "core/decoders/pt/pt_clock.h"

#include <functional>

namespace perfscope {

/// Where the stream stood when a record ended.
struct PebsContext {
    /// Of the record's first packet, counted over all the bytes that the parser was given.
    std::uint64_t position = 0;
    std::uint64_t size = 0;
    /// A TSC value; 0 when unknown.
    std::uint64_t clock = 0;
    /// The address of the last FUP or TIP; 0 when there was none.
    std::uint64_t lastIp = 0;
};

struct PtLosses {
    std::uint64_t overflows = 0;
    /// Records that began and never ended, other than at corrupt bytes.
    std::uint64_t cutRecords = 0;
    std::uint64_t corruptStretches = 0;
    std::uint64_t corruptBytes = 0;

    void add(const PtLosses& other);
};

/// Blocks, and even packets, may span the pieces that it is fed.
class PebsStreamParser {
public:
    using Visitor = std::function<void(const PebsRecord&, const PebsContext&)>;

    /// Unless `startsAtPacket`, the bytes before the first synchronisation point are skipped.
    PebsStreamParser(const PtClockRates& rates, Visitor visit, bool startsAtPacket = false);

    /// `reference` is a TSC from near these bytes.
    void feed(Bytes bytes, std::uint64_t reference);
    /// The next bytes, if any, do not continue the last.
    void interrupt();

    const PtLosses& losses() const { return losses_; }

private:
    /// Returns how many of the bytes, which begin at `position_`, it has finished with.
    std::size_t parse(Bytes bytes, std::size_t offset);
    std::size_t parsePackets(Bytes bytes, std::size_t offset);
    void take(const PtPacket& packet, std::uint64_t position);
    void beginBlock(const PtPacket& packet, std::uint64_t position);
    void abandonRecord();
    void deliver();

    PtClock clock_;
    Visitor visit_;
    PtLosses losses_;
    /// Between pieces: the last `parsed_` bytes, in which a PSB may yet turn out to begin, and then
    /// those that are still to be parsed.
    std::vector<std::byte> window_;
    std::size_t parsed_ = 0;
    std::uint64_t position_ = 0;
    bool isSynchronised_;
    bool isCorrupt_ = false;
    bool followsCyc_ = false;
    std::uint64_t lastIp_ = 0;
    std::uint64_t lastPsb_ = 0;

    PebsRecord record_;
    PebsContext context_;
    unsigned blockType_ = 0;
    /// 0 outside a block.
    unsigned itemBytes_ = 0;
    bool awaitsFup_ = false;
};

} // namespace perfscope
