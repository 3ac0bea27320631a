// Finds what a JIT compiler logged, and makes symbols of it.
#pragma once

#include "core/symbols/binary_symbols.h"
#include "core/symbols/files/file_bytes.h"
#include "core/symbols/files/file_finder.h"
#include "core/symbols/files/search_places.h"
#include "core/symbols/jit/jitdump.h"

namespace perfscope {

struct JitLog {
    /// Null when no dump was found. It holds the bytes that `dump` refers to.
    std::shared_ptr<FileBytes> file;
    Jitdump dump;
};

/// `marker` is the mapping of the dump itself.
JitLog findJitLog(const Binary& marker, const FileFinder& finder);

/// A function's offset is that of its code in the dump.
BinarySymbols jitLogSymbols(const JitLog& log);

/// From the perf-PID.map of the process that mapped this anonymous memory.
BinarySymbols perfMapSymbols(const RecordedBinary& memory, const FileFinder& finder);

} // namespace perfscope
