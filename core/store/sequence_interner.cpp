#include "core/store/sequence_interner.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <thread>

namespace perfscope {
namespace {

constexpr unsigned kBlockBits = 19;
constexpr std::size_t kBlockWords = std::size_t{1} << kBlockBits;
constexpr std::size_t kFirstBlockWords = kBlockWords / 2;
constexpr std::size_t kMostBlocks = std::size_t{1} << (32 - kBlockBits);
constexpr std::size_t kHeaderWords = 2;
constexpr std::size_t kWordsPerCacheLine = 16;
/// The place in a slot whose sequence is still being stored.
constexpr std::uint32_t kBeingStored = 0xffff'ffff;
constexpr SequenceInterner::Word kZeroWord{0};

std::uint32_t hashInSlot(std::uint64_t slot) {
    return static_cast<std::uint32_t>(slot >> 32);
}

} // namespace

std::uint32_t SequenceInterner::Batch::add(Sequence sequence) {
    words_.append_range(sequence);
    ends_.push_back(static_cast<std::uint32_t>(words_.size()));
    return static_cast<std::uint32_t>(ends_.size() - 1);
}

SequenceInterner::Sequence SequenceInterner::Batch::operator[](std::size_t place) const {
    const std::uint32_t begin = place == 0 ? 0 : ends_[place - 1];
    return Sequence(words_).subspan(begin, ends_[place] - begin);
}

SequenceInterner::SequenceInterner() : slots_(1024, 0), blocks_(kMostBlocks) {}

SequenceInterner::Word* SequenceInterner::wordsAt(Slot slot) {
    const auto place = static_cast<std::uint32_t>(slot);
    return blocks_[place >> kBlockBits].data() + place % kBlockWords;
}

void SequenceInterner::grow() {
    constexpr std::size_t kSmallTable = std::size_t{1} << 20;
    const std::scoped_lock lock(mutex_);
    while (isCrowded()) {
        const std::size_t size = slots_.size() * (slots_.size() < kSmallTable ? 4 : 2);
        const Column<Slot> old = std::exchange(slots_, Column<Slot>(size, 0));
        for (const Slot slot : old) {
            if (slot != 0) {
                std::size_t index = homeOf(hashInSlot(slot));
                while (slots_[index] != 0) {
                    index = (index + 1) & (size - 1);
                }
                slots_[index] = slot;
            }
        }
    }
}

void SequenceInterner::makeRoom(std::size_t wordCount, Batch& batch) {
    if (kHeaderWords + wordCount < batch.room_) {
        return;
    }
    const std::size_t block = blockCount_++;
    if (block >= kMostBlocks) {
        throw Error("The trace's distinct stacks take more than the limit of 16 GiB.");
    }
    // A small trace must not take a huge page for each thread.
    const std::size_t words =
        batch.next_ == 0 && wordCount < kFirstBlockWords / 2 ? kFirstBlockWords : kBlockWords;
    blocks_[block].resize(words);
    blocks_[block].front() = kZeroWord;
    batch.next_ = static_cast<std::uint32_t>(block << kBlockBits);
    batch.room_ = words;
}

SequenceInterner::Slot SequenceInterner::store(std::uint32_t hash, Sequence sequence,
                                               Batch& batch) {
    const Slot slot = Slot{hash} << 32 | batch.next_;
    Word* words = wordsAt(slot);
    words[0] = Word{idCount_.fetch_add(1, std::memory_order_relaxed)};
    words[1] = static_cast<Word>(sequence.size());
    // No stored sequence has the id 0, so that ends the block.
    *std::ranges::copy(sequence, words + kHeaderWords).out = kZeroWord;
    batch.next_ += static_cast<std::uint32_t>(kHeaderWords + sequence.size());
    batch.room_ -= kHeaderWords + sequence.size();
    return slot;
}

std::uint32_t SequenceInterner::idOf(std::uint32_t hash, Sequence sequence, Batch& batch,
                                     std::size_t& added) {
    // Nothing may throw while a slot is marked, or other threads would wait for ever.
    makeRoom(sequence.size(), batch);
    const Slot marked = Slot{hash} << 32 | kBeingStored;
    for (std::size_t index = homeOf(hash);; index = (index + 1) & (slots_.size() - 1)) {
        const std::atomic_ref<Slot> place(slots_[index]);
        Slot slot = place.load(std::memory_order_acquire);
        if (slot == 0 && place.compare_exchange_strong(slot, marked, std::memory_order_acquire)) {
            slot = store(hash, sequence, batch);
            place.store(slot, std::memory_order_release);
            ++added;
            return static_cast<std::uint32_t>(*wordsAt(slot));
        }
        for (; slot == marked; slot = place.load(std::memory_order_acquire)) {
            std::this_thread::yield();
        }
        if (hashInSlot(slot) == hash) {
            const Word* words = wordsAt(slot);
            if (indexOf(words[1]) == sequence.size() &&
                std::memcmp(words + kHeaderWords, sequence.data(), sequence.size_bytes()) == 0) {
                return static_cast<std::uint32_t>(words[0]);
            }
        }
    }
}

std::span<const std::uint32_t> SequenceInterner::intern(Batch& batch) {
    const std::size_t count = batch.size();
    claimed_ += count;
    std::shared_lock lock(mutex_);
    while (isCrowded()) {
        lock.unlock();
        grow();
        lock.lock();
    }
    batch.hashes_.resize(count);
    for (std::size_t place = 0; place < count; ++place) {
        batch.hashes_[place] = static_cast<std::uint32_t>(
                                   XXH3_64bits(batch[place].data(), batch[place].size_bytes())) |
                               1U;
        __builtin_prefetch(&slots_[homeOf(batch.hashes_[place])]);
    }
    for (std::size_t place = 0; place < count; ++place) {
        const std::uint32_t hash = batch.hashes_[place];
        const auto slotAt = [&](std::size_t index) {
            return std::atomic_ref(slots_[index & (slots_.size() - 1)])
                .load(std::memory_order_acquire);
        };
        Slot slot = slotAt(homeOf(hash));
        slot = hashInSlot(slot) == hash ? slot : slotAt(homeOf(hash) + 1);
        if (hashInSlot(slot) == hash && static_cast<std::uint32_t>(slot) != kBeingStored) {
            __builtin_prefetch(wordsAt(slot));
            __builtin_prefetch(wordsAt(slot) +
                               std::min(batch[place].size() + 1, kWordsPerCacheLine));
        }
    }
    batch.ids_.resize(count);
    std::size_t added = 0;
    for (std::size_t place = 0; place < count; ++place) {
        batch.ids_[place] =
            batch[place].empty() ? 0 : idOf(batch.hashes_[place], batch[place], batch, added);
    }
    claimed_ -= count - added;
    batch.words_.clear();
    batch.ends_.clear();
    return batch.ids_;
}

SequenceInterner::Stored SequenceInterner::release() {
    slots_ = Column<Slot>();
    blocks_.resize(blockCount_);
    Stored stored{Column<const Word*>(idCount_), std::move(blocks_)};
    stored.starts.front() = &kZeroWord;
    parallelFor(stored.blocks.size(), [&](std::size_t block) {
        for (const Word* words = stored.blocks[block].data(); words[0] != kZeroWord;
             words += kHeaderWords + indexOf(words[1])) {
            stored.starts[indexOf(words[0])] = words + 1;
        }
    });
    return stored;
}

} // namespace perfscope
