// The costs that a flame graph or a tree is made of: one series for each event or baseline.
#pragma once

#include "core/query/calls/call_paths.h"
#include "core/query/scope.h"
#include "core/query/stack_costs.h"

#include <memory>
#include <string>
#include <vector>

namespace perfscope {

struct CostSeries {
    /// "cycles:u", "Off-CPU time"
    std::string title;
    Side side = Side::Current;
    /// Without the stacks that the transforms drop.
    Costs costs;
    std::uint64_t total = 0;
    std::uint64_t totalBeforeTransforms = 0;
    /// Of `Selection::within`.
    std::optional<std::size_t> spanCount;

    double shareOf(std::uint64_t amount) const { return fractionOf(amount, total); }
};

/// The coarsest that tells the groups apart.
CostSplit splitFor(RootGroup group);
/// Whether the shape hides the idle task, and the selection's cost is CPU time.
bool leavesOutIdle(const Trace& trace, const Selection& selection, const StackShape& shape);

/// For Side::Baseline, the selection's event is one of the baseline's own profile.
CostSeries costSeries(const CallPaths& paths, const Selection& selection, Side side = Side::Current,
                      CostSplit split = CostSplit::ByStack, const std::stop_token& stop = {});

/// Series are never added together.
struct CallCosts {
    std::shared_ptr<const CallPaths> paths;
    /// The first is the selection's own. A baseline's is the second.
    std::vector<CostSeries> series;

    const CallLabels& labels() const { return paths->labels(); }
    const CostSeries& current() const { return series.front(); }
    /// Null without one.
    const CostSeries* baseline() const {
        return series.size() > 1 && series[1].side == Side::Baseline ? &series[1] : nullptr;
    }
};

enum class WithBaseline { No, Yes };

/// Results for the same names and shape share their CallPaths. Throws UsageError when the baseline
/// lacks the event.
CallCosts callCostsOf(const Scope& scope, CostSplit split = CostSplit::ByStack,
                      WithBaseline withBaseline = WithBaseline::Yes,
                      const std::stop_token& stop = {});

/// Adds a series for each of `events` that the first is not about, under the same range and filter.
void addEventSeries(CallCosts& costs, const Selection& selection,
                    const std::vector<EventId>& events, CostSplit split,
                    const std::stop_token& stop = {});

/// The cost of the stacks that hold any of `labels`, each counted once.
std::uint64_t costThrough(const CallPaths& paths, const CostSeries& series, const LabelSet& labels,
                          const std::stop_token& stop = {});

} // namespace perfscope
