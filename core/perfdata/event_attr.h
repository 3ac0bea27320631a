// How an event was configured, which also fixes the layout of its records.
#pragma once

#include "core/perfdata/byte_cursor.h"

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

namespace perfscope {

/// The bits of perf_event_attr.sample_type.
enum class SampleBit : unsigned {
    Ip,
    Tid,
    Time,
    Addr,
    Read,
    Callchain,
    Id,
    Cpu,
    Period,
    StreamId,
    Raw,
    BranchStack,
    RegsUser,
    StackUser,
    Weight,
    DataSrc,
    Identifier,
    Transaction,
    RegsIntr,
    PhysAddr,
    Aux,
    Cgroup,
    DataPageSize,
    CodePageSize,
    WeightStruct,
};

enum class ReadBit : unsigned { TimeEnabled, TimeRunning, Id, Group, Lost };

enum class AttrFlag : unsigned {
    Inherit = 1,
    ExcludeUser = 4,
    ExcludeKernel = 5,
    ExcludeHypervisor = 6,
    Frequency = 10,
    EnableOnExec = 12,
    MmapData = 17,
    SampleIdAll = 18,
    UseClockId = 25,
    ContextSwitch = 26,
    WriteBackward = 27,
    AuxOutput = 31,
    DeferCallchain = 38,
};

/// The bits of perf_event_attr.branch_sample_type that change how a branch stack is read.
enum class BranchBit : unsigned { CallStack = 11, HardwareIndex = 17, Counters = 19 };

template <typename Bit>
struct BitSet {
    std::uint64_t bits = 0;

    constexpr bool has(Bit bit) const { return (bits >> static_cast<unsigned>(bit) & 1) != 0; }
    constexpr void set(Bit bit) { bits |= std::uint64_t{1} << static_cast<unsigned>(bit); }
    constexpr void clear(Bit bit) { bits &= ~(std::uint64_t{1} << static_cast<unsigned>(bit)); }
    bool operator==(const BitSet&) const = default;
};

template <typename Bit>
constexpr BitSet<Bit> bitsOf(std::initializer_list<Bit> bits) {
    BitSet<Bit> set;
    for (const Bit bit : bits) {
        set.set(bit);
    }
    return set;
}

/// The values of perf_event_attr.type that are the same on every machine.
inline constexpr std::uint32_t kHardwareEvent = 0;
inline constexpr std::uint32_t kSoftwareEvent = 1;
inline constexpr std::uint32_t kTracepointEvent = 2;
inline constexpr std::uint32_t kCacheEvent = 3;
inline constexpr std::uint32_t kRawEvent = 4;
inline constexpr std::uint32_t kBreakpointEvent = 5;
inline constexpr std::uint32_t kSynthesizedEvent = 0x8000'0000;
inline constexpr std::uint64_t kBpfOutputConfig = 10;

struct EventAttr {
    std::uint32_t type = 0;
    std::uint64_t config = 0;
    std::uint64_t config1 = 0;
    std::uint64_t config2 = 0;
    /// A frequency when AttrFlag::Frequency is set.
    std::uint64_t samplePeriod = 0;
    BitSet<SampleBit> sampleType;
    BitSet<ReadBit> readFormat;
    BitSet<AttrFlag> flags;
    BitSet<BranchBit> branchSampleType;
    unsigned preciseIp = 0;
    std::uint64_t userRegisterMask = 0;
    std::uint64_t interruptRegisterMask = 0;
    std::uint32_t userStackSize = 0;
    std::int32_t clockId = 0;

    bool samples(SampleBit bit) const { return sampleType.has(bit); }
    /// What a BPF program writes, as that of `--off-cpu` does.
    bool isBpfOutput() const { return type == kSoftwareEvent && config == kBpfOutputConfig; }
    /// cpu-clock or task-clock, whose periods are nanoseconds.
    bool isCpuClock() const { return type == kSoftwareEvent && config <= 1; }
    /// The fields that can be found in a sample. An unknown one may lie anywhere after the period.
    BitSet<SampleBit> readableFields() const {
        constexpr std::uint64_t kKnown =
            (2ULL << static_cast<unsigned>(SampleBit::WeightStruct)) - 1;
        constexpr auto kLeading = bitsOf({SampleBit::Identifier, SampleBit::Ip, SampleBit::Tid,
                                          SampleBit::Time, SampleBit::Addr, SampleBit::Id,
                                          SampleBit::StreamId, SampleBit::Cpu, SampleBit::Period});
        return {sampleType.bits > kKnown ? sampleType.bits & kLeading.bits : sampleType.bits};
    }
    /// Whether each sample holds counter values that say whose they are. Each value that moved
    /// then stands for a sample of its own event.
    bool samplesCounters() const {
        return readableFields().has(SampleBit::Read) && readFormat.has(ReadBit::Id);
    }
    /// The period of a sample that carries none.
    std::uint64_t defaultPeriod() const {
        return flags.has(AttrFlag::Frequency) ? 1 : samplePeriod;
    }
};

/// One opened descriptor of an event. `cpu` and `tid` are -1 for "any", absent when unrecorded.
struct SampleId {
    std::uint64_t id = 0;
    std::optional<std::uint64_t> ring;
    std::optional<std::int64_t> cpu;
    std::optional<std::int64_t> tid;
};

struct EventDescription {
    EventAttr attr;
    std::string name;
    std::vector<SampleId> ids;
};

/// Reads an attr of any size; members that it is too old to have are 0.
EventAttr parseEventAttr(Bytes bytes, ByteOrder order);

/// Big-endian compilers lay out bit-fields from the top. Returns the little-endian layout of a
/// word whose leading fields have these widths, and whose others are single bits.
std::uint64_t normalizeBitFields(std::uint64_t word, std::span<const unsigned> widths,
                                 ByteOrder order);

/// perf's name for an event whose trace does not record one.
std::string defaultEventName(const EventAttr& attr);

} // namespace perfscope
