#include "core/store/row_set.h"

#include <cstring>
#include <numeric>

namespace perfscope {

std::optional<std::size_t> RowSet::positionOf(RowIndex row) const {
    const std::size_t position =
        listed_.empty()
            ? std::size_t{row} - first_
            : static_cast<std::size_t>(std::ranges::lower_bound(listed_, row) - listed_.begin());
    return position < size_ && (*this)[position] == row ? std::optional(position) : std::nullopt;
}

RowSet RowSet::part(std::size_t begin, std::size_t end) const {
    begin = std::min(begin, size_);
    RowSet some = *this;
    some.first_ += begin;
    some.size_ = std::min(end, size_) - begin;
    some.listed_ = listed_.empty() ? listed_ : listed_.subspan(begin, some.size_);
    return some;
}

RowSet::Block RowSet::slice(std::size_t begin, std::size_t end,
                            std::vector<RowIndex>& scratch) const {
    if (!listed_.empty()) {
        return listed_.subspan(begin, end - begin);
    }
    scratch.resize(end - begin);
    std::ranges::iota(scratch, static_cast<RowIndex>(first_ + begin));
    return scratch;
}

void RowSet::forEachBlock(const std::stop_token& stop,
                          const std::function<void(std::size_t position, Block)>& visit) const {
    parallelBlocks(size_, kBlockSize, [&](std::size_t begin, std::size_t end) {
        throwIfStopped(stop);
        std::vector<RowIndex> scratch;
        visit(begin, slice(begin, end, scratch));
    });
}

RowSet RowSet::where(const std::stop_token& stop,
                     const std::function<void(Block, std::vector<RowIndex>& kept)>& keep) const {
    // Each block's rows are written at its own position, and then moved together. A whole block is
    // not written yet, so keeping every row touches no memory.
    Column<RowIndex> listed(size_);
    std::vector<std::size_t> counts(blockCount(size_, kBlockSize));
    forEachBlock(stop, [&](std::size_t position, Block block) {
        std::vector<RowIndex> kept;
        keep(block, kept);
        std::copy_n(kept.begin(), kept.size() == block.size() ? 0 : kept.size(),
                    listed.data() + position);
        counts[position / kBlockSize] = kept.size();
    });
    if (std::reduce(counts.begin(), counts.end()) == size_) {
        return *this;
    }
    std::size_t total = 0;
    std::vector<RowIndex> scratch;
    for (std::size_t block = 0; block < counts.size(); ++block) {
        const std::size_t begin = block * kBlockSize;
        const std::size_t end = std::min(begin + kBlockSize, size_);
        std::memmove(listed.data() + total,
                     counts[block] == end - begin ? slice(begin, end, scratch).data()
                                                  : listed.data() + begin,
                     counts[block] * sizeof(RowIndex));
        total += counts[block];
    }
    listed.resize(total);
    if (total < listed.capacity() / 2) {
        listed.shrink_to_fit();
    }
    return RowSet(std::move(listed));
}

} // namespace perfscope
