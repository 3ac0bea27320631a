// What a stack's cost is measured in. To add a measure, define a Registration<Weighting>.
#pragma once

#include "core/base/registry.h"
#include "core/query/selection.h"

#include <functional>
#include <string>
#include <vector>

namespace perfscope {

enum class CostKind : std::uint8_t { OnCpu, OffCpu };

struct StackCost {
    StackId stack{};
    /// kNoTask unless the costs were asked for by task.
    TaskId task = kNoTask;
    CostKind kind = CostKind::OnCpu;
    std::uint64_t amount = 0;
};

enum class CostSplit { ByStack, ByStackAndTask };

struct Costs {
    /// In no order. A stack may come more than once, and may be kEmptyStack.
    std::vector<StackCost> stacks;
    Unit unit = Unit::Count;
    /// A sentence for the view to show, such as how much the time range leaves out.
    std::string remark;
};

struct Weighting {
    int rank = 0;
    /// As --weight takes it.
    std::string name;
    std::string title;
    std::string description;
    /// The field that holds one sample's cost, where there is one; `report` sums it.
    std::string field;
    std::function<bool(const Trace&)> isAvailable;
    /// The event that has this cost, for a selection whose own event does not. May be empty.
    std::function<std::optional<EventId>(const Trace&)> preferredEvent;
    /// Without an event in the selection, takes the default one: events are never added.
    std::function<Costs(const Profile&, const Selection&, CostSplit, const std::stop_token&)> costs;
};

/// Throws UsageError for an unknown name, or one that the trace has no data for.
const Weighting& findWeighting(const Trace& trace, std::string_view name);

/// The selection's costs under its own weighting.
Costs stackCosts(const Profile& profile, const Selection& selection, CostSplit split,
                 const std::stop_token& stop = {});

/// Sums a field over the samples' stacks; a null field counts the samples.
std::vector<StackCost> sumByStack(const Profile& profile, const SampleSet& samples,
                                  const Field* field, CostSplit split, const std::stop_token& stop);

} // namespace perfscope
