// What the plain report and the comparison with a baseline share.
#pragma once

#include "app/command.h"
#include "app/table_output.h"
#include "core/query/grouping.h"

#include <optional>
#include <vector>

namespace perfscope {

struct ReportLayout {
    std::vector<Field> by;
    std::vector<Field> summed;
    /// The summed field that is the weight, if the weight is neither period nor samples.
    std::optional<std::size_t> weightPlace;
    bool weighsSamples = false;

    std::uint64_t weightOf(const Group& group) const {
        if (weightPlace) {
            return group.sums[*weightPlace].value_or(0);
        }
        return weighsSamples ? group.samples : group.period;
    }
};

/// Throws UsageError.
ReportLayout layoutOfReport(const Arguments& arguments, const Trace& trace,
                            const Selection& selection);

void writeGroupKey(RowBuffer& rows, const Profile& profile, const Field& field, FieldValue key);

/// `report` with --baseline or --baseline-time.
ExitStatus runBaselineReport(const Arguments& arguments);

} // namespace perfscope
