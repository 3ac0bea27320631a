// Writes small traces of memory samples, as `perf c2c record` makes them.
#pragma once

#include "tests/support/trace_writer.h"

namespace perfscope::test {

/// Words that Intel's kernel driver gives.
inline constexpr std::uint64_t kLoadFromL1 = 0x268100142;
inline constexpr std::uint64_t kLoadFromRam = 0x1a68101042;
inline constexpr std::uint64_t kLoadFromRemoteRam = 0x3a68102042;
inline constexpr std::uint64_t kLoadWithHitm = 0x668800842;
inline constexpr std::uint64_t kLoadWithRemoteHitm = 0x2668808042;
inline constexpr std::uint64_t kStoreToL1 = 0x268100144;
inline constexpr std::uint64_t kNoDataSource = 0x1e05080021;

struct AccessSpec {
    Address address = 0;
    std::uint64_t source = kLoadFromL1;
    std::uint64_t weight = 0;
    std::int32_t tid = 100;
    std::int32_t pid = 100;
    std::uint64_t transaction = 0;
    Address physicalAddress = 0;
};

/// Event 0 has the loads and event 1 the stores. Samples come a microsecond apart.
class MemoryTraceWriter : public TraceWriter {
public:
    MemoryTraceWriter() {
        using enum SampleBit;
        const auto fields = usualSampleType({Addr, PhysAddr, DataSrc, WeightStruct, Transaction});
        addEvent({.name = "loads", .type = kRawEvent, .config = 0x1cd, .sampleType = fields});
        addEvent({.name = "stores", .type = kRawEvent, .config = 0x2cd, .sampleType = fields});
    }

    void mapData(std::int32_t pid, MappingSpec mapping) {
        mapping.executable = false;
        map({.pid = pid, .tid = pid, .time = ++time_}, mapping);
    }

    void access(const AccessSpec& spec, int count = 1) {
        for (int index = 0; index < count; ++index) {
            time_ += 1000;
            sample({.at = {spec.pid, spec.tid, time_, static_cast<std::uint32_t>(spec.tid % 4),
                           spec.source == kStoreToL1 ? 1U : 0U},
                    .ip = 0x401000,
                    .addr = spec.address,
                    .weight = spec.weight,
                    .dataSrc = spec.source,
                    .transaction = spec.transaction,
                    .physAddr = spec.physicalAddress});
        }
    }

private:
    Nanoseconds time_ = 1'000'000;
};

} // namespace perfscope::test
