#include "core/query/stack_costs.h"

namespace perfscope {
namespace {

/// Sums one part of a costing.
struct StackSummer {
    const CostPart& part;
    Reading reading;
    RowSet rows;

    /// Calls `add(index, stack, amount)` for each row of the block that has a cost.
    template <typename Add>
    void forEachCost(RowSet::Block block, Add add) const {
        std::vector<FieldValue> amounts(block.size());
        Column<StackId> stacks(block.size());
        part.amount.read(reading, block, amounts);
        part.table->readStacks(block, stacks);
        for (std::size_t index = 0; index < block.size(); ++index) {
            if (amounts[index].value_or(0) > 0) {
                add(index, stacks[index], *amounts[index]);
            }
        }
    }

    // Only the stacks that recur soon are merged: a table of them all would miss the cache for
    // each row, which costs more than it saves the reader.
    void sumRecurring(CostSplit split, std::vector<StackCost>& costs) const {
        constexpr std::size_t kRecentCount = std::size_t{1} << 14;
        struct Sums {
            std::vector<StackCost> costs;
            /// Places in `costs`.
            std::vector<std::uint32_t> recent = std::vector<std::uint32_t>(kRecentCount);
        };
        const auto addBlock = [&](Sums& sums, RowSet::Block block) {
            sums.costs.reserve(rows.size() / workerCount() + RowSet::kBlockSize);
            std::vector<TaskId> tasks(block.size(), kNoTask);
            if (split == CostSplit::ByStackAndTask) {
                part.table->readTasks(block, tasks);
            }
            forEachCost(block, [&](std::size_t index, StackId stack, std::uint64_t amount) {
                const TaskId task = tasks[index];
                std::uint32_t& place =
                    sums.recent[(indexOf(stack) + 977 * indexOf(task)) % kRecentCount];
                if (place < sums.costs.size() && sums.costs[place].stack == stack &&
                    sums.costs[place].task == task) {
                    sums.costs[place].amount += amount;
                } else {
                    place = static_cast<std::uint32_t>(sums.costs.size());
                    sums.costs.push_back({stack, task, part.kind, amount});
                }
            });
        };
        const std::vector<Sums> all = rows.parts(reading.stop, Sums(), addBlock);
        std::size_t count = costs.size();
        for (const Sums& sums : all) {
            count += sums.costs.size();
        }
        costs.reserve(count);
        for (const Sums& sums : all) {
            costs.insert(costs.end(), sums.costs.begin(), sums.costs.end());
        }
    }

    // Threads share no sums, which would need a locked instruction for each row. Each array costs
    // a pass over every stack, so a thread gets at least as many rows as there are stacks.
    void sumInArrays(std::vector<StackCost>& costs) const {
        const std::size_t stackCount = reading.trace->stacks.size();
        const std::size_t step = RowSet::kBlockSize;
        const std::size_t partCount =
            std::clamp<std::size_t>(rows.size() / stackCount, 1, workerCount());
        const auto addRows = [&](Column<std::uint64_t>& sums, std::size_t begin, std::size_t end) {
            sums.resize(stackCount, 0);
            std::vector<RowIndex> scratch;
            for (; begin < end; begin += step) {
                throwIfStopped(reading.stop);
                forEachCost(rows.slice(begin, std::min(end, begin + step), scratch),
                            [&](std::size_t, StackId stack, std::uint64_t amount) {
                                sums[indexOf(stack)] += amount;
                            });
            }
        };
        const Column<std::uint64_t> sums = parallelReduce(
            rows.size(), rows.size() / partCount + 1, Column<std::uint64_t>(), addRows,
            [](Column<std::uint64_t>& whole, const Column<std::uint64_t>& more) {
                std::ranges::transform(whole, more, whole.begin(), std::plus());
            });
        costs.reserve(costs.size() + std::min(rows.size(), stackCount));
        for (std::size_t stack = 0; stack < sums.size(); ++stack) {
            if (sums[stack] > 0) {
                costs.push_back({static_cast<StackId>(stack), kNoTask, part.kind, sums[stack]});
            }
        }
    }
};

} // namespace

Costs stackCosts(const Profile& profile, const Selection& selection, CostSplit split,
                 const std::stop_token& stop) {
    constexpr std::size_t kMostStacksPerRow = 16;
    const Costing costing = costingOf(profile, selection, stop);
    Costs costs{.unit = costing.unit, .remark = costing.remark};
    for (const CostPart& part : costing.parts) {
        const StackSummer summer{part,
                                 {profile, part.selection.range, stop, true},
                                 selectRows(profile, *part.table, part.selection, stop)};
        if (split == CostSplit::ByStack &&
            summer.rows.size() * kMostStacksPerRow >= profile.trace->stacks.size()) {
            summer.sumInArrays(costs.stacks);
        } else {
            summer.sumRecurring(split, costs.stacks);
        }
    }
    return costs;
}

} // namespace perfscope
