#include "core/query/calls/flame_graph.h"

#include "core/query/waits/wait_weightings.h"

#include <algorithm>
#include <ranges>
#include <tuple>

namespace perfscope {
namespace {

/// For each node, its children in the order of their names.
std::vector<std::vector<std::uint32_t>> sortedChildren(const std::vector<WideNode>& nodes,
                                                       const CallLabels& labels) {
    std::vector<std::vector<std::uint32_t>> children(nodes.size());
    for (std::uint32_t node = 1; node < nodes.size(); ++node) {
        children[nodes[node].parent].push_back(node);
    }
    std::vector<std::tuple<std::string, Label, std::uint32_t>> named;
    for (std::vector<std::uint32_t>& siblings : children) {
        if (siblings.size() < 2) {
            continue;
        }
        named.clear();
        for (const std::uint32_t node : siblings) {
            named.emplace_back(labels.name(nodes[node].label), nodes[node].label, node);
        }
        std::ranges::sort(named);
        std::ranges::copy(named | std::views::elements<2>, siblings.begin());
    }
    return children;
}

} // namespace

FlameGraph::FlameGraph(std::shared_ptr<const CallCosts> costs, const FlameRequest& request,
                       const std::stop_token& stop)
    : costs_(std::move(costs)), inverted_(request.inverted) {
    place(findWideNodes(*costs_, request, stop), request.widths);
}

void FlameGraph::place(const WideNodes& found, Side widths) {
    zoomed_ = found.zoomed;
    const auto children = sortedChildren(found.nodes, labels());
    const auto whole = static_cast<double>(found.nodes[zoomed_].total.of(widths));
    const auto shareOf = [&](std::uint64_t amount) {
        return whole == 0 ? 0 : std::min(1.0, static_cast<double>(amount) / whole);
    };

    std::vector<std::uint32_t> nodeOf{0};
    boxes_.reserve(found.nodes.size());
    boxes_.push_back({found.nodes.front(), 0, 0, 1});
    for (std::uint32_t index = 0; index < boxes_.size(); ++index) {
        FlameBox& box = boxes_[index];
        if (box.depth == rowStarts_.size()) {
            rowStarts_.push_back(index);
        }
        std::uint64_t placed = 0;
        for (const std::uint32_t child : children[nodeOf[index]]) {
            const std::uint64_t amount = found.nodes[child].total.of(widths);
            nodeOf.push_back(child);
            boxes_.push_back(
                {found.nodes[child], box.depth + 1, box.left + shareOf(placed), shareOf(amount)});
            boxes_.back().parent = index;
            placed += amount;
        }
        if (box.depth >= zoomed_) {
            box.narrowLeft = box.left + shareOf(placed);
            box.narrowWidth = shareOf(box.total.of(widths) - box.self.of(widths) - placed);
        }
    }
    rowStarts_.push_back(boxes_.size());
}

std::span<const FlameBox> FlameGraph::row(std::size_t depth) const {
    if (depth >= depthCount()) {
        return {};
    }
    return std::span(boxes_).subspan(rowStarts_[depth], rowStarts_[depth + 1] - rowStarts_[depth]);
}

const FlameBox* FlameGraph::boxAt(std::size_t depth, double position) const {
    const std::span<const FlameBox> boxes = row(depth);
    const auto after = std::ranges::upper_bound(boxes, position, {}, &FlameBox::left);
    if (after == boxes.begin()) {
        return nullptr;
    }
    const FlameBox& box = *(after - 1);
    return position < box.left + box.width ? &box : nullptr;
}

const FlameBox* FlameGraph::boxAt(std::span<const Label> path) const {
    const FlameBox* box = boxes_.data();
    for (const Label label : path) {
        const std::span<const FlameBox> children = childrenOf(*box);
        const auto child = std::ranges::find(children, label, &FlameBox::label);
        if (child == children.end()) {
            return nullptr;
        }
        box = &*child;
    }
    return box;
}

std::span<const FlameBox> FlameGraph::childrenOf(const FlameBox& box) const {
    const auto index = static_cast<std::uint32_t>(&box - boxes_.data());
    return std::ranges::equal_range(row(box.depth + 1), index, {}, &FlameBox::parent);
}

std::vector<Label> FlameGraph::pathTo(const FlameBox& box) const {
    std::vector<Label> path(box.depth);
    for (const FlameBox* step = &box; !step->isRoot(); step = &boxes_[step->parent]) {
        path[step->depth - 1] = step->label;
    }
    return path;
}

std::string FlameGraph::caption(const FlameBox& box) const {
    return box.isRoot() ? "all" : labels().caption(box.label);
}

CostChange FlameGraph::changeOf(const FlameBox& box, CompareBy by) const {
    return compareCosts(*costs_, box.total.current, box.total.baseline, by);
}

std::vector<CostKind> FlameGraph::kinds() const {
    using enum CostKind;
    const FlameCost& all = boxes_.front().total;
    std::vector<CostKind> found{OnCpu, Stolen, Runnable, OffCpu};
    std::erase_if(found, [&](CostKind kind) { return all.offCpu() == 0 || all.of(kind) == 0; });
    return found;
}

std::string_view FlameGraph::titleOf(CostKind kind) const {
    const std::array<std::string_view, kCostKindCount> titles{
        "On CPU", seesEveryWakeup(*labels().profile().trace) ? "Blocked" : "Blocked or queued",
        "Waiting for a CPU", "Stolen"};
    return titles[indexOf(kind)];
}

std::vector<DetailRow> FlameGraph::describe(const FlameBox& box, CompareBy by) const {
    const CostSeries& current = costs_->current();
    std::vector<DetailRow> rows;
    if (!box.isRoot() && labels().binary(box.label) != nullptr) {
        rows.push_back({"Binary", std::string(labels().binaryPath(box.label))});
    }
    const char* ownTitle = box.depth == 1 ? "Self" : "Through this caller";
    rows.push_back({inverted_ && !box.isRoot() ? ownTitle : "Total",
                    formatCostAndShare(current, box.total.current)});
    if (!inverted_ && !box.isRoot()) {
        rows.push_back({"Self", formatCostAndShare(current, box.self.current)});
    }
    for (const CostKind kind : kinds()) {
        if (box.total.of(kind) > 0) {
            rows.push_back(
                {std::string(titleOf(kind)), formatCostAndShare(current, box.total.of(kind))});
        }
    }
    if (const CostSeries* baseline = costs_->baseline()) {
        rows.push_back({"Baseline", formatCostAndShare(*baseline, box.total.baseline)});
        rows.push_back({by == CompareBy::PerSpan ? "Change for each span" : "Change",
                        changeOf(box, by).describe()});
    }
    return rows;
}

std::string formatCostAndShare(const CostSeries& series, std::uint64_t amount) {
    return formatQuantity(amount, series.costs.unit) + " (" +
           formatPercent(series.shareOf(amount)) + ")";
}

} // namespace perfscope
