// A decoded sample record. Its variable parts are views into the record's bytes.
#pragma once

#include "core/perfdata/event_attr.h"
#include "core/perfdata/records.h"

#include <optional>

namespace perfscope {

/// Callchain entries from here up are not addresses: they say whose frames follow.
inline constexpr Address kFirstContextMarker = static_cast<Address>(-4095);
inline constexpr Address kHypervisorContext = static_cast<Address>(-32);
inline constexpr Address kKernelContext = static_cast<Address>(-128);
inline constexpr Address kUserContext = static_cast<Address>(-512);
inline constexpr Address kDeferredUserContext = static_cast<Address>(-640);
inline constexpr Address kGuestKernelContext = static_cast<Address>(-2176);
inline constexpr Address kGuestUserContext = static_cast<Address>(-2560);

struct Registers {
    /// Bit n is set when perf's register number n is among the values, which ascend.
    std::uint64_t mask = 0;
    Words values;
    bool is32Bit = false;
    /// The SIMD registers: vectors first, then predicates.
    Words simd;
    std::uint64_t vectorCount = 0;
    std::uint64_t vectorWords = 0;

    std::optional<std::uint64_t> value(unsigned number) const;
};

struct Branch {
    Address from = 0;
    Address to = 0;
    bool mispredicted = false;
    bool predicted = false;
    bool inTransaction = false;
    bool aborted = false;
    std::uint16_t cycles = 0;
};

/// Triples of from, to and flags, newest first.
struct BranchStack {
    Words words;
    ByteOrder order = ByteOrder::native;

    std::size_t size() const { return words.size() / 3; }
    Branch operator[](std::size_t index) const;
};

struct CounterValue {
    std::uint64_t value = 0;
    std::optional<std::uint64_t> id;
    std::optional<std::uint64_t> lost;
};

/// The counters read with a sample: the event's own, or its whole group's.
struct CounterRead {
    std::optional<Nanoseconds> timeEnabled;
    std::optional<Nanoseconds> timeRunning;
    BitSet<ReadBit> format;
    std::size_t count = 0;
    Words words;

    CounterValue operator[](std::size_t index) const;
};

struct Sample {
    /// The members that hold a value.
    BitSet<SampleBit> present;
    CpuMode mode = CpuMode::Unknown;
    bool exactIp = false;
    Address ip = 0;
    std::int32_t pid = kNoTid;
    std::int32_t tid = kNoTid;
    Nanoseconds time = 0;
    Address addr = 0;
    std::uint64_t id = 0;
    std::uint64_t streamId = 0;
    std::uint32_t cpu = 0;
    std::uint64_t period = 0;
    CounterRead counters;
    Words callchain;
    Bytes raw;
    BranchStack branches;
    Registers userRegisters;
    /// Only the part that the kernel filled.
    Bytes userStack;
    /// With WeightStruct: the weight in bits 0-31, then two parts of 16 bits.
    std::uint64_t weight = 0;
    std::uint64_t dataSrc = 0;
    std::uint64_t transaction = 0;
    Registers interruptRegisters;
    Address physAddr = 0;
    std::uint64_t cgroup = 0;
    std::uint64_t dataPageSize = 0;
    std::uint64_t codePageSize = 0;
    Bytes aux;

    bool has(SampleBit bit) const { return present.has(bit); }
};

/// `record` begins with its header. Members that are not present keep their values, so that a
/// loop can reuse one Sample. Throws Truncated.
void parseSample(const EventAttr& attr, Bytes record, ByteOrder order, Sample& sample);

} // namespace perfscope
