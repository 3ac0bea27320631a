// The sources and measures that one side of a report adds to its query.
#pragma once

#include "core/query/engine/query.h"
#include "core/query/report.h"

namespace perfscope {

struct ReportSide {
    struct Shown {
        ResultColumn look;
        /// Places among the query's measures, which are added together. None leaves it empty.
        std::vector<std::size_t> measures;
        bool isNeverEmpty = false;
    };

    std::vector<Shown> shown;
    /// The names of the columns that rank it: its weight, and that with callees.
    std::string weight;
    std::string totalWeight;
    std::string remark;

    /// Its columns, out of those of the query's measures.
    std::vector<ResultColumn> columnsOf(std::span<const ResultColumn> measures) const;
};

struct SidePlan {
    Scope scope;
    std::vector<std::string> keys;
    /// Goes before the name of each column.
    std::string prefix;
    /// For samples, the first key: each event as the report numbers it. Absent leaves it out.
    IdVector<EventId, FieldValue> sections;
    /// No sample stands behind the weight, so the report has no event.
    bool isOfTimeAlone = false;
};

ReportSide addReportSide(Query& query, const SidePlan& plan, const ReportOptions& options,
                         const std::stop_token& stop);

} // namespace perfscope
