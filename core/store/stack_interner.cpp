#include "core/store/stack_interner.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>

namespace perfscope {
namespace {

constexpr unsigned kStackBlockBits = 19;
constexpr std::size_t kStackBlockWords = std::size_t{1} << kStackBlockBits;
constexpr std::size_t kMostStackBlocks = std::size_t{1} << (32 - kStackBlockBits);
constexpr std::size_t kStackHeaderWords = 2;
constexpr FrameId kLengthOfEmptyStack{0};

} // namespace

StackInterner::StackInterner() : blocks_(kMostStackBlocks) {}

const FrameId* StackInterner::wordsAt(Slot slot) const {
    const auto place = static_cast<std::uint32_t>(slot);
    return blocks_[place >> kStackBlockBits].data() + place % kStackBlockWords;
}

bool StackInterner::holds(Slot slot, std::uint32_t hash, std::span<const FrameId> frames) const {
    if (slot >> 32 != hash) {
        return false;
    }
    const FrameId* words = wordsAt(slot);
    return indexOf(words[1]) == frames.size() &&
           std::memcmp(words + kStackHeaderWords, frames.data(), frames.size_bytes()) == 0;
}

std::uint32_t StackInterner::store(std::span<const FrameId> frames, Local& local) {
    const std::size_t size = kStackHeaderWords + frames.size();
    if (size >= local.room_) {
        const std::size_t block = blockCount_++;
        if (block >= kMostStackBlocks) {
            throw Error("The trace's distinct stacks take more than the limit of 16 GiB.");
        }
        blocks_[block].resize(kStackBlockWords);
        local.next_ = static_cast<std::uint32_t>(block << kStackBlockBits);
        local.room_ = kStackBlockWords;
    }
    const std::uint32_t place = local.next_;
    FrameId* words = blocks_[place >> kStackBlockBits].data() + place % kStackBlockWords;
    words[0] = FrameId{stackCount_++};
    words[1] = static_cast<FrameId>(frames.size());
    // No stored stack has the id 0, so that ends the block.
    *std::ranges::copy(frames, words + kStackHeaderWords).out = FrameId{0};
    local.next_ += static_cast<std::uint32_t>(size);
    local.room_ -= size;
    return place;
}

void StackInterner::grow(Shard& shard) {
    std::vector<Slot> slots(std::max<std::size_t>(2 * shard.slots.size(), 16));
    for (const Slot slot : shard.slots) {
        if (slot != 0) {
            std::size_t index = slot >> 32 & (slots.size() - 1);
            while (slots[index] != 0) {
                index = (index + 1) & (slots.size() - 1);
            }
            slots[index] = slot;
        }
    }
    shard.slots = std::move(slots);
}

StackId StackInterner::intern(std::span<const FrameId> frames, Local& local) {
    if (frames.empty()) {
        return kEmptyStack;
    }
    const std::uint64_t fullHash = XXH3_64bits(frames.data(), frames.size_bytes());
    const std::uint32_t hash = static_cast<std::uint32_t>(fullHash) | 1U << 31;
    Slot& recent = local.recent_[hash % Local::kRecentCount];
    if (!holds(recent, hash, frames)) {
        Shard& shard = shards_[(fullHash >> 32) % kShardCount];
        const std::scoped_lock lock(shard.mutex);
        if (shard.used * 4 >= shard.slots.size() * 3) {
            grow(shard);
        }
        const std::size_t mask = shard.slots.size() - 1;
        std::size_t index = hash & mask;
        while (shard.slots[index] != 0 && !holds(shard.slots[index], hash, frames)) {
            index = (index + 1) & mask;
        }
        if (shard.slots[index] == 0) {
            shard.slots[index] = Slot{hash} << 32 | store(frames, local);
            ++shard.used;
        }
        recent = shard.slots[index];
    }
    return static_cast<StackId>(*wordsAt(recent));
}

void StackInterner::release(StackTable& table) {
    for (Shard& shard : shards_) {
        shard.slots = std::vector<Slot>();
    }
    blocks_.resize(blockCount_);
    table.starts.resize(stackCount_);
    table.starts[indexOf(kEmptyStack)] = &kLengthOfEmptyStack;
    parallelFor(blocks_.size(), [&](std::size_t block) {
        for (const FrameId* words = blocks_[block].data(); words[0] != FrameId{0};
             words += kStackHeaderWords + indexOf(words[1])) {
            table.starts[indexOf(words[0])] = words + 1;
        }
    });
    table.blocks = std::move(blocks_);
}

} // namespace perfscope
