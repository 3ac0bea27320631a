// Reads the tracepoint formats that perf copies from tracefs into a trace.
#pragma once

#include "core/decoders/tracepoints/tracepoint_formats.h"

namespace perfscope {

struct TracingData {
    /// By the tracepoint's number, which is its event's `config`.
    std::map<std::uint64_t, TracepointFormat> formats;
    bool isDamaged = false;
    /// What all formats share. It has no events yet.
    TracepointFormats common;
};

TracingData parseTracingData(Bytes bytes);

} // namespace perfscope
