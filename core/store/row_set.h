// Some rows of a table, in some order. An unbroken run of them takes no memory, and copies
// share theirs.
#pragma once

#include "core/base/column.h"
#include "core/base/errors.h"
#include "core/base/ids.h"
#include "core/base/parallel.h"

#include <algorithm>
#include <memory>
#include <span>

namespace perfscope {

class RowSet {
public:
    /// A size at which the fields of a block stay in the cache.
    static constexpr std::size_t kBlockSize = 8192;
    using Block = std::span<const RowIndex>;

    RowSet() = default;
    RowSet(RowIndex begin, RowIndex end) : first_(begin), size_(end - begin) {}
    explicit RowSet(Column<RowIndex> rows)
        : size_(rows.size()),
          owner_(std::make_shared<Column<RowIndex>>(std::move(rows))),
          listed_(*owner_) {}

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    RowIndex operator[](std::size_t position) const {
        return listed_.empty() ? static_cast<RowIndex>(first_ + position) : listed_[position];
    }
    /// For rows that ascend.
    std::optional<std::size_t> positionOf(RowIndex row) const;

    /// Those at the positions [begin, end), as far as there are any.
    RowSet part(std::size_t begin, std::size_t end) const;
    /// The rows at the positions [begin, end). `scratch` may be used to hold them.
    Block slice(std::size_t begin, std::size_t end, std::vector<RowIndex>& scratch) const;

    /// Visits blocks of kBlockSize rows in a parallelFor, with each block's first position.
    void forEachBlock(const std::stop_token& stop,
                      const std::function<void(std::size_t position, Block)>& visit) const;

    /// The rows that `keep` appends to its list, block by block and in parallel.
    RowSet where(const std::stop_token& stop,
                 const std::function<void(Block, std::vector<RowIndex>& kept)>& keep) const;

    /// The same for a `test` of one row.
    template <typename Test>
    RowSet whereEach(const std::stop_token& stop, Test test) const {
        return where(stop, [&](Block block, std::vector<RowIndex>& kept) {
            kept.resize(block.size());
            kept.erase(std::ranges::copy_if(block, kept.begin(), test).out, kept.end());
        });
    }

    /// parallelParts and parallelReduce over the blocks, with `add(part, block)`.
    template <typename Part, typename Add>
    std::vector<Part> parts(const std::stop_token& stop, const Part& empty, Add add) const {
        return parallelParts(size_, kBlockSize, empty, onBlocks<Part>(stop, add));
    }
    template <typename Part, typename Add, typename Merge>
    Part reduce(const std::stop_token& stop, const Part& empty, Add add, Merge merge) const {
        return parallelReduce(size_, kBlockSize, empty, onBlocks<Part>(stop, add), merge);
    }

private:
    template <typename Part, typename Add>
    auto onBlocks(const std::stop_token& stop, Add& add) const {
        return [&](Part& part, std::size_t begin, std::size_t end) {
            throwIfStopped(stop);
            std::vector<RowIndex> scratch;
            add(part, slice(begin, end, scratch));
        };
    }

    RowIndex first_ = 0;
    std::size_t size_ = 0;
    std::shared_ptr<const Column<RowIndex>> owner_;
    Block listed_;
};

} // namespace perfscope
