#include "core/export/gzip_writer.h"

#include <new>

namespace perfscope {

GzipWriter::GzipWriter(OutputFile& out) : out_(out) {
    constexpr int kWithGzipHeader = 16;
    constexpr std::size_t kBufferBytes = std::size_t{1} << 18;
    buffer_.resize(kBufferBytes);
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + kWithGzipHeader, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
    }
}

void GzipWriter::compress(std::string_view bytes, int flush) {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
        stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
        stream_.avail_out = static_cast<uInt>(buffer_.size());
        deflate(&stream_, flush);
        out_.write({buffer_.data(), buffer_.size() - stream_.avail_out});
    } while (stream_.avail_out == 0);
}

} // namespace perfscope
