#include "core/query/calls/call_costs.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/query/within.h"
#include "core/store/cpu_event.h"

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

std::string seriesTitle(const Trace& trace, const Selection& selection) {
    const Weighting weighting = findWeighting(trace, selection.weight);
    if (!weighting.countsTheEvent) {
        return weighting.title;
    }
    const std::optional<EventId> event = weighting.eventFor(trace, selection.event);
    return event ? eventArgument(trace, *event) : std::string();
}

std::shared_ptr<const CallPaths> sharedPaths(const Scope& scope, const Profile& baseline,
                                             const std::stop_token& stop) {
    static std::mutex mutex;
    static std::weak_ptr<const CallPaths> latest;
    std::unique_lock lock(mutex);
    std::shared_ptr<const CallPaths> paths = latest.lock();
    lock.unlock();
    if (!paths || paths->shape() != scope.shape ||
        !paths->labels().areOf(scope.profile, baseline)) {
        paths = std::make_shared<const CallPaths>(scope.profile, scope.shape, baseline, stop);
        lock.lock();
        latest = paths;
    }
    return paths;
}

} // namespace

CostSplit splitFor(RootGroup group) {
    constexpr std::array kSplits{CostSplit::ByStack, CostSplit::ByCommand, CostSplit::ByProcess,
                                 CostSplit::ByStackAndTask};
    return kSplits[indexOf(group)];
}

bool leavesOutIdle(const Trace& trace, const Selection& selection, const StackShape& shape) {
    if (!shape.hidesIdle) {
        return false;
    }
    const Weighting weighting = findWeighting(trace, selection.weight);
    const std::optional<EventId> event = weighting.eventFor(trace, selection.event);
    return weighting.countsTheEvent && event && profilesTheCpu(trace.events[*event]);
}

CostSeries costSeries(const CallPaths& paths, const Selection& selection, Side side,
                      CostSplit split, const std::stop_token& stop) {
    const Profile& profile = paths.labels().profile(side);
    const bool hidesIdle = leavesOutIdle(*profile.trace, selection, paths.shape());
    CostSeries series{
        .title = seriesTitle(*profile.trace, selection),
        .side = side,
        .costs = stackCosts(profile, selection,
                            hidesIdle ? std::max(split, CostSplit::ByCommand) : split, stop)};
    series.spanCount = spanCountOf(profile, selection, stop);
    std::vector<StackCost>& stacks = series.costs.stacks;
    const auto always = [](const StackCost&) { return true; };
    series.total = series.totalBeforeTransforms = sumCosts(stacks, stop, always);
    if (!paths.shape().transforms.empty() || hidesIdle) {
        std::erase_if(stacks, [&](const StackCost& cost) {
            return paths.stored(cost.stack, side) == nullptr ||
                   (hidesIdle && profile.trace->tasks.isIdle(cost.task));
        });
        series.total = sumCosts(stacks, stop, always);
    }
    return series;
}

CallCosts callCostsOf(const Scope& scope, CostSplit split, WithBaseline withBaseline,
                      const std::stop_token& stop) {
    const bool compares = withBaseline == WithBaseline::Yes && scope.baseline;
    const Weighting weighting = findWeighting(scope.trace(), scope.selection.weight);
    const Scope ofOneEvent =
        scope.narrowed({}, weighting.eventFor(scope.trace(), scope.selection.event));
    CallCosts costs{
        .paths = sharedPaths(scope, compares ? scope.baseline->profile : scope.profile, stop)};
    costs.series.push_back(
        costSeries(*costs.paths, ofOneEvent.selection, Side::Current, split, stop));
    if (compares && !weighting.ofTime) {
        requireEventInBaseline(ofOneEvent);
    }
    if (compares) {
        costs.series.push_back(inTheBaseline([&] {
            return costSeries(*costs.paths, ofOneEvent.baseline->selection, Side::Baseline, split,
                              stop);
        }));
    }
    return costs;
}

void addEventSeries(CallCosts& costs, const Selection& selection,
                    const std::vector<EventId>& events, CostSplit split,
                    const std::stop_token& stop) {
    const Trace& trace = *costs.labels().profile().trace;
    Selection other = selection;
    const Weighting weighting = findWeighting(trace, selection.weight);
    other.weight = weighting.countsTheEvent ? selection.weight : Selection().weight;
    for (const EventId event : events) {
        other.event = event;
        if (!weighting.countsTheEvent || event != weighting.eventFor(trace, selection.event)) {
            costs.series.push_back(costSeries(*costs.paths, other, Side::Current, split, stop));
        }
    }
}

std::uint64_t costThrough(const CallPaths& paths, const CostSeries& series, const LabelSet& labels,
                          const std::stop_token& stop) {
    return sumCosts(series.costs.stacks, stop, [&](const StackCost& cost) {
        return paths.groupedPathOf(cost, series.side).holdsAny(labels);
    });
}

} // namespace perfscope
