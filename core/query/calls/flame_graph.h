// The layout of a flame graph, for any painter: rows of boxes, placed from 0 to 1.
#pragma once

#include "core/query/calls/comparison.h"
#include "core/query/calls/wide_nodes.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace perfscope {

struct FlameBox : WideNode {
    /// The root, which stands for everything, has 0.
    std::uint32_t depth = 0;
    double left = 0;
    double width = 0;
    /// Its children that are too narrow for a box lie after the others, and take this much.
    double narrowLeft = 0;
    double narrowWidth = 0;

    bool isRoot() const { return depth == 0; }
};

class FlameGraph {
public:
    FlameGraph(std::shared_ptr<const CallCosts> costs, const FlameRequest& request,
               const std::stop_token& stop = {});

    const CallCosts& costs() const { return *costs_; }
    const CallLabels& labels() const { return costs_->labels(); }
    bool isInverted() const { return inverted_; }

    /// By depth, then from left to right; siblings are in the order of their names. The first is
    /// the root. `parent` indexes this.
    const std::vector<FlameBox>& boxes() const { return boxes_; }
    std::size_t depthCount() const { return rowStarts_.size() - 1; }
    std::span<const FlameBox> row(std::size_t depth) const;
    /// The box that fills the width. Its ancestors do too, and are alone in their rows.
    const FlameBox& zoomed() const { return boxes_[zoomed_]; }

    /// Those that it has any cost of; none if all of it is time on a CPU.
    std::vector<CostKind> kinds() const;
    /// "Waiting for a CPU"
    std::string_view titleOf(CostKind kind) const;

    /// These return null where there is none.
    const FlameBox* boxAt(std::size_t depth, double position) const;
    const FlameBox* boxAt(std::span<const Label> path) const;
    std::span<const FlameBox> childrenOf(const FlameBox& box) const;
    /// The labels from below the root to the box, as FlameRequest::zoom takes them.
    std::vector<Label> pathTo(const FlameBox& box) const;

    /// The text for the box itself: its short name, or "all".
    std::string caption(const FlameBox& box) const;
    /// Its costs in words, for a tooltip.
    std::vector<DetailRow> describe(const FlameBox& box, CompareBy by = CompareBy::Share) const;
    /// The change of its total since the baseline. Needs one.
    CostChange changeOf(const FlameBox& box, CompareBy by) const;

private:
    void place(const WideNodes& found, Side widths);

    std::shared_ptr<const CallCosts> costs_;
    bool inverted_;
    std::uint32_t zoomed_ = 0;
    std::vector<FlameBox> boxes_;
    std::vector<std::size_t> rowStarts_;
};

/// "12.4 ms (35.0%)"
std::string formatCostAndShare(const CostSeries& series, std::uint64_t amount);

} // namespace perfscope
