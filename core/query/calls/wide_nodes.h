// Finds the nodes of a call tree that are wide enough to draw, without building the others.
#pragma once

#include "core/query/calls/call_costs.h"

#include <numeric>
#include <vector>

namespace perfscope {

struct FlameCost {
    std::uint64_t current = 0;
    std::uint64_t baseline = 0;
    /// The parts of `current` of each CostKind but the first.
    std::array<std::uint64_t, kCostKindCount - 1> notRunning{};

    std::uint64_t of(Side side) const { return side == Side::Current ? current : baseline; }
    std::uint64_t offCpu() const { return std::reduce(notRunning.begin(), notRunning.end()); }
    std::uint64_t of(CostKind kind) const {
        return kind == CostKind::OnCpu ? current - offCpu() : notRunning[indexOf(kind) - 1];
    }
    FlameCost& operator+=(const FlameCost& other) {
        current += other.current;
        baseline += other.baseline;
        std::ranges::transform(notRunning, other.notRunning, notRunning.begin(), std::plus());
        return *this;
    }
    bool operator==(const FlameCost&) const = default;
};

struct FlameRequest {
    /// Starts from the functions that were running, and goes on to their callers.
    bool inverted = false;
    /// The path to the node that fills the width. As much of it is used as has any cost.
    std::vector<Label> zoom;
    /// Nodes narrower than the zoomed one divided by this are left out.
    std::uint32_t resolution = 2000;
    /// Whose costs give the widths.
    Side widths = Side::Current;

    bool operator==(const FlameRequest&) const = default;
};

struct WideNode {
    /// Meaningless for the root.
    Label label{};
    std::uint32_t parent = 0;
    FlameCost total;
    /// Of the paths that end here.
    FlameCost self;
};

struct WideNodes {
    /// The root, then the zoom path, then the others. Each comes after its parent.
    std::vector<WideNode> nodes;
    /// The index, and the depth, of the node that fills the width.
    std::uint32_t zoomed = 0;
};

WideNodes findWideNodes(const CallCosts& costs, const FlameRequest& request,
                        const std::stop_token& stop);

} // namespace perfscope
