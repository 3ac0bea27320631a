// Parses jit-PID.dump, in which a runtime logs each piece of code that it compiles or moves.
#pragma once

#include "core/base/ids.h"
#include "core/perfdata/byte_cursor.h"

#include <optional>
#include <string_view>
#include <vector>

namespace perfscope {

/// The line of the code from `offset` up to the next entry.
struct JitLine {
    std::uint64_t offset = 0;
    std::uint32_t line = 0;
    std::string_view file;
};

struct JitFunction {
    std::string_view name;
    /// Where the dump holds its machine code.
    FileOffset codeOffset = 0;
    std::uint64_t size = 0;
    std::vector<JitLine> lines;
    /// Its own .eh_frame; empty where the runtime logged none.
    Bytes frameTable;
};

struct JitPlacement {
    /// Indexes Jitdump::functions.
    std::size_t function = 0;
    std::uint64_t time = 0;
    Address address = 0;
};

/// Its texts are views into the parsed bytes.
struct Jitdump {
    std::uint32_t elfMachine = 0;
    ByteOrder byteOrder = ByteOrder::native;
    std::uint64_t startTime = 0;
    /// Its times count processor ticks, and not nanoseconds of CLOCK_MONOTONIC.
    bool countsTicks = false;
    /// Ascending by `codeOffset`.
    std::vector<JitFunction> functions;
    std::vector<JitPlacement> placements;

    const JitFunction* functionAt(FileOffset offset) const;
};

/// Whether a mapped path is the mark by which a runtime announces its dump.
bool isJitdumpPath(std::string_view path);

/// Absent when the bytes are no jitdump. A dump that ends early gives what it holds.
std::optional<Jitdump> parseJitdump(Bytes bytes);

} // namespace perfscope
