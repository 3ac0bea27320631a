// Gives each distinct sequence of frames an id, and stores it once.
#pragma once

#include "core/store/stacks.h"

#include <array>
#include <atomic>
#include <mutex>

namespace perfscope {

class StackInterner {
public:
    /// One for each thread: the block that it fills, and the stacks that it met last.
    class Local {
        friend StackInterner;
        static constexpr std::size_t kRecentCount = 4096;

        std::uint32_t next_ = 0;
        std::size_t room_ = 0;
        std::array<std::uint64_t, kRecentCount> recent_{};
    };

    StackInterner();

    /// Safe from any thread that brings its own `local`. Throws Error beyond the limit.
    StackId intern(std::span<const FrameId> frames, Local& local);
    /// Sets `starts` and `blocks`.
    void release(StackTable& table);

private:
    static constexpr std::size_t kShardCount = 256;
    /// A slot is a hash above a place in the blocks, where the id, length and frames lie; or 0.
    using Slot = std::uint64_t;
    struct alignas(64) Shard {
        std::mutex mutex;
        std::vector<Slot> slots;
        std::size_t used = 0;
    };

    const FrameId* wordsAt(Slot slot) const;
    bool holds(Slot slot, std::uint32_t hash, std::span<const FrameId> frames) const;
    std::uint32_t store(std::span<const FrameId> frames, Local& local);
    static void grow(Shard& shard);

    std::array<Shard, kShardCount> shards_;
    /// Sized at the start, so that a thread can add a block while others read theirs.
    std::vector<Column<FrameId>> blocks_;
    std::atomic<std::size_t> blockCount_ = 0;
    std::atomic<std::uint32_t> stackCount_ = 1;
};

} // namespace perfscope
