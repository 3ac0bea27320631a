#include "core/perfdata/sample.h"

#include <algorithm>
#include <array>
#include <bit>

namespace perfscope {
namespace {

constexpr std::uint16_t kExactIpFlag = 1U << 14;
constexpr std::uint64_t kRegisterAbi32 = 1;
constexpr std::uint64_t kRegisterAbiSimd = 4;

std::size_t wordsPerCounter(BitSet<ReadBit> format) {
    return 1 + (format.has(ReadBit::Id) ? 1 : 0) + (format.has(ReadBit::Lost) ? 1 : 0);
}

CounterRead parseCounters(BitSet<ReadBit> format, ByteCursor& cursor) {
    CounterRead read{.format = format, .count = 1};
    const bool isGroup = format.has(ReadBit::Group);
    const Bytes start = cursor.rest();
    const std::uint64_t countOrValue = cursor.u64();
    if (format.has(ReadBit::TimeEnabled)) {
        read.timeEnabled = cursor.u64();
    }
    if (format.has(ReadBit::TimeRunning)) {
        read.timeRunning = cursor.u64();
    }
    if (isGroup) {
        read.count = cursor.checkedCount(countOrValue, sizeof(std::uint64_t));
        read.words = cursor.words(read.count * wordsPerCounter(format));
    } else {
        cursor.words(wordsPerCounter(format) - 1);
        read.words = Words(start.first(start.size() - cursor.remaining()), cursor.order());
    }
    return read;
}

BranchStack parseBranches(const EventAttr& attr, ByteCursor& cursor) {
    const std::size_t count = cursor.checkedCount(cursor.u64(), 3 * sizeof(std::uint64_t));
    if (attr.branchSampleType.has(BranchBit::HardwareIndex)) {
        cursor.skip(sizeof(std::uint64_t));
    }
    const BranchStack branches{cursor.words(3 * count), cursor.order()};
    if (attr.branchSampleType.has(BranchBit::Counters)) {
        cursor.words(count);
    }
    return branches;
}

Registers parseRegisters(std::uint64_t mask, ByteCursor& cursor) {
    const std::uint64_t abi = cursor.u64();
    if (abi == 0) {
        return {};
    }
    Registers registers{.mask = mask,
                        .values = cursor.words(static_cast<std::uint64_t>(std::popcount(mask))),
                        .is32Bit = (abi & kRegisterAbi32) != 0};
    if ((abi & kRegisterAbiSimd) != 0) {
        // A record holds under 2^13 words, which also keeps the products below from overflowing.
        const auto nextCount = [&] { return std::min<std::uint64_t>(cursor.u64(), UINT16_MAX); };
        registers.vectorCount = nextCount();
        registers.vectorWords = nextCount();
        const std::uint64_t predicateCount = nextCount();
        const std::uint64_t predicateWords = nextCount();
        registers.simd = cursor.words(registers.vectorCount * registers.vectorWords +
                                      predicateCount * predicateWords);
    }
    return registers;
}

Bytes parseUserStack(ByteCursor& cursor) {
    const Bytes dump = cursor.take(cursor.u64());
    return dump.empty() ? dump : ByteCursor(dump, cursor.order()).take(cursor.u64());
}

void parseFieldsAfterCallchain(const EventAttr& attr, ByteCursor& cursor, Sample& sample) {
    using enum SampleBit;
    const auto readWord = [&](SampleBit bit, std::uint64_t& into) {
        if (sample.has(bit)) {
            into = cursor.u64();
        }
    };
    if (sample.has(Raw)) {
        sample.raw = cursor.take(cursor.u32());
    }
    if (sample.has(BranchStack)) {
        sample.branches = parseBranches(attr, cursor);
    }
    if (sample.has(RegsUser)) {
        sample.userRegisters = parseRegisters(attr.userRegisterMask, cursor);
    }
    if (sample.has(StackUser)) {
        sample.userStack = parseUserStack(cursor);
    }
    readWord(sample.has(Weight) ? Weight : WeightStruct, sample.weight);
    readWord(DataSrc, sample.dataSrc);
    readWord(Transaction, sample.transaction);
    if (sample.has(RegsIntr)) {
        sample.interruptRegisters = parseRegisters(attr.interruptRegisterMask, cursor);
    }
    readWord(PhysAddr, sample.physAddr);
    readWord(Cgroup, sample.cgroup);
    readWord(DataPageSize, sample.dataPageSize);
    readWord(CodePageSize, sample.codePageSize);
    if (sample.has(Aux)) {
        sample.aux = cursor.take(cursor.u64());
    }
}

} // namespace

std::optional<std::uint64_t> Registers::value(unsigned number) const {
    if (number >= 64 || (mask >> number & 1) == 0) {
        return std::nullopt;
    }
    return values[static_cast<std::size_t>(std::popcount(mask & ((1ULL << number) - 1)))];
}

Branch BranchStack::operator[](std::size_t index) const {
    constexpr std::array<unsigned, 5> kFlagWidths{1, 1, 1, 1, 16};
    const std::uint64_t flags = normalizeBitFields(words[3 * index + 2], kFlagWidths, order);
    return {.from = words[3 * index],
            .to = words[3 * index + 1],
            .mispredicted = bitField(flags, 0, 1) != 0,
            .predicted = bitField(flags, 1, 1) != 0,
            .inTransaction = bitField(flags, 2, 1) != 0,
            .aborted = bitField(flags, 3, 1) != 0,
            .cycles = static_cast<std::uint16_t>(bitField(flags, 4, 16))};
}

CounterValue CounterRead::operator[](std::size_t index) const {
    const std::size_t stride = wordsPerCounter(format);
    CounterValue counter{.value = words[index * stride]};
    // Outside a group, the times lie between the value and its id.
    std::size_t next = format.has(ReadBit::Group) ? index * stride + 1 : words.size() - stride + 1;
    if (format.has(ReadBit::Id)) {
        counter.id = words[next++];
    }
    if (format.has(ReadBit::Lost)) {
        counter.lost = words[next];
    }
    return counter;
}

// Flattened, so that the cursor stays in registers.
[[gnu::flatten]] void parseSample(const EventAttr& attr, Bytes record, ByteOrder order,
                                  Sample& sample) {
    using enum SampleBit;
    ByteCursor cursor(record, order);
    const std::uint16_t misc =
        RecordHeader::at(cursor.take(RecordHeader::kSize).data(), order).misc;
    const BitSet<SampleBit> present = attr.readableFields();
    sample.present = present;
    sample.mode = cpuModeOf(misc);
    sample.exactIp = (misc & kExactIpFlag) != 0;
    const auto readWord = [&](SampleBit bit, std::uint64_t& into) {
        if (present.has(bit)) {
            into = cursor.u64();
        }
    };
    readWord(Identifier, sample.id);
    readWord(Ip, sample.ip);
    if (present.has(Tid)) {
        sample.pid = cursor.i32();
        sample.tid = cursor.i32();
    }
    readWord(Time, sample.time);
    readWord(Addr, sample.addr);
    // From 6.16 on, perf leaves this word out of its off-CPU totals. The next one is 0 in those.
    const bool lacksId = present.has(Id) && present.has(Time) &&
                         sample.time >= kFirstOffCpuTotalTime && attr.isBpfOutput() &&
                         present.has(Raw) && ByteCursor(cursor).u64() == 0;
    if (lacksId) [[unlikely]] {
        sample.id = 0;
    } else {
        readWord(Id, sample.id);
    }
    readWord(StreamId, sample.streamId);
    if (present.has(Cpu)) {
        sample.cpu = cursor.u32();
        cursor.skip(sizeof(std::uint32_t));
    }
    readWord(Period, sample.period);
    if (present.has(Read)) {
        sample.counters = parseCounters(attr.readFormat, cursor);
    }
    if (present.has(Callchain)) {
        sample.callchain = cursor.words(cursor.u64());
    }
    if ((present.bits & ~bitsOf({Identifier}).bits) >= bitsOf({Raw}).bits) {
        parseFieldsAfterCallchain(attr, cursor, sample);
    }
}

} // namespace perfscope
