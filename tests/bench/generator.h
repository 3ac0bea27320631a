// Writes traces that are too large, or from machines too large, to record.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace perfscope::test {

struct TraceShape {
    /// "cpu", "memory", "syscalls" or "dispatch".
    std::string kind;
    /// Every process maps this program, so that the frames have names.
    std::filesystem::path program;
    std::uint64_t samples = 1'000'000;
    std::uint64_t stacks = 100'000;
    std::uint32_t threads = 1000;
    std::uint32_t processes = 10;
    /// In each process.
    std::uint32_t mappings = 10;
    std::uint32_t cpus = 64;
};

void generateTrace(const TraceShape& shape, const std::filesystem::path& path);

} // namespace perfscope::test
