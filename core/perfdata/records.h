// The records of a trace other than samples.
#pragma once

#include "core/base/ids.h"
#include "core/perfdata/byte_cursor.h"
#include "core/perfdata/limits.h"

#include <cstdint>
#include <vector>

namespace perfscope {

enum class RecordType : std::uint32_t {
    Mmap = 1,
    Lost,
    Comm,
    Exit,
    Throttle,
    Unthrottle,
    Fork,
    Read,
    Sample,
    Mmap2,
    Aux,
    ItraceStart,
    LostSamples,
    Switch,
    SwitchCpuWide,
    Namespaces,
    Ksymbol,
    BpfEvent,
    Cgroup,
    TextPoke,
    AuxOutputHardwareId,
    CallchainDeferred,
    // The rest are written by the tool, not the kernel, and have no trailer.
    HeaderAttr = 64,
    HeaderEventType,
    HeaderTracingData,
    HeaderBuildId,
    FinishedRound,
    IdIndex,
    AuxtraceInfo,
    Auxtrace,
    AuxtraceError,
    ThreadMap,
    CpuMap,
    StatConfig,
    Stat,
    StatRound,
    EventUpdate,
    TimeConv,
    HeaderFeature,
    Compressed,
    FinishedInit,
    Compressed2,
    BpfMetadata,
    SchedstatCpu,
    SchedstatDomain,
};

enum class CpuMode : std::uint8_t { Unknown, Kernel, User, Hypervisor, GuestKernel, GuestUser };

struct RecordHeader {
    static constexpr std::size_t kSize = 8;

    RecordType type{};
    std::uint16_t misc = 0;
    std::uint16_t size = 0;

    /// Text and noise fail this, and records of types that are still to be invented pass.
    bool isPlausible() const {
        return size >= kSize && type != RecordType{} && type <= RecordType{UINT16_MAX};
    }

    static RecordHeader at(const std::byte* bytes, ByteOrder order) {
        return {static_cast<RecordType>(loadInteger<std::uint32_t>(bytes, order)),
                loadInteger<std::uint16_t>(bytes + 4, order),
                loadInteger<std::uint16_t>(bytes + 6, order)};
    }
};

/// In the `misc` of a Comm record: the name comes from an exec.
inline constexpr std::uint16_t kExecFlag = 0x2000;

inline CpuMode cpuModeOf(std::uint16_t misc) {
    const auto mode = static_cast<CpuMode>(misc & 7U);
    return mode <= CpuMode::GuestUser ? mode : CpuMode::Unknown;
}

/// kNoCpu for -1, which means "any", and beyond the limit.
inline CpuNumber checkedCpu(std::uint64_t cpu) {
    return cpu < kMostCpus ? static_cast<CpuNumber>(cpu) : kNoCpu;
}

/// Where bytes lie among the files of a RecordStore.
class RecordLocation {
public:
    RecordLocation() = default;
    constexpr RecordLocation(std::size_t file, FileOffset offset)
        : packed_(static_cast<std::uint64_t>(file) << kOffsetBits | offset) {}

    std::size_t file() const { return packed_ >> kOffsetBits; }
    FileOffset offset() const { return bitField(packed_, 0, kOffsetBits); }
    RecordLocation operator+(std::uint64_t bytes) const { return {file(), offset() + bytes}; }
    auto operator<=>(const RecordLocation&) const = default;

private:
    static constexpr unsigned kOffsetBits = 48;
    std::uint64_t packed_;
};

inline constexpr std::int32_t kNoTid = -1;

/// perf stamps the off-CPU totals at the end of a file with times from here up.
inline constexpr Nanoseconds kFirstOffCpuTotalTime = 0xffff'ffff'0000'0000;

/// A record that describes the run: a mapping, a rename, a context switch, a loss.
struct SideBandRecord {
    /// What follows the header, without the trailer.
    Bytes body;
    /// From the trailer; with none, that of the record before. A position in a timeless trace.
    Nanoseconds time = 0;
    /// The trailer's sample id, or 0.
    std::uint64_t id = 0;
    std::int32_t pid = kNoTid;
    std::int32_t tid = kNoTid;
    RecordType type{};
    std::uint16_t misc = 0;
    CpuNumber cpu = kNoCpu;
};

/// One AUXTRACE record. Its payload stays in the file.
struct AuxBuffer {
    RecordLocation payload;
    std::uint64_t size = 0;
    /// The payload's position in its ring's stream.
    std::uint64_t streamOffset = 0;
    std::uint64_t reference = 0;
    std::uint32_t ring = 0;
    std::int32_t tid = kNoTid;
    CpuNumber cpu = kNoCpu;
};

/// The AUXTRACE_INFO record, and the buffers in file order.
struct AuxTrace {
    std::uint32_t kind = 0;
    std::vector<std::uint64_t> parameters;
    std::vector<AuxBuffer> buffers;
};

} // namespace perfscope
