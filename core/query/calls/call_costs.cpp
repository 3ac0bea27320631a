#include "core/query/calls/call_costs.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"

#include <atomic>

namespace perfscope {
namespace {

constexpr std::size_t kCostsPerBlock = 32768;

/// The sum of the amounts for which `counts(cost)` holds.
template <typename Counts>
std::uint64_t sumCosts(const std::vector<StackCost>& costs, const std::stop_token& stop,
                       Counts counts) {
    std::atomic<std::uint64_t> total = 0;
    parallelBlocks(costs.size(), kCostsPerBlock, [&](std::size_t begin, std::size_t end) {
        throwIfStopped(stop);
        std::uint64_t sum = 0;
        for (std::size_t index = begin; index < end; ++index) {
            sum += counts(costs[index]) ? costs[index].amount : 0;
        }
        total += sum;
    });
    return total;
}

/// Other weightings measure something else, such as waits, whichever event is selected.
bool countsTheEvent(const Selection& selection) {
    return selection.weight == "period" || selection.weight == "samples";
}

std::optional<EventId> eventOrDefault(const Trace& trace, const Selection& selection) {
    return selection.event ? selection.event : defaultEvent(trace);
}

std::string eventNameOf(const Trace& trace, const Selection& selection) {
    const std::optional<EventId> event = eventOrDefault(trace, selection);
    return event ? trace.events[*event].name : std::string();
}

std::string seriesTitle(const Trace& trace, const Selection& selection) {
    return countsTheEvent(selection) ? eventNameOf(trace, selection)
                                     : findWeighting(trace, selection.weight).title;
}

} // namespace

CostSeries costSeries(const CallPaths& paths, const Selection& selection, Side side,
                      CostSplit split, const std::stop_token& stop) {
    const Profile& profile = paths.labels().profile(side);
    CostSeries series{.title = seriesTitle(*profile.trace, selection),
                      .side = side,
                      .costs = stackCosts(profile, selection, split, stop)};
    std::vector<StackCost>& stacks = series.costs.stacks;
    const auto always = [](const StackCost&) { return true; };
    series.total = series.totalBeforeTransforms = sumCosts(stacks, stop, always);
    if (!paths.shape().transforms.empty()) {
        std::erase_if(stacks, [&](const StackCost& cost) {
            return paths.stored(cost.stack, side) == nullptr;
        });
        series.total = sumCosts(stacks, stop, always);
    }
    return series;
}

CallCosts callCosts(std::shared_ptr<const CallPaths> paths, const Selection& selection,
                    const std::optional<Selection>& baseline, CostSplit split,
                    const std::stop_token& stop) {
    CallCosts costs{.paths = std::move(paths)};
    costs.series.push_back(costSeries(*costs.paths, selection, Side::Current, split, stop));
    if (!baseline) {
        return costs;
    }
    if (costs.labels().hasOtherTrace() && !baseline->event) {
        throw Error("The baseline has no samples of " +
                    eventNameOf(*costs.labels().profile().trace, selection) +
                    ", and costs of different events cannot be compared.");
    }
    try {
        costs.series.push_back(costSeries(*costs.paths, *baseline, Side::Baseline, split, stop));
    } catch (const Error& error) {
        throw Error(std::string("In the baseline: ") + error.what());
    }
    return costs;
}

void addEventSeries(CallCosts& costs, const Selection& selection,
                    const std::vector<EventId>& events, CostSplit split,
                    const std::stop_token& stop) {
    const Trace& trace = *costs.labels().profile().trace;
    Selection other = selection;
    other.weight = countsTheEvent(selection) ? selection.weight : Selection().weight;
    for (const EventId event : events) {
        other.event = event;
        if (!countsTheEvent(selection) || event != eventOrDefault(trace, selection)) {
            costs.series.push_back(costSeries(*costs.paths, other, Side::Current, split, stop));
        }
    }
}

std::uint64_t costThrough(const CallPaths& paths, const CostSeries& series, const LabelSet& labels,
                          const std::stop_token& stop) {
    return sumCosts(series.costs.stacks, stop, [&](const StackCost& cost) {
        return paths.view(paths.stored(cost.stack, series.side)).holdsAny(labels);
    });
}

} // namespace perfscope
