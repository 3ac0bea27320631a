#include "core/perfdata/record_unpacker.h"

#include <cstring>

namespace perfscope {
namespace {

constexpr std::size_t kUnpackBufferBytes = std::size_t{512} << 10;

} // namespace

RecordUnpacker::RecordUnpacker(RecordCollector& collector, RecordSpool& spool, ByteOrder order)
    : collector_(collector),
      spool_(spool),
      order_(order),
      stream_(ZSTD_createDCtx(), ZSTD_freeDCtx),
      buffer_(kUnpackBufferBytes) {
    if (!stream_) {
        throw std::bad_alloc();
    }
}

bool RecordUnpacker::add(Bytes packed) {
    spool_.packedBytes += packed.size();
    ZSTD_inBuffer input{packed.data(), packed.size(), 0};
    // A full buffer may leave output in the decoder although the input is used up.
    for (bool isFull = true; !isDamaged_ && (isFull || input.pos < input.size);) {
        ZSTD_outBuffer output{buffer_.data(), buffer_.size(), filled_};
        isDamaged_ = ZSTD_isError(ZSTD_decompressStream(stream_.get(), &output, &input)) != 0;
        filled_ = output.pos;
        collectWholeRecords();
        isFull = filled_ == buffer_.size();
        if (isFull) {
            spoolCollected();
        }
    }
    return !isDamaged_;
}

bool RecordUnpacker::finish() {
    spoolCollected();
    return !isDamaged_ && filled_ == 0;
}

void RecordUnpacker::collectWholeRecords() {
    const RecordLocation start(spool_.number, spool_.file->size());
    while (filled_ - collected_ >= RecordHeader::kSize) {
        const auto header = RecordHeader::at(buffer_.data() + collected_, order_);
        if (!header.isPlausible()) {
            isDamaged_ = true;
            return;
        }
        if (header.size > filled_ - collected_) {
            return;
        }
        collector_.add(header, Bytes(buffer_).subspan(collected_, header.size), start + collected_);
        collected_ += header.size;
        collected_ += collector_.addMoreSamples(
            Bytes(buffer_).subspan(collected_, filled_ - collected_), start + collected_);
    }
}

void RecordUnpacker::spoolCollected() {
    spool_.file->append(Bytes(buffer_).first(collected_));
    requirePlausibleUnpacking(spool_.packedBytes, spool_.file->size());
    std::memmove(buffer_.data(), buffer_.data() + collected_, filled_ - collected_);
    filled_ -= collected_;
    collected_ = 0;
}

} // namespace perfscope
