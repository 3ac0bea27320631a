// Splitting paths one frame at a time would touch each of them at every depth. Instead, the paths
// below a node are all compared with one of them, the spine: that settles every node along it in
// one pass, and leaves smaller branches to be treated alike. So a path is visited about
// log(resolution) times, however deep it is.
#include "core/query/calls/wide_nodes.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

namespace perfscope {
namespace {

constexpr std::size_t kWalkersPerBlock = 16384;
constexpr std::size_t kPrefetchDistance = 12;
constexpr std::size_t kSpineCandidates = 8;
constexpr std::size_t kMostBuckets = 16384;
constexpr Label kPathEnds{std::numeric_limits<std::uint32_t>::max()};
constexpr std::uint32_t kNoBranch = std::numeric_limits<std::uint32_t>::max();

enum class CostPart : std::uint32_t { OnCpu, OffCpu, Baseline };

/// A path on its way down the tree.
struct Walker {
    StoredPath path;
    std::uint64_t amount;
    /// Where it leaves the spine: after `depth` frames, for the frame `next`.
    Label next;
    std::uint32_t depth : 30;
    CostPart part : 2;

    std::uint64_t turn() const { return (std::uint64_t{depth} << 32U) | indexOf(next); }
    void addTo(FlameCost& cost) const {
        cost.current += part != CostPart::Baseline ? amount : 0;
        cost.offCpu += part == CostPart::OffCpu ? amount : 0;
        cost.baseline += part == CostPart::Baseline ? amount : 0;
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

/// A chain of nodes, from a branch's own down its spine, and the wide branches off that chain.
struct SplitBranch {
    std::vector<WideNode> chain;
    /// Their parents count from the start of `chain`.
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
                const std::uint32_t first = appendChain(result.chain, found);
                for (Branch branch : result.branches) {
                    branch.parent += first;
                    branches.push_back(branch);
                }
            }
        }
        return found;
    }

private:
    static std::uint32_t appendChain(std::span<const WideNode> chain, WideNodes& found) {
        const auto first = static_cast<std::uint32_t>(found.nodes.size());
        for (WideNode node : chain) {
            const auto index = static_cast<std::uint32_t>(found.nodes.size());
            node.parent = index == first ? node.parent : index - 1;
            found.nodes.push_back(node);
        }
        return first;
    }

    std::uint64_t widthOf(const Walker& walker) const {
        const bool counts =
            (walker.part == CostPart::Baseline) == (request_.widths == Side::Baseline);
        return counts ? walker.amount : 0;
    }

    Label frameOf(const CallPath& path, std::uint32_t depth) const {
        return request_.inverted ? path.fromLeaf(depth) : path.fromRoot(depth);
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
                const CostPart own =
                    cost.kind == CostKind::OffCpu ? CostPart::OffCpu : CostPart::OnCpu;
                walkers[index] =
                    Walker{costs_.paths->stored(cost.stack, series.side), cost.amount, kPathEnds, 0,
                           series.side == Side::Baseline ? CostPart::Baseline : own};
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
            follow(top, zoom);
            std::vector<WideNode> chain = sumAlong(top, zoom, 1);
            found.zoomed = static_cast<std::uint32_t>(chain.size() - 1);
            width = chain.back().total.of(request_.widths);
            const auto outside = std::ranges::remove_if(
                walkers_, [&](const Walker& walker) { return walker.depth < found.zoomed; });
            const std::size_t count = walkers_.size() - outside.size();
            top = {chain.back().label, std::max(found.zoomed, 1U) - 1, found.zoomed,
                   top.walkers.first(count), top.spare.first(count)};
            chain.pop_back();
            appendChain(chain, found);
        }
        narrowest_ = std::max<std::uint64_t>(1, width / std::max(request_.resolution, 1U));
        return top;
    }

    SplitBranch split(const Branch& branch) const {
        const std::vector<Label> spine = chooseSpine(branch);
        follow(branch, spine);
        SplitBranch result{sumAlong(branch, spine, narrowest_), wideBranchesOf(branch)};
        // Only sums that overflowed, in a damaged trace, make a wide child of a narrow node.
        std::erase_if(result.branches,
                      [&](const Branch& child) { return child.parent >= result.chain.size(); });
        return result;
    }

    /// The frames below the branch of a costly path, which many others are likely to follow.
    std::vector<Label> chooseSpine(const Branch& branch) const {
        std::vector<Label> spine;
        if (branch.walkers.empty()) {
            return spine;
        }
        const Walker* best = &branch.walkers[branch.walkers.size() / 2];
        for (std::size_t step = 1; step < kSpineCandidates; ++step) {
            const Walker& other = branch.walkers[branch.walkers.size() * step / kSpineCandidates];
            best = widthOf(other) > widthOf(*best) ? &other : best;
        }
        const CallPath path = costs_.paths->view(best->path);
        for (std::uint32_t depth = branch.depth; depth < path.size(); ++depth) {
            spine.push_back(frameOf(path, depth));
        }
        return spine;
    }

    /// Notes in each walker where it leaves the spine.
    void follow(const Branch& branch, std::span<const Label> spine) const {
        const std::span<Walker> walkers = branch.walkers;
        parallelBlocks(walkers.size(), kWalkersPerBlock, [&](std::size_t begin, std::size_t end) {
            throwIfStopped(stop_);
            for (std::size_t index = begin; index < end; ++index) {
                // The length comes first and the root last, often in the next cache line.
                __builtin_prefetch(walkers[std::min(index + 2 * kPrefetchDistance, end - 1)].path);
                const StoredPath soon = walkers[std::min(index + kPrefetchDistance, end - 1)].path;
                __builtin_prefetch(soon + indexOf(*soon) - branch.depth);
                followOne(walkers[index], branch.depth, spine);
            }
        });
    }

    void followOne(Walker& walker, std::uint32_t firstDepth, std::span<const Label> spine) const {
        const CallPath path = costs_.paths->view(walker.path);
        std::uint32_t depth = firstDepth;
        Label next = kPathEnds;
        for (; depth < path.size(); ++depth) {
            const Label label = frameOf(path, depth);
            if (depth - firstDepth == spine.size() || label != spine[depth - firstDepth]) {
                next = label;
                break;
            }
        }
        walker.depth = depth;
        walker.next = next;
    }

    /// The branch's own node, and those of the spine that are at least `narrowest` wide.
    std::vector<WideNode> sumAlong(const Branch& branch, std::span<const Label> spine,
                                   std::uint64_t narrowest) const {
        std::vector<WideNode> chain(spine.size() + 1);
        for (const Walker& walker : branch.walkers) {
            WideNode& node = chain[walker.depth - branch.depth];
            walker.addTo(walker.next == kPathEnds ? node.self : node.total);
        }
        FlameCost below;
        for (std::size_t step = chain.size(); step-- > 0;) {
            chain[step].label = step == 0 ? branch.label : spine[step - 1];
            below += chain[step].self;
            below += chain[step].total;
            chain[step].total = below;
        }
        chain.front().parent = branch.parent;
        const auto isNarrow = [&](const WideNode& node) {
            return node.total.of(request_.widths) < narrowest;
        };
        chain.erase(std::find_if(chain.begin() + 1, chain.end(), isNarrow), chain.end());
        return chain;
    }

    /// Moves the walkers of each wide turn off the spine together, into `spare`.
    std::vector<Branch> wideBranchesOf(const Branch& branch) const {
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
            constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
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
            turnOf[index] = kNoBranch;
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
                const std::uint32_t depth = turn.first.depth;
                turn.place = &branch.spare[used];
                branches.push_back({turn.first.next, depth - branch.depth, depth + 1,
                                    branch.spare.subspan(used, turn.count),
                                    branch.walkers.subspan(used, turn.count)});
                used += turn.count;
            }
        }
        for (std::size_t index = 0; index < turnOf.size(); ++index) {
            if (turnOf[index] != kNoBranch && turns[turnOf[index]].place != nullptr) {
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
