// A numbered list of address ranges, indexed to say which of them hold an address.
#pragma once

#include "core/base/ids.h"

#include <optional>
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
        std::optional<std::uint32_t> before;
        std::optional<std::uint32_t> from;
    };

    explicit RangeHistory(std::span<const AddressRange> ranges);

    /// Of the ranges that hold the address: the last before `number`, and the first from it on.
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
