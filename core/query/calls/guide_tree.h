// A small prefix tree that millions of paths are walked down, to see where each leaves it.
#pragma once

#include "core/query/calls/call_labels.h"
#include "core/query/calls/function_tables.h"

#include <bit>
#include <cstdint>
#include <vector>

namespace perfscope {

/// A node's slot comes from a hash of the labels that lead to it, and not from its parent's
/// number. So the look-ups along a path do not wait for one another.
class GuideTree {
public:
    struct Node {
        Label label{};
        std::uint32_t parent = 0;
        std::uint32_t depth = 0;
    };
    /// Where a walk ended: at `node`, after `depth` labels.
    struct Place {
        std::uint32_t node = 0;
        std::uint32_t depth = 0;
        std::uint64_t hash = 0;
    };

    /// `capacity` nodes can be added to the root.
    explicit GuideTree(std::size_t capacity)
        : slots_(std::bit_ceil(kSlotsPerNode * (capacity + 1))),
          shift_(kHashBits - std::countr_zero(slots_.size())) {}

    /// The root is the first, and each comes after its parent.
    const std::vector<Node>& nodes() const { return nodes_; }

    /// Follows the labels `labelAt(0 .. length)` as far as the tree has them.
    template <typename LabelAt>
    Place walk(std::uint32_t length, LabelAt labelAt) const {
        Place place;
        for (; place.depth < length; ++place.depth) {
            const Label label = labelAt(place.depth);
            const std::uint64_t hash = extend(place.hash, label);
            const std::uint32_t child = slots_[slotOf(hash, place.node, label)].node;
            if (child == 0) {
                break;
            }
            place.node = child;
            place.hash = hash;
        }
        return place;
    }

    /// Adds the first `mostNew` of the path's nodes that the tree lacks.
    template <typename LabelAt>
    void grow(std::uint32_t length, std::uint32_t mostNew, LabelAt labelAt) {
        Place place = walk(length, labelAt);
        for (; place.depth < length && mostNew > 0; ++place.depth, --mostNew) {
            const Label label = labelAt(place.depth);
            const auto child = static_cast<std::uint32_t>(nodes_.size());
            place.hash = extend(place.hash, label);
            slots_[slotOf(place.hash, place.node, label)] = {place.node, label, child};
            nodes_.push_back({label, place.node, place.depth + 1});
            place.node = child;
        }
    }

private:
    static constexpr std::size_t kSlotsPerNode = 3;
    static constexpr int kHashBits = 64;

    /// Empty while `node` is 0.
    struct Slot {
        std::uint32_t parent = 0;
        Label label{};
        std::uint32_t node = 0;
    };

    static std::uint64_t extend(std::uint64_t hash, Label label) {
        return (hash + indexOf(label) + 1) * kGoldenRatio;
    }

    /// The child's slot, or the empty one where it belongs.
    std::size_t slotOf(std::uint64_t hash, std::uint32_t parent, Label label) const {
        std::size_t index = hash >> shift_;
        while ((slots_[index].parent != parent || slots_[index].label != label) &&
               slots_[index].node != 0) {
            index = (index + 1) & (slots_.size() - 1);
        }
        return index;
    }

    std::vector<Slot> slots_;
    int shift_;
    std::vector<Node> nodes_{1};
};

} // namespace perfscope
