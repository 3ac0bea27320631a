// Splitting paths one frame at a time would touch each of them at every depth. Instead, a few of
// the paths below a node make a guide tree, and all of them are walked down that. One pass gives
// the exact cost of every node of the guide, and shows the wide branches that it missed, which are
// then treated alike. Most paths are visited once, however deep they are.
#include "core/query/calls/wide_nodes.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/query/calls/guide_tree.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

namespace perfscope {
namespace {

constexpr std::size_t kWalkersPerBlock = 16384;
constexpr std::size_t kPrefetchDistance = 12;
constexpr std::size_t kWalkersPerGuidePath = 16;
/// A larger guide misses fewer branches, but no longer stays in the cache.
constexpr std::size_t kMostGuidePaths = 2500;
/// The tail of a path that no other has shared is likely to be narrow.
constexpr std::uint32_t kNewNodesPerGuidePath = 2;
constexpr std::size_t kMostBuckets = 16384;
constexpr Label kPathEnds{std::numeric_limits<std::uint32_t>::max()};
constexpr std::uint32_t kNowhere = std::numeric_limits<std::uint32_t>::max();

/// Follows the numbers of the CostKinds.
constexpr std::uint32_t kBaselinePart = kCostKindCount;

/// A path on its way down the tree.
struct [[gnu::packed, gnu::aligned(4)]] Walker {
    StoredPath path;
    std::uint64_t amount;
    Label root;
    /// Where it leaves the guide: at `node`, for the frame `next`.
    Label next;
    std::uint32_t node : 29;
    std::uint32_t part : 3;

    std::uint64_t turn() const { return (std::uint64_t{node} << 32U) | indexOf(next); }
    void addTo(FlameCost& cost) const {
        (part == kBaselinePart ? cost.baseline : cost.current) += amount;
        if (part != indexOf(CostKind::OnCpu) && part != kBaselinePart) {
            cost.notRunning[part - 1] += amount;
        }
    }
};

/// A node that has yet to be split.
struct Branch {
    Label label{};
    std::uint32_t parent = 0;
    std::uint32_t depth = 0;
    std::span<Walker> walkers;
    /// As long as `walkers`, and free to overwrite.
    std::span<Walker> spare;
};

/// The wide nodes of a branch's guide, the branch's own first, and the wide branches off them.
/// Parents index `nodes`, except for that of the first.
struct SplitBranch {
    std::vector<WideNode> nodes;
    std::vector<Branch> branches;
};

class WideNodeFinder {
public:
    WideNodeFinder(const CallCosts& costs, const FlameRequest& request, std::stop_token stop)
        : costs_(costs), request_(request), stop_(std::move(stop)) {}

    WideNodes find() {
        gatherWalkers();
        WideNodes found;
        std::vector<Branch> branches{followZoom(found)};
        while (!branches.empty()) {
            std::vector<SplitBranch> results(branches.size());
            parallelFor(branches.size(),
                        [&](std::size_t index) { results[index] = split(branches[index]); });
            branches.clear();
            for (const SplitBranch& result : results) {
                const std::uint32_t first = appendNodes(result.nodes, found);
                for (Branch branch : result.branches) {
                    branch.parent += first;
                    branches.push_back(branch);
                }
            }
        }
        return found;
    }

private:
    static std::uint32_t appendNodes(std::span<const WideNode> nodes, WideNodes& found) {
        const auto first = static_cast<std::uint32_t>(found.nodes.size());
        for (WideNode node : nodes) {
            node.parent += found.nodes.size() == first ? 0 : first;
            found.nodes.push_back(node);
        }
        return first;
    }

    CallPath pathOf(const Walker& walker) const {
        return costs_.paths->view(walker.path, walker.root);
    }

    std::uint64_t widthOf(const Walker& walker) const {
        const bool counts = (walker.part == kBaselinePart) == (request_.widths == Side::Baseline);
        return counts ? walker.amount : 0;
    }

    /// A function that gives the path's labels from `firstDepth` on.
    auto framesFrom(const CallPath& path, std::uint32_t firstDepth) const {
        const std::uint32_t first = request_.inverted ? firstDepth : path.size() - 1 - firstDepth;
        const int stride = request_.inverted ? 1 : -1;
        return [path, first, stride](std::uint32_t steps) {
            return path.fromLeaf(first + stride * steps);
        };
    }

    void gatherWalkers() {
        const CostSeries* baseline = costs_.baseline();
        const std::size_t currentCount = costs_.current().costs.stacks.size();
        walkers_.resize(currentCount + (baseline != nullptr ? baseline->costs.stacks.size() : 0));
        spare_.resize(walkers_.size());
        gather(costs_.current(), walkers_.data());
        if (baseline != nullptr) {
            gather(*baseline, walkers_.data() + currentCount);
        }
    }

    void gather(const CostSeries& series, Walker* walkers) const {
        const std::vector<StackCost>& stacks = series.costs.stacks;
        parallelBlocks(stacks.size(), kWalkersPerBlock, [&](std::size_t begin, std::size_t end) {
            for (std::size_t index = begin; index < end; ++index) {
                const StackCost& cost = stacks[index];
                walkers[index] =
                    Walker{costs_.paths->stored(cost.stack, series.side),
                           cost.amount,
                           costs_.labels().rootOf(series.side, cost.task),
                           kPathEnds,
                           0,
                           series.side == Side::Baseline ? kBaselinePart
                                                         : static_cast<std::uint32_t>(cost.kind)};
            }
        });
    }

    /// Adds the nodes above the zoomed one, and returns that.
    Branch followZoom(WideNodes& found) {
        const std::span<const Label> zoom = request_.zoom;
        Branch top{.walkers = walkers_, .spare = spare_};
        std::uint64_t width = request_.widths == Side::Current || costs_.baseline() == nullptr
                                  ? costs_.current().total
                                  : costs_.baseline()->total;
        if (!zoom.empty()) {
            const auto length = static_cast<std::uint32_t>(zoom.size());
            GuideTree guide(length);
            guide.grow(length, length, [&](std::uint32_t depth) { return zoom[depth]; });
            follow(top, guide);
            std::vector<WideNode> chain = sumOver(top, guide);
            while (chain.size() > 1 && chain.back().total.of(request_.widths) == 0) {
                chain.pop_back();
            }
            found.zoomed = static_cast<std::uint32_t>(chain.size() - 1);
            width = chain.back().total.of(request_.widths);
            const auto outside = std::ranges::remove_if(
                walkers_, [&](const Walker& walker) { return walker.node < found.zoomed; });
            const std::size_t count = walkers_.size() - outside.size();
            top = {chain.back().label, std::max(found.zoomed, 1U) - 1, found.zoomed,
                   top.walkers.first(count), top.spare.first(count)};
            chain.pop_back();
            appendNodes(chain, found);
        }
        narrowest_ = std::max<std::uint64_t>(1, width / std::max(request_.resolution, 1U));
        return top;
    }

    SplitBranch split(const Branch& branch) const {
        const GuideTree guide = chooseGuide(branch);
        follow(branch, guide);
        const std::vector<WideNode> nodes = sumOver(branch, guide);

        // A wide child of a narrow node comes only of sums that overflowed, in a damaged trace.
        SplitBranch result{.nodes = {nodes.front()}};
        std::vector<std::uint32_t> placeOf(nodes.size(), kNowhere);
        placeOf.front() = 0;
        for (std::size_t index = 1; index < nodes.size(); ++index) {
            WideNode node = nodes[index];
            node.parent = placeOf[node.parent];
            if (node.parent != kNowhere && node.total.of(request_.widths) >= narrowest_) {
                placeOf[index] = static_cast<std::uint32_t>(result.nodes.size());
                result.nodes.push_back(node);
            }
        }
        for (Branch child : wideBranchesOf(branch, guide)) {
            child.parent = placeOf[child.parent];
            if (child.parent != kNowhere) {
                result.branches.push_back(child);
            }
        }
        return result;
    }

    /// One whole path, which settles a chain of any length, and the beginnings of a spread of
    /// others.
    GuideTree chooseGuide(const Branch& branch) const {
        const std::span<const Walker> walkers = branch.walkers;
        if (walkers.empty()) {
            return GuideTree(0);
        }
        const std::size_t others = std::min(walkers.size() / kWalkersPerGuidePath, kMostGuidePaths);
        const CallPath whole = pathOf(walkers[walkers.size() / 2]);
        const std::uint32_t length = whole.size() - branch.depth;
        GuideTree guide(length + others * kNewNodesPerGuidePath);
        guide.grow(length, length, framesFrom(whole, branch.depth));
        for (std::size_t other = 0; other < others; ++other) {
            const CallPath path = pathOf(walkers[other * walkers.size() / others]);
            guide.grow(path.size() - branch.depth, kNewNodesPerGuidePath,
                       framesFrom(path, branch.depth));
        }
        return guide;
    }

    /// Notes in each walker where it leaves the guide.
    void follow(const Branch& branch, const GuideTree& guide) const {
        const std::span<Walker> walkers = branch.walkers;
        parallelBlocks(walkers.size(), kWalkersPerBlock, [&](std::size_t begin, std::size_t end) {
            throwIfStopped(stop_);
            for (std::size_t index = begin; index < end; ++index) {
                // The length comes first and the root last, often in the next cache line.
                __builtin_prefetch(walkers[std::min(index + 2 * kPrefetchDistance, end - 1)].path);
                const StoredPath soon = walkers[std::min(index + kPrefetchDistance, end - 1)].path;
                __builtin_prefetch(soon + indexOf(*soon) - branch.depth);

                Walker& walker = walkers[index];
                const CallPath path = pathOf(walker);
                const std::uint32_t length = path.size() - branch.depth;
                const auto labelAt = framesFrom(path, branch.depth);
                const GuideTree::Place place = guide.walk(length, labelAt);
                walker.next = place.depth < length ? labelAt(place.depth) : kPathEnds;
                walker.node = place.node;
            }
        });
    }

    /// The costs of the guide's nodes.
    static std::vector<WideNode> sumOver(const Branch& branch, const GuideTree& guide) {
        std::vector<WideNode> nodes(guide.nodes().size());
        for (const Walker& walker : branch.walkers) {
            WideNode& node = nodes[walker.node];
            walker.addTo(walker.next == kPathEnds ? node.self : node.total);
        }
        for (std::size_t index = nodes.size(); index-- > 0;) {
            WideNode& node = nodes[index];
            node.total += node.self;
            node.label = index == 0 ? branch.label : guide.nodes()[index].label;
            node.parent = index == 0 ? branch.parent : guide.nodes()[index].parent;
            if (index != 0) {
                nodes[node.parent].total += node.total;
            }
        }
        return nodes;
    }

    /// Moves the walkers of each wide turn off the guide together, into `spare`.
    std::vector<Branch> wideBranchesOf(const Branch& branch, const GuideTree& guide) const {
        struct Turn {
            Walker first;
            std::uint64_t width = 0;
            std::size_t count = 0;
            Walker* place = nullptr;
        };
        // There may be millions of turns. A wide one lies in a wide bucket, and few others do.
        std::vector<std::uint64_t> buckets(
            std::bit_ceil(std::clamp<std::size_t>(branch.walkers.size(), 1, kMostBuckets)));
        const auto bucketOf = [&](const Walker& walker) -> std::uint64_t& {
            constexpr unsigned kWeakBits = 48;
            return buckets[((walker.turn() * kGoldenRatio) >> kWeakBits) & (buckets.size() - 1)];
        };
        for (const Walker& walker : branch.walkers) {
            bucketOf(walker) += walker.next == kPathEnds ? 0 : widthOf(walker);
        }

        std::vector<Turn> turns;
        absl::flat_hash_map<std::uint64_t, std::uint32_t> turnNumbers;
        Column<std::uint32_t> turnOf(branch.walkers.size());
        for (std::size_t index = 0; index < turnOf.size(); ++index) {
            const Walker& walker = branch.walkers[index];
            turnOf[index] = kNowhere;
            if (walker.next != kPathEnds && bucketOf(walker) >= narrowest_) {
                const auto [found, isNew] = turnNumbers.try_emplace(walker.turn(), turns.size());
                if (isNew) {
                    turns.push_back({walker});
                }
                turnOf[index] = found->second;
                turns[found->second].width += widthOf(walker);
                ++turns[found->second].count;
            }
        }

        std::vector<Branch> branches;
        std::size_t used = 0;
        for (Turn& turn : turns) {
            if (turn.width >= narrowest_) {
                const std::uint32_t node = turn.first.node;
                turn.place = &branch.spare[used];
                branches.push_back({turn.first.next, node,
                                    branch.depth + guide.nodes()[node].depth + 1,
                                    branch.spare.subspan(used, turn.count),
                                    branch.walkers.subspan(used, turn.count)});
                used += turn.count;
            }
        }
        for (std::size_t index = 0; index < turnOf.size(); ++index) {
            if (turnOf[index] != kNowhere && turns[turnOf[index]].place != nullptr) {
                *turns[turnOf[index]].place++ = branch.walkers[index];
            }
        }
        return branches;
    }

    const CallCosts& costs_;
    const FlameRequest& request_;
    std::stop_token stop_;
    Column<Walker> walkers_;
    Column<Walker> spare_;
    std::uint64_t narrowest_ = 1;
};

} // namespace

WideNodes findWideNodes(const CallCosts& costs, const FlameRequest& request,
                        const std::stop_token& stop) {
    return WideNodeFinder(costs, request, stop).find();
}

} // namespace perfscope
