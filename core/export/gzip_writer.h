// Compresses bytes into a file as one gzip stream.
#pragma once

#include "core/base/output_file.h"

#include <zlib.h>

#include <string>
#include <string_view>

namespace perfscope {

class GzipWriter {
public:
    explicit GzipWriter(OutputFile& out);
    GzipWriter(const GzipWriter&) = delete;
    GzipWriter& operator=(const GzipWriter&) = delete;
    ~GzipWriter() { deflateEnd(&stream_); }

    void write(std::string_view bytes) { compress(bytes, Z_NO_FLUSH); }
    void finish() { compress({}, Z_FINISH); }

private:
    void compress(std::string_view bytes, int flush);

    OutputFile& out_;
    z_stream stream_{};
    std::string buffer_;
};

} // namespace perfscope
