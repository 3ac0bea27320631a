// The kernel's perf_mem_data_src word: what an access did, and where its data was found.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perfscope {

/// Where an access was served, nearest first. One of these is each sample's `mem.level`.
enum class MemoryLevel : std::uint8_t {
    L0,
    L1,
    FillBuffer,
    L2,
    L2MissBuffer,
    L3,
    L4,
    MemorySideCache,
    SomeCache,
    RemoteCache,
    Ram,
    RemoteRam,
    Persistent,
    RemotePersistent,
    Cxl,
    RemoteCxl,
    Io,
    Uncached,
    L1Miss,
    L2Miss,
    L3Miss,
    OtherMiss,
    Unknown,
};
inline constexpr std::size_t kMemoryLevelCount = static_cast<std::size_t>(MemoryLevel::Unknown) + 1;

std::string_view memoryLevelName(MemoryLevel level);
/// Whether the data came from the memory of another node.
bool isRemoteMemory(MemoryLevel level);

/// The members are the word's bit-fields. Each defaults to "not available".
struct DataSource {
    static constexpr std::uint8_t kNotAvailable = 1;
    /// Of both `levelBits` and `tlb`.
    static constexpr std::uint8_t kHit = 2;
    static constexpr std::uint8_t kMiss = 4;

    enum Operation : std::uint8_t { kLoad = 2, kStore = 4, kPrefetch = 8, kExecute = 16 };
    enum LevelBit : std::uint16_t {
        kL1Bit = 0x8,
        kFillBufferBit = 0x10,
        kL2Bit = 0x20,
        kL3Bit = 0x40,
        kRamBit = 0x80,
        kRemoteRamBit = 0x100,
        kFarRamBit = 0x200,
        kRemoteCacheBit = 0x400,
        kFarCacheBit = 0x800,
        kIoBit = 0x1000,
        kUncachedBit = 0x2000,
    };
    enum LevelNumber : std::uint8_t {
        kL1 = 1,
        kL2,
        kL3,
        kUncached = 8,
        kCxl,
        kIo,
        kAnyCache,
        kFillBuffer,
        kRam,
        kPersistent,
        kNoLevel,
    };
    /// The kernel's two snoop fields, side by side.
    enum Snoop : std::uint8_t {
        kSnoopNone = 2,
        kSnoopHit = 4,
        kSnoopMiss = 8,
        kSnoopHitModified = 16,
        kSnoopForward = 32,
        kSnoopPeer = 64,
    };
    enum Tlb : std::uint8_t { kTlbL1 = 8, kTlbL2 = 16, kTlbWalker = 32, kTlbFault = 64 };
    enum Hops : std::uint8_t { kSameNode = 1, kSameSocket, kSameBoard, kOtherBoard };
    static constexpr std::uint8_t kLocked = 2;
    static constexpr std::uint8_t kBlockedOnData = 2;

    std::uint8_t operation = kNotAvailable;
    std::uint16_t levelBits = kNotAvailable;
    std::uint8_t levelNumber = kNoLevel;
    std::uint8_t snoop = kNotAvailable;
    std::uint8_t lock = kNotAvailable;
    std::uint8_t tlb = kNotAvailable;
    bool remote = false;
    std::uint8_t blocked = 0;
    std::uint8_t hops = 0;
    std::uint8_t region = 0;

    static DataSource decode(std::uint64_t word);
    std::uint64_t encode() const;

    bool hasOperation() const { return operation > kNotAvailable; }
    /// The level's number counts where there is one, as in perf, and otherwise its bits.
    MemoryLevel level() const;
    /// Whether a cache that held the line lay in another node, by the rules of `perf c2c`.
    bool isFromRemoteCache() const;

    /// Each is empty when the hardware did not say.
    std::string operationText() const;
    std::string snoopText() const;
    std::string tlbText() const;
    std::string lockText() const;
    std::string blockedText() const;
    std::string hopsText() const;
    std::string regionText() const;
};

} // namespace perfscope
