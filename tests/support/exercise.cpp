#include "tests/support/exercise.h"

#include "core/base/registry.h"
#include "core/query/describe.h"
#include "core/query/engine/query.h"
#include "core/query/named_tables.h"
#include "core/query/report.h"
#include "core/query/results/ordering.h"
#include "core/query/results/row_writer.h"
#include "core/query/stack_costs.h"
#include "core/query/weighting.h"
#include "tests/support/results.h"

namespace perfscope::test {

std::size_t exerciseQueries(const Profile& profile) {
    constexpr SampleIndex kDescribedSamples = 4;
    constexpr RowIndex kRowsForEachField = 64;
    const Trace& trace = *profile.trace;
    describeTrace(profile);
    for (SampleIndex sample = 0; sample < std::min(trace.samples.size(), kDescribedSamples);
         ++sample) {
        describeSample(profile, sample);
    }
    for (const auto& table : trace.tables) {
        const RowSet all = selectRows(profile, *table, {});
        const auto some = all.part(0, kRowsForEachField);
        for (const Field& field : table->fields().all()) {
            rowsAsText(runQuery({{{profile, {}, table.get(), some, {field}}}}),
                       {TableFormat::Table});
        }
    }
    for (const NamedTable& table : Registration<NamedTable>::all()) {
        try {
            rowsAsText(findNamedTable(trace, table.name).make({profile}, {}, {}),
                       {TableFormat::Table});
        } catch (const UsageError&) { // NOLINT(bugprone-empty-catch)
            // The trace lacks the data, or the table needs a subject.
        }
    }
    for (const Weighting& weighting : weightingsFor(trace, {})) {
        stackCosts(profile, {.range = trace.span, .weight = weighting.name},
                   CostSplit::ByStackAndTask);
        stackCosts(profile, {.filter = "stack ~ \"*a*\"", .weight = weighting.name},
                   CostSplit::ByStack);
    }
    return static_cast<std::size_t>(
        totalIn(makeReport({profile}, {.stats = {"period"}, .children = true}), "samples"));
}

} // namespace perfscope::test
