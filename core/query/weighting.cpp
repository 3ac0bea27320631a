#include "core/query/weighting.h"

#include "core/base/parallel.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

/// Calls `add` with each sample of the block that has a cost, and the cost.
template <typename Add>
void forEachCost(const Profile& profile, std::span<const SampleIndex> block, const Field* field,
                 Add add) {
    std::vector<FieldValue> amounts(block.size(), 1);
    if (field != nullptr) {
        field->read(profile, block, amounts);
    }
    for (std::size_t index = 0; index < block.size(); ++index) {
        if (amounts[index]) {
            add(block[index], *amounts[index]);
        }
    }
}

// Only the stacks that recur soon are merged: a table of them all would miss the cache for each
// sample, which costs more than it saves the reader.
std::vector<StackCost> sumRecurring(const Profile& profile, const SampleSet& samples,
                                    const Field* field, CostSplit split,
                                    const std::stop_token& stop) {
    constexpr std::size_t kRecentCount = std::size_t{1} << 14;
    struct Part {
        std::vector<StackCost> costs;
        /// Places in `costs`.
        std::vector<std::uint32_t> recent = std::vector<std::uint32_t>(kRecentCount);
    };
    const SampleTable& table = profile.trace->samples;
    std::vector<Part> parts(workerCount());
    samples.forEachBlock(stop, [&](std::size_t, std::span<const SampleIndex> block) {
        Part& part = parts[workerIndex()];
        part.costs.reserve(samples.size() / parts.size() + SampleSet::kBlockSize);
        forEachCost(profile, block, field, [&](SampleIndex sample, std::uint64_t amount) {
            const StackId stack = table.stack[sample];
            const TaskId task = split == CostSplit::ByStack ? kNoTask : table.task[sample];
            std::uint32_t& place =
                part.recent[(indexOf(stack) + 977 * indexOf(task)) % kRecentCount];
            if (place < part.costs.size() && part.costs[place].stack == stack &&
                part.costs[place].task == task) {
                part.costs[place].amount += amount;
            } else if (amount > 0) {
                place = static_cast<std::uint32_t>(part.costs.size());
                part.costs.push_back({.stack = stack, .task = task, .amount = amount});
            }
        });
    });
    std::size_t total = 0;
    for (const Part& part : parts) {
        total += part.costs.size();
    }
    std::vector<StackCost> costs;
    costs.reserve(total);
    for (const Part& part : parts) {
        costs.insert(costs.end(), part.costs.begin(), part.costs.end());
    }
    return costs;
}

// Threads share no sums, which would need a locked instruction for each sample.
std::vector<StackCost> sumInArrays(const Profile& profile, const SampleSet& samples,
                                   const Field* field, std::size_t partCount,
                                   const std::stop_token& stop) {
    const Trace& trace = *profile.trace;
    std::vector<Column<std::uint64_t>> parts(partCount);
    const std::size_t blocks = blockCount(samples.size(), SampleSet::kBlockSize);
    parallelFor(partCount, [&](std::size_t part) {
        Column<std::uint64_t>& sums = parts[part];
        sums.assign(trace.stacks.size(), 0);
        std::vector<SampleIndex> scratch;
        for (std::size_t block = part; block < blocks; block += partCount) {
            throwIfStopped(stop);
            const std::size_t begin = block * SampleSet::kBlockSize;
            const std::size_t end = std::min(samples.size(), begin + SampleSet::kBlockSize);
            forEachCost(profile, samples.slice(begin, end, scratch), field,
                        [&](SampleIndex sample, std::uint64_t amount) {
                            sums[indexOf(trace.samples.stack[sample])] += amount;
                        });
        }
    });
    std::vector<StackCost> costs;
    costs.reserve(std::min(samples.size(), trace.stacks.size()));
    for (std::size_t stack = 0; stack < trace.stacks.size(); ++stack) {
        std::uint64_t amount = 0;
        for (const Column<std::uint64_t>& sums : parts) {
            amount += sums[stack];
        }
        if (amount > 0) {
            costs.push_back({.stack = static_cast<StackId>(stack), .amount = amount});
        }
    }
    return costs;
}

Costs eventCosts(const Profile& profile, Selection selection, bool byPeriod, CostSplit split,
                 const std::stop_token& stop) {
    const Trace& trace = *profile.trace;
    selection.event = selection.event ? selection.event : defaultEvent(trace);
    if (!selection.event) {
        return {};
    }
    const Field* field = byPeriod ? trace.fields.find("period") : nullptr;
    return {sumByStack(profile, selectSamples(profile, selection, stop), field, split, stop),
            byPeriod ? trace.events[*selection.event].periodUnit : Unit::Samples};
}

const Registration<Weighting> kPeriodWeighting(
    {.rank = 10,
     .name = "period",
     .title = "Period",
     .description = "How much of the event each sample stands for, as perf report counts",
     .field = "period",
     .isAvailable = [](const Trace&) { return true; },
     .costs =
         [](const Profile& profile, const Selection& selection, CostSplit split,
            const std::stop_token& stop) {
             return eventCosts(profile, selection, true, split, stop);
         }});

const Registration<Weighting> kSamplesWeighting({.rank = 20,
                                                 .name = "samples",
                                                 .title = "Samples",
                                                 .description = "Every sample counts as one",
                                                 .isAvailable = [](const Trace&) { return true; },
                                                 .costs =
                                                     [](const Profile& profile,
                                                        const Selection& selection, CostSplit split,
                                                        const std::stop_token& stop) {
                                                         return eventCosts(profile, selection,
                                                                           false, split, stop);
                                                     }});

} // namespace

const Weighting& findWeighting(const Trace& trace, std::string_view name) {
    const std::vector<Weighting>& all = Registration<Weighting>::all();
    const auto found = std::ranges::find(all, name, &Weighting::name);
    if (found != all.end() && found->isAvailable(trace)) {
        return *found;
    }
    std::vector<std::string> available;
    for (const Weighting& weighting : all) {
        if (weighting.isAvailable(trace)) {
            available.push_back(weighting.name);
        }
    }
    throw UsageError(fmt::format("{} \"{}\". It can be weighted by {}.",
                                 found == all.end() ? "A trace has no weight called"
                                                    : "This trace has no data for the weight",
                                 name, fmt::join(available, ", ")));
}

Costs stackCosts(const Profile& profile, const Selection& selection, CostSplit split,
                 const std::stop_token& stop) {
    return findWeighting(*profile.trace, selection.weight).costs(profile, selection, split, stop);
}

std::vector<StackCost> sumByStack(const Profile& profile, const SampleSet& samples,
                                  const Field* field, CostSplit split,
                                  const std::stop_token& stop) {
    // An array costs a pass over every stack, which so many samples make worthwhile.
    constexpr std::size_t kStacksPerSample = 16;
    const std::size_t stackCount = profile.trace->stacks.size();
    if (split == CostSplit::ByStackAndTask || samples.size() * kStacksPerSample < stackCount) {
        return sumRecurring(profile, samples, field, split, stop);
    }
    const std::size_t partCount =
        std::clamp<std::size_t>(samples.size() / stackCount, 1, workerCount());
    return sumInArrays(profile, samples, field, partCount, stop);
}

} // namespace perfscope
