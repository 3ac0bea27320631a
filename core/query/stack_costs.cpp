#include "core/query/stack_costs.h"

namespace perfscope {
namespace {

/// For each task, the first of its group.
IdVector<TaskId, TaskId> representativesOf(const TaskTable& tasks, CostSplit split) {
    IdVector<TaskId, TaskId> representatives;
    absl::flat_hash_map<std::pair<std::size_t, bool>, TaskId> firsts;
    for (const TaskId task : tasks.tasks.ids()) {
        const std::size_t group =
            split == CostSplit::ByCommand
                ? indexOf(tasks.tasks[task].command)
                : (split == CostSplit::ByProcess ? indexOf(tasks.processOf(task)) : indexOf(task));
        representatives.add(firsts.try_emplace({group, tasks.isIdle(task)}, task).first->second);
    }
    return representatives;
}

/// Sums by stack and task. Unlike a library's table, it has the same order in every run.
class PairSums {
public:
    void prefetch(const StackCost& cost) const { __builtin_prefetch(&slots_[homeOf(cost)]); }

    void add(const StackCost& cost) {
        std::size_t place = homeOf(cost);
        while (slots_[place].amount > 0 &&
               (slots_[place].stack != cost.stack || slots_[place].task != cost.task)) {
            place = (place + 1) & (slots_.size() - 1);
        }
        size_ += slots_[place].amount == 0 ? 1 : 0;
        slots_[place] = {cost.stack, cost.task, slots_[place].amount + cost.amount};
        reserve(size_);
    }

    /// Another table's sums come in the order of their slots, and would pile up without room.
    void reserve(std::size_t count) {
        if (4 * count > 3 * slots_.size()) [[unlikely]] {
            PairSums larger;
            larger.slots_.resize(std::bit_ceil(count * 4 / 3 + 1));
            forEach({}, [&](const StackCost& each) { larger.add(each); });
            *this = std::move(larger);
        }
    }

    std::size_t size() const { return size_; }

    template <typename Visit>
    void forEach(CostKind kind, Visit visit) const {
        for (const Slot& slot : slots_) {
            if (slot.amount > 0) {
                visit(StackCost{slot.stack, slot.task, kind, slot.amount});
            }
        }
    }

private:
    struct Slot {
        StackId stack{};
        TaskId task{};
        std::uint64_t amount = 0;
    };

    std::size_t homeOf(const StackCost& cost) const {
        return (indexOf(cost.task) << 24 ^ indexOf(cost.stack)) * kGoldenRatio >> 32 &
               (slots_.size() - 1);
    }

    Column<Slot> slots_ = Column<Slot>(RowSet::kBlockSize);
    std::size_t size_ = 0;
};

/// One thread's sums. Most stacks occur in one group only, and the first to have one gets its place
/// in the arrays.
struct StackSums {
    Column<std::uint64_t> amounts;
    /// Empty for CostSplit::ByStack.
    Column<TaskId> owners;
    PairSums others;

    void add(const StackCost& cost) {
        const std::size_t place = indexOf(cost.stack);
        if (place < owners.size() && amounts[place] == 0) {
            owners[place] = cost.task;
        }
        if (place < amounts.size() && (owners.empty() || owners[place] == cost.task)) {
            amounts[place] += cost.amount;
        } else {
            others.add(cost);
        }
    }

    template <typename Visit>
    void forEach(CostKind kind, Visit visit) const {
        others.forEach(kind, visit);
        for (std::size_t place = 0; place < amounts.size(); ++place) {
            if (amounts[place] > 0) {
                visit(StackCost{static_cast<StackId>(place),
                                owners.empty() ? kNoTask : owners[place], kind, amounts[place]});
            }
        }
    }
};

/// Sums one part of a costing.
struct StackSummer {
    const CostPart& part;
    Reading reading;
    RowSet rows;
    /// Empty for CostSplit::ByStack.
    const IdVector<TaskId, TaskId>& representatives;

    void addBlock(StackSums& sums, RowSet::Block block) const {
        constexpr std::size_t kRowsAhead = 16;
        std::vector<FieldValue> amounts(block.size());
        Column<StackId> stacks(block.size());
        std::vector<TaskId> tasks(block.size(), kNoTask);
        part.amount.read(reading, block, amounts);
        part.table->readStacks(block, stacks);
        if (!representatives.empty()) {
            part.table->readTasks(block, tasks);
        }
        const auto costAt = [&](std::size_t index) {
            return StackCost{stacks[index],
                             tasks[index] == kNoTask ? kNoTask : representatives[tasks[index]],
                             part.kind, amounts[index].value_or(0)};
        };
        for (std::size_t index = 0; index < block.size(); ++index) {
            if (sums.others.size() > RowSet::kBlockSize && index + kRowsAhead < block.size()) {
                sums.others.prefetch(costAt(index + kRowsAhead));
            }
            if (const StackCost cost = costAt(index); cost.amount > 0) {
                sums.add(cost);
            }
        }
    }

    // Threads share no sums, which would need a locked instruction for each row. Each array costs
    // a pass over every stack, so a thread gets at least as many rows as there are stacks, and few
    // rows get none.
    void appendTo(std::vector<StackCost>& costs) const {
        constexpr std::size_t kMostStacksPerRow = 16;
        const std::size_t stackCount = reading.trace->stacks.size();
        const bool hasArrays = rows.size() * kMostStacksPerRow >= stackCount;
        const std::size_t step = RowSet::kBlockSize;
        const std::size_t partCount = std::clamp<std::size_t>(
            rows.size() / (hasArrays ? stackCount : step), 1, workerCount());
        const auto addRows = [&](StackSums& sums, std::size_t begin, std::size_t end) {
            sums.amounts.resize(hasArrays ? stackCount : 0, 0);
            sums.owners.resize(representatives.empty() ? 0 : sums.amounts.size());
            std::vector<RowIndex> scratch;
            for (; begin < end; begin += step) {
                throwIfStopped(reading.stop);
                addBlock(sums, rows.slice(begin, std::min(end, begin + step), scratch));
            }
        };
        const StackSums sums = parallelReduce(
            rows.size(), rows.size() / partCount + 1, StackSums(), addRows,
            [&](StackSums& whole, const StackSums& more) {
                whole.others.reserve(whole.others.size() + more.others.size());
                more.forEach(part.kind, [&](const StackCost& cost) { whole.add(cost); });
            });
        costs.reserve(costs.size() +
                      std::min(rows.size(), sums.amounts.size() + sums.others.size()));
        sums.forEach(part.kind, [&](const StackCost& cost) { costs.push_back(cost); });
    }
};

} // namespace

Costs stackCosts(const Profile& profile, const Selection& selection, CostSplit split,
                 const std::stop_token& stop) {
    const Costing costing = costingOf(profile, selection, stop);
    Costs costs{.unit = costing.unit, .remark = costing.remark};
    const auto representatives = split == CostSplit::ByStack
                                     ? IdVector<TaskId, TaskId>()
                                     : representativesOf(profile.trace->tasks, split);
    for (const CostPart& part : costing.parts) {
        Reading reading = readingOf(profile, part.selection, stop);
        reading.isMeasured = true;
        const RowSet rows = selectRows(profile, *part.table, part.selection, stop);
        for (const auto& [kind, amount] :
             part.kinds.empty() ? std::vector{std::pair(part.kind, part.amount)} : part.kinds) {
            StackSummer{{part.table, {}, amount, kind}, reading, rows, representatives}.appendTo(
                costs.stacks);
        }
    }
    return costs;
}

} // namespace perfscope
