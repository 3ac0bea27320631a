// Gives each distinct sequence of words an id, and stores it once. Looking one up misses the
// cache twice, so they are looked up in batches, whose misses overlap.
#pragma once

#include "core/base/column.h"
#include "core/base/ids.h"

#include <atomic>
#include <shared_mutex>
#include <span>
#include <vector>

namespace perfscope {

class SequenceInterner {
public:
    /// Most sequences are stacks, which are handed on without a copy.
    using Word = FrameId;
    using Sequence = std::span<const Word>;

    /// Each thread has its own.
    class Batch {
    public:
        /// Returns the sequence's place in the batch.
        std::uint32_t add(Sequence sequence);
        std::size_t size() const { return ends_.size(); }
        std::span<Word> words() { return words_; }

    private:
        friend SequenceInterner;
        Sequence operator[](std::size_t place) const;

        std::vector<Word> words_;
        std::vector<std::uint32_t> ends_;
        std::vector<std::uint32_t> hashes_;
        std::vector<std::uint32_t> ids_;
        /// The free part of the block that this thread fills.
        std::uint32_t next_ = 0;
        std::size_t room_ = 0;
    };

    struct Stored {
        /// By id: the sequence's length, which its words follow. Id 0 is the empty one.
        Column<const Word*> starts;
        std::vector<Column<Word>> blocks;
    };

    SequenceInterner();

    /// Empties the batch, and returns the ids by place; they last until its next use. Safe from
    /// any thread. Throws Error beyond the limit.
    std::span<const std::uint32_t> intern(Batch& batch);
    Stored release();

private:
    /// A hash above a place in the blocks, where the id, length and words lie; 0 when free.
    using Slot = std::uint64_t;

    std::size_t homeOf(std::uint32_t hash) const {
        return std::uint64_t{hash} * slots_.size() >> 32;
    }
    Word* wordsAt(Slot slot);
    bool isCrowded() const { return 5 * claimed_ > 3 * slots_.size(); }
    void grow();
    void makeRoom(std::size_t wordCount, Batch& batch);
    Slot store(std::uint32_t hash, Sequence sequence, Batch& batch);
    std::uint32_t idOf(std::uint32_t hash, Sequence sequence, Batch& batch, std::size_t& added);

    /// Held shared for a batch, and exclusively to grow the table.
    std::shared_mutex mutex_;
    Column<Slot> slots_;
    /// The slots in use, and as many more as the running batches could need.
    std::atomic<std::size_t> claimed_ = 0;
    /// Sized at the start, so that a thread can add a block while others read theirs.
    std::vector<Column<Word>> blocks_;
    std::atomic<std::size_t> blockCount_ = 0;
    alignas(64) std::atomic<std::uint32_t> idCount_ = 1;
};

} // namespace perfscope
