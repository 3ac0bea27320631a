#include "core/decoders/memory/data_source.h"

#include "core/base/ids.h"
#include "core/decoders/memory/bit_names.h"
#include "core/perfdata/byte_cursor.h"

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

struct SourceBits {
    unsigned low;
    unsigned width;

    std::uint16_t of(std::uint64_t word) const { return bitField(word, low, width); }
    std::uint64_t holding(std::uint64_t value) const { return bitField(value, 0, width) << low; }
};
constexpr SourceBits kOperationBits{0, 5};
constexpr SourceBits kLevelBits{5, 14};
constexpr SourceBits kSnoopBits{19, 5};
constexpr SourceBits kLockBits{24, 2};
constexpr SourceBits kTlbBits{26, 7};
constexpr SourceBits kLevelNumberBits{33, 4};
constexpr SourceBits kRemoteBits{37, 1};
constexpr SourceBits kMoreSnoopBits{38, 2};
constexpr SourceBits kBlockedBits{40, 3};
constexpr SourceBits kHopsBits{43, 3};
constexpr SourceBits kRegionBits{46, 5};

using enum MemoryLevel;

constexpr std::array<std::string_view, kMemoryLevelCount> kLevelNames{
    "L0",      "L1",          "LFB",       "L2",           "L2 MHB", "L3",
    "L4",      "MSC",         "any cache", "remote cache", "RAM",    "remote RAM",
    "PMEM",    "remote PMEM", "CXL",       "remote CXL",   "I/O",    "uncached",
    "L1 miss", "L2 miss",     "L3 miss",   "miss",         "unknown"};

constexpr std::array kLevelOfNumber{Unknown,         L1,  L2,         L3,     L4, L2MissBuffer,
                                    MemorySideCache, L0,  Uncached,   Cxl,    Io, SomeCache,
                                    FillBuffer,      Ram, Persistent, Unknown};
/// From kL1Bit on.
constexpr std::array kLevelOfBit{L1,        FillBuffer,  L2,          L3, Ram,     RemoteRam,
                                 RemoteRam, RemoteCache, RemoteCache, Io, Uncached};

MemoryLevel levelOfBits(unsigned bits) {
    MemoryLevel found = Unknown;
    for (std::size_t index = 0; index < kLevelOfBit.size(); ++index) {
        const MemoryLevel level = kLevelOfBit[index];
        if ((bits & DataSource::kL1Bit << index) == 0 || level == found) {
            continue;
        }
        if (found != Unknown && std::max(found, level) > RemoteCache) {
            return Unknown;
        }
        found = found == Unknown ? level : SomeCache;
    }
    return found;
}

MemoryLevel remoteLevel(MemoryLevel level) {
    if (level == Ram || level == Persistent || level == Cxl) {
        return static_cast<MemoryLevel>(indexOf(level) + 1);
    }
    return level <= SomeCache ? RemoteCache : level;
}

MemoryLevel missedLevel(MemoryLevel level) {
    switch (level) {
    case L1:
        return L1Miss;
    case L2:
        return L2Miss;
    case L3:
        return L3Miss;
    default:
        return OtherMiss;
    }
}

} // namespace

std::string_view memoryLevelName(MemoryLevel level) {
    return kLevelNames[indexOf(level)];
}

bool isRemoteMemory(MemoryLevel level) {
    return level == RemoteRam || level == RemotePersistent || level == RemoteCxl;
}

DataSource DataSource::decode(std::uint64_t word) {
    DataSource source;
    source.operation = kOperationBits.of(word);
    source.levelBits = kLevelBits.of(word);
    source.levelNumber = kLevelNumberBits.of(word);
    source.snoop = kSnoopBits.of(word) | kMoreSnoopBits.of(word) << kSnoopBits.width;
    source.lock = kLockBits.of(word);
    source.tlb = kTlbBits.of(word);
    source.remote = kRemoteBits.of(word) != 0;
    source.blocked = kBlockedBits.of(word);
    source.hops = kHopsBits.of(word);
    source.region = kRegionBits.of(word);
    return source;
}

std::uint64_t DataSource::encode() const {
    return kOperationBits.holding(operation) | kLevelBits.holding(levelBits) |
           kLevelNumberBits.holding(levelNumber) | kSnoopBits.holding(snoop) |
           kMoreSnoopBits.holding(snoop >> kSnoopBits.width) | kLockBits.holding(lock) |
           kTlbBits.holding(tlb) | kRemoteBits.holding(remote ? 1 : 0) |
           kBlockedBits.holding(blocked) | kHopsBits.holding(hops) | kRegionBits.holding(region);
}

MemoryLevel DataSource::level() const {
    MemoryLevel found = kLevelOfNumber[levelNumber];
    if (found == Unknown) {
        found = levelOfBits(levelBits);
    }
    if ((levelBits & (kHit | kMiss)) == kMiss) {
        return missedLevel(found);
    }
    return remote ? remoteLevel(found) : found;
}

bool DataSource::isFromRemoteCache() const {
    if ((levelBits & kL3Bit) != 0 && !remote) {
        return false;
    }
    return (levelBits & (kRemoteCacheBit | kFarCacheBit)) != 0 || (remote && hops != kSameNode);
}

std::string DataSource::operationText() const {
    return namesOfBits(operation, kLoad, {"load", "store", "prefetch", "execute"}, " and ");
}

std::string DataSource::snoopText() const {
    return namesOfBits(snoop, kSnoopNone, {"none", "hit", "miss", "HITM", "forward", "peer"},
                       " or ");
}

std::string DataSource::tlbText() const {
    const std::string place = namesOfBits(tlb, kTlbL1, {"L1", "L2", "walker", "fault"}, " or ");
    const std::string outcome = namesOfBits(tlb, kHit, {"hit", "miss"}, " or ");
    return place + (place.empty() || outcome.empty() ? "" : " ") + outcome;
}

std::string DataSource::lockText() const {
    if ((lock & kLocked) != 0) {
        return "yes";
    }
    return lock == 0 && hasOperation() ? "no" : "";
}

std::string DataSource::blockedText() const {
    return namesOfBits(blocked, kBlockedOnData, {"data", "address"}, " and ");
}

std::string DataSource::hopsText() const {
    static constexpr std::array kDistances{"other core, same node", "other node, same socket",
                                           "other socket, same board", "other board"};
    if (hops >= kSameNode && hops <= kOtherBoard) {
        return kDistances[hops - kSameNode];
    }
    if ((levelBits & (kFarRamBit | kFarCacheBit)) != 0) {
        return "2 hops";
    }
    if ((levelBits & (kRemoteRamBit | kRemoteCacheBit)) != 0) {
        return "1 hop";
    }
    return remote ? "remote" : "";
}

std::string DataSource::regionText() const {
    static constexpr std::array kAgents{"",
                                        "",
                                        "local agent, shared cache",
                                        "local agent, non-shared cache",
                                        "other agent, I/O",
                                        "other agent, shared cache",
                                        "other agent, non-shared cache",
                                        "MMIO"};
    if (region < kAgents.size()) {
        return kAgents[region];
    }
    constexpr std::size_t kMemoryRegions = 8;
    const std::size_t number = region - kAgents.size();
    return number < kMemoryRegions ? "memory region " + std::to_string(number) : "";
}

} // namespace perfscope
