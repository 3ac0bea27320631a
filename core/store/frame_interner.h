// Gives each distinct frame an id. Every address of every callchain passes through here.
#pragma once

#include "core/store/address_spaces.h"
#include "core/store/stacks.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <atomic>
#include <mutex>

namespace perfscope {

/// Safe from any thread.
class FrameInterner {
public:
    FrameId intern(const Frame& frame);
    IdVector<FrameId, Frame> release();

private:
    static constexpr std::size_t kShardCount = 64;
    using Key = std::pair<Address, std::uint64_t>;
    struct alignas(64) Shard {
        std::mutex mutex;
        absl::flat_hash_map<Key, FrameId> ids;
    };

    std::array<Shard, kShardCount> shards_;
    std::atomic<std::uint32_t> count_ = 0;
};

/// One thread's memory of the addresses that it has resolved.
class FrameCache {
public:
    FrameCache(const AddressSpaces& spaces, FrameInterner& frames);

    FrameId frameAt(Address address, SpaceVersion version, CpuMode mode, FrameKind kind) {
        const std::uint32_t tag = tagOf(version.space, mode, kind);
        std::size_t slot = (address + (std::uint64_t{tag} << 40)) * kGoldenRatio >> shift_;
        for (;; slot = (slot + 1) & (entries_.size() - 1)) {
            const Entry& entry = entries_[slot];
            if (entry.address == address && entry.tag == tag) [[likely]] {
                if (version.number - entry.validFrom < entry.validCount) [[likely]] {
                    return entry.frame;
                }
                break;
            }
            if (entry.validCount == 0) {
                break;
            }
        }
        return resolve(entries_[slot], {.address = address, .mode = mode, .kind = kind}, version);
    }

private:
    static constexpr std::uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
    /// Free while `validCount` is 0.
    struct Entry {
        Address address = 0;
        std::uint32_t tag = 0;
        std::uint32_t validFrom = 0;
        std::uint32_t validCount = 0;
        FrameId frame{};
    };

    /// Spaces may share a tag, since they share no version numbers.
    static std::uint32_t tagOf(SpaceId space, CpuMode mode, FrameKind kind) {
        return static_cast<std::uint32_t>(space) << 5 | static_cast<std::uint32_t>(mode) << 2 |
               static_cast<std::uint32_t>(kind);
    }
    FrameId resolve(Entry& entry, Frame frame, SpaceVersion version);
    void restart(std::size_t size);

    const AddressSpaces& spaces_;
    FrameInterner& frames_;
    std::vector<Entry> entries_;
    std::size_t used_ = 0;
    unsigned shift_ = 0;
};

} // namespace perfscope
