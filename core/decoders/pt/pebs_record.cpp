#include "core/decoders/pt/pebs_record.h"

#include "core/decoders/memory/transaction.h"

namespace perfscope {
namespace {

constexpr unsigned kRegisterBlock = 1;
constexpr unsigned kBasicBlock = 4;
constexpr unsigned kMemoryBlock = 5;
constexpr std::array<unsigned, 3> kBranchBlocks{8, 9, 10};
constexpr unsigned kXmmBlock = 16;

enum BasicItem : unsigned { kIpItem, kCountersItem, kTscItem };
enum MemoryItem : unsigned { kAddressItem, kAuxiliaryItem, kLatencyItem, kTsxItem };
constexpr unsigned kIpRegisterItem = 1;
constexpr unsigned kAxRegisterItem = 2;

/// Pairs of perf's register number and the item that holds it, by rising number.
constexpr auto kRegisterItems = std::to_array<std::pair<unsigned, unsigned>>({{0, 2},
                                                                              {1, 5},
                                                                              {2, 3},
                                                                              {3, 4},
                                                                              {4, 8},
                                                                              {5, 9},
                                                                              {6, 7},
                                                                              {7, 6},
                                                                              {8, 1},
                                                                              {9, 0},
                                                                              {16, 10},
                                                                              {17, 11},
                                                                              {18, 12},
                                                                              {19, 13},
                                                                              {20, 14},
                                                                              {21, 15},
                                                                              {22, 16},
                                                                              {23, 17}});
constexpr unsigned kFirstXmmNumber = 32;

struct PebsOrigin {
    std::uint16_t levelBit;
    std::uint8_t levelNumber;
    std::uint8_t snoop;
    bool remote = false;
};

using DS = DataSource;
constexpr std::uint8_t kNoneOrMiss = DS::kSnoopNone | DS::kSnoopMiss;

constexpr std::array<PebsOrigin, 16> kGracemontOrigins{{
    {0, DS::kL3, DS::kNotAvailable},
    {DS::kL1Bit, DS::kL1, DS::kSnoopNone},
    {DS::kFillBufferBit, DS::kFillBuffer, DS::kSnoopNone},
    {DS::kL2Bit, DS::kL2, DS::kSnoopNone},
    {DS::kL3Bit, DS::kL3, DS::kSnoopNone},
    {DS::kL3Bit, DS::kL3, DS::kSnoopHit},
    {DS::kL3Bit, DS::kL3, DS::kSnoopHitModified},
    {DS::kL3Bit, DS::kL3, DS::kSnoopHitModified},
    {DS::kL3Bit, DS::kL3, DS::kSnoopForward},
    {DS::kRemoteCacheBit, DS::kL3, DS::kSnoopHitModified, true},
    {DS::kRamBit, DS::kRam, DS::kSnoopHit},
    {DS::kRemoteRamBit, DS::kL3, DS::kSnoopHit, true},
    {DS::kRamBit, DS::kRam, kNoneOrMiss},
    {DS::kRemoteRamBit, DS::kRam, kNoneOrMiss, true},
    {DS::kIoBit, DS::kNoLevel, DS::kSnoopNone},
    {DS::kUncachedBit, DS::kNoLevel, DS::kSnoopNone},
}};

constexpr std::array<PebsOrigin, 16> kCrestmontOrigins = [] {
    auto origins = kGracemontOrigins;
    origins[5].snoop = DS::kSnoopMiss;
    origins[6].snoop = DS::kSnoopHit;
    origins[7].snoop = DS::kSnoopForward;
    origins[8].snoop = DS::kSnoopHitModified;
    origins[10].snoop = DS::kSnoopNone;
    origins[11] = {0, DS::kRam, DS::kSnoopNone, true};
    origins[12] = {0, DS::kRam, DS::kSnoopForward, true};
    origins[13] = {0, DS::kRam, DS::kSnoopHitModified, true};
    return origins;
}();

} // namespace

PebsCore pebsCoreOf(std::string_view cpuid) {
    if (cpuid.starts_with("GenuineIntel,6,190,")) {
        return PebsCore::Gracemont;
    }
    return cpuid.starts_with("GenuineIntel,6,175,") || cpuid.starts_with("GenuineIntel,6,182,")
               ? PebsCore::Crestmont
               : PebsCore::Other;
}

std::uint8_t pebsOperationOf(const EventAttr& attr) {
    constexpr std::uint64_t kLoadLatency = 0x05d0;
    constexpr std::uint64_t kStoreLatency = 0x06d0;
    const std::uint64_t code = attr.type == kRawEvent ? bitField(attr.config, 0, 16) : 0;
    if (code == kLoadLatency || code == kStoreLatency) {
        return code == kLoadLatency ? DS::kLoad : DS::kStore;
    }
    return DS::kNotAvailable;
}

DataSource pebsDataSource(PebsCore core, std::uint64_t auxiliary) {
    const bool isGracemont = core == PebsCore::Gracemont;
    const std::uint64_t code = bitField(auxiliary, 0, 4);
    const PebsOrigin& origin = (isGracemont ? kGracemontOrigins : kCrestmontOrigins)[code];
    const auto status = [&](unsigned bit) {
        return bitField(auxiliary, (isGracemont ? 4 : 5) + bit, 1) != 0;
    };
    DataSource source;
    source.operation = DS::kLoad;
    source.levelBits = origin.levelBit | (code == 0 ? DS::kMiss : DS::kHit);
    source.levelNumber = origin.levelNumber;
    source.snoop = origin.snoop;
    source.remote = origin.remote;
    source.lock = status(0) ? DS::kLocked : 0;
    source.tlb = status(1) ? DS::kTlbL2 | DS::kMiss : DS::kTlbL1 | DS::kTlbL2 | DS::kHit;
    source.blocked = status(2) ? DS::kBlockedOnData : DS::kNotAvailable;
    return source;
}

void PebsRecord::set(unsigned blockType, unsigned item, std::uint64_t value, bool isNarrow) {
    if (blockType < kBlockTypes) {
        present_[blockType] |= 1U << item;
        values_[blockType][item] = value;
        hasNarrowRegisters_ = blockType == kRegisterBlock ? isNarrow : hasNarrowRegisters_;
    }
}

std::optional<std::uint64_t> PebsRecord::item(unsigned blockType, unsigned number) const {
    return bitField(present_[blockType], number, 1) != 0 ? std::optional(values_[blockType][number])
                                                         : std::nullopt;
}

std::optional<std::uint64_t> PebsRecord::ip() const {
    const std::optional<std::uint64_t> basic = item(kBasicBlock, kIpItem);
    return basic ? basic : item(kRegisterBlock, kIpRegisterItem);
}

std::optional<std::uint64_t> PebsRecord::tsc() const {
    return item(kBasicBlock, kTscItem);
}

std::optional<std::uint64_t> PebsRecord::counters() const {
    return item(kBasicBlock, kCountersItem);
}

std::optional<std::uint64_t> PebsRecord::address() const {
    return item(kMemoryBlock, kAddressItem);
}

std::optional<std::uint64_t> PebsRecord::auxiliary() const {
    return item(kMemoryBlock, kAuxiliaryItem);
}

// Newer cores pack two latencies into the item, which shows in its upper half being used.
std::uint32_t PebsRecord::accessLatency() const {
    const std::uint64_t word = item(kMemoryBlock, kLatencyItem).value_or(0);
    return word > UINT32_MAX ? bitField(word, 32, 16) : word;
}

std::uint16_t PebsRecord::instructionLatency() const {
    const std::uint64_t word = item(kMemoryBlock, kLatencyItem).value_or(0);
    return word > UINT32_MAX ? bitField(word, 0, 16) : 0;
}

std::uint32_t PebsRecord::transactionCycles() const {
    return static_cast<std::uint32_t>(item(kMemoryBlock, kTsxItem).value_or(0));
}

std::uint64_t PebsRecord::transaction() const {
    const Transaction flags{bitField(item(kMemoryBlock, kTsxItem).value_or(0), 32, 8)};
    const std::uint64_t status = item(kRegisterBlock, kAxRegisterItem).value_or(0);
    const bool wasExplicit = flags.has(Transaction::kRestricted) && status % 2 == 1;
    return flags.word | (wasExplicit ? bitField(status, 24, 8) << Transaction::kCodeShift : 0);
}

PebsRegisters PebsRecord::registers() const {
    PebsRegisters registers{.is32Bit = hasNarrowRegisters_};
    const auto add = [&](unsigned number, std::optional<std::uint64_t> value) {
        if (value) {
            registers.mask |= std::uint64_t{1} << number;
            registers.values.push_back(*value);
        }
    };
    for (const auto& [number, source] : kRegisterItems) {
        add(number, item(kRegisterBlock, source));
    }
    for (unsigned half = 0; half < kItemsPerBlock; ++half) {
        add(kFirstXmmNumber + half, item(kXmmBlock, half));
    }
    return registers;
}

std::vector<std::uint64_t> PebsRecord::branches() const {
    std::vector<std::uint64_t> words;
    for (const unsigned block : kBranchBlocks) {
        for (unsigned first = 0; first + 2 < kItemsPerBlock; first += 3) {
            if (!item(block, first) || !item(block, first + 1) || !item(block, first + 2)) {
                continue;
            }
            // perf_branch_entry has: mispredicted, predicted, in transaction, abort, cycles.
            const std::uint64_t info = values_[block][first + 2];
            const std::uint64_t flags = (bitField(info, 63, 1) != 0 ? 1 : 2) |
                                        bitField(info, 62, 1) << 2 | bitField(info, 61, 1) << 3 |
                                        bitField(info, 0, 16) << 4;
            words.insert(words.end(), {values_[block][first], values_[block][first + 1], flags});
        }
    }
    return words;
}

} // namespace perfscope
