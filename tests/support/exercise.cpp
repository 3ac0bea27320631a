#include "tests/support/exercise.h"

#include "core/query/describe.h"
#include "core/query/grouping.h"
#include "core/query/sorting.h"
#include "core/query/weighting.h"

namespace perfscope::test {

std::size_t exerciseQueries(const Profile& profile) {
    constexpr SampleIndex kDescribedSamples = 4;
    constexpr SampleIndex kSamplesForEachField = 64;
    const Trace& trace = *profile.trace;
    describeTrace(profile);
    for (SampleIndex sample = 0; sample < std::min(trace.samples.size(), kDescribedSamples);
         ++sample) {
        describeSample(profile, sample);
    }
    const SampleSet some(0, std::min(trace.samples.size(), kSamplesForEachField));
    for (const Field& field : trace.fields.all()) {
        for (const Group& group : groupSamples(profile, some, {&field, 1}, {})) {
            if (group.keys.front()) {
                field.display(profile, *group.keys.front());
            }
        }
    }
    for (const Weighting& weighting : Registration<Weighting>::all()) {
        if (weighting.isAvailable(trace)) {
            stackCosts(profile, {.range = trace.span, .weight = weighting.name},
                       CostSplit::ByStackAndTask);
            stackCosts(profile, {.filter = "stack ~ \"*a*\"", .weight = weighting.name},
                       CostSplit::ByStack);
        }
    }
    const SampleSet all = selectSamples(profile, {});
    sortSamples(profile, all, *trace.fields.find("period"), SortOrder::Descending);
    std::size_t total = 0;
    for (const Group& group : groupSamples(profile, all, {trace.fields.find("sym"), 1}, {})) {
        total += group.samples;
    }
    return total;
}

} // namespace perfscope::test
