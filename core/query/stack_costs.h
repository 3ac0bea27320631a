// A selection's weight by stack. This is the one grouping with a path of its own: stacks are
// dense numbers, a million is usual, and flame graphs need them neither named nor ordered.
#pragma once

#include "core/query/selection.h"
#include "core/query/weighting.h"

namespace perfscope {

struct StackCost {
    StackId stack{};
    /// kNoTask for CostSplit::ByStack. By command or process, it is one task that stands for all of
    /// its group.
    TaskId task = kNoTask;
    CostKind kind = CostKind::OnCpu;
    std::uint64_t amount = 0;
};

/// Each but the first also keeps the idle task apart.
enum class CostSplit { ByStack, ByCommand, ByProcess, ByStackAndTask };

struct Costs {
    /// In no order. A stack may come more than once, and may be kEmptyStack.
    std::vector<StackCost> stacks;
    Unit unit = Unit::Count;
    /// As in Costing.
    std::string remark;
};

Costs stackCosts(const Profile& profile, const Selection& selection, CostSplit split,
                 const std::stop_token& stop = {});

} // namespace perfscope
