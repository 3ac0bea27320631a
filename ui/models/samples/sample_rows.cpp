#include "ui/models/samples/sample_rows.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>

namespace perfscope {

std::optional<std::size_t> SampleRows::rowOf(SampleIndex sample) const {
    for (std::size_t row = 0; !isInTimeOrder && row < size(); ++row) {
        if (samples[row] == sample) {
            return row;
        }
    }
    return isInTimeOrder ? samples.positionOf(sample) : std::nullopt;
}

SampleRows sortedSamples(const Scope& scope, const std::string& field, SortOrder order,
                         const std::stop_token& stop) {
    SampleRows rows{scope.profile, scope.samples(stop), field.empty(), scope.shared};
    if (!field.empty()) {
        rows.samples =
            sortRows(rows.samples,
                     columnOfField({scope.profile, {}, stop}, scope.trace().fields.require(field)),
                     order, stop);
    }
    return rows;
}

std::vector<std::string> usualColumns(const Trace& trace, std::optional<EventId> event) {
    constexpr std::array kLeading = {"time", "cpu", "comm", "tid"};
    constexpr std::array kSpecial = {"offcpu_ns", "addr",      "weight",
                                     "mem.op",    "mem.level", "mem.sym"};
    constexpr std::array kTrailing = {"period", "sym", "dso"};
    std::vector<std::string> names;
    const auto add = [&](const std::string& name) {
        const Field* field = trace.fields.find(name);
        if (field != nullptr && (event ? field->appliesTo(*event) : !field->events.empty())) {
            names.push_back(name);
        }
    };
    std::ranges::for_each(kLeading, add);
    if (event) {
        std::ranges::for_each(kSpecial, add);
        for (const Field& field : trace.fields.all()) {
            const bool isPayload =
                field.name.starts_with("trace.") || field.name.starts_with("dtl.");
            if (isPayload && !field.name.starts_with("trace.common_")) {
                add(field.name);
            }
        }
    } else {
        add("event");
        add("trace");
    }
    std::ranges::for_each(kTrailing, add);
    return names;
}

} // namespace perfscope
