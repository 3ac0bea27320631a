// The tables of the Memory tab, built off the GUI thread.
#pragma once

#include "core/query/memory/aborts.h"
#include "core/query/memory/access_groups.h"
#include "core/query/memory/findings.h"
#include "ui/models/result_table.h"

namespace perfscope {

/// A table whose rows lead to their samples.
struct LinkedTable {
    struct Link {
        std::string filter;
        SampleIndex example = 0;
    };

    ResultTable table;
    /// One for each row.
    std::vector<Link> links;
    /// Says what was left out, if anything.
    QString remark;
};

LinkedTable breakdownTable(const AccessGroups& groups, const QString& title);
LinkedTable abortTable(std::span<const AbortGroup> groups);

struct ContentionTables {
    LinkedTable lines;
    /// For each line, who touched it where.
    std::vector<LinkedTable> accesses;
    std::optional<Finding> finding;
};
ContentionTables contentionTables(const Profile& profile, const Contention& contention);

} // namespace perfscope
