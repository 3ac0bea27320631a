// A numbered list of address ranges, indexed to say which of them hold an address.
#pragma once

#include "core/base/ids.h"

#include <span>
#include <vector>

namespace perfscope {

struct AddressRange {
    Address start = 0;
    Address end = 0;
};

/// A segment tree, so that a JIT's million mappings of one region cost a logarithm to search.
class RangeHistory {
public:
    struct Neighbours {
        /// One more than the last before the number; 0 for none.
        std::uint32_t begun = 0;
        /// The first from the number on.
        std::uint32_t next = UINT32_MAX;
    };

    explicit RangeHistory(std::span<const AddressRange> ranges);

    /// Among the ranges that hold the address.
    Neighbours around(std::uint32_t number, Address address) const;

private:
    template <typename Visit>
    void forEachNode(AddressRange range, Visit visit) const;

    /// Leaf n stands for [edges_[n], edges_[n + 1]).
    std::vector<Address> edges_;
    /// Node n has the ascending numbers_[starts_[n], starts_[n + 1]).
    std::vector<std::size_t> starts_;
    std::vector<std::uint32_t> numbers_;
};

} // namespace perfscope
