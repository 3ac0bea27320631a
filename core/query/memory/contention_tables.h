// Contended cache lines, and the accesses to one of them, as tables.
#pragma once

#include "core/query/memory/contention.h"
#include "core/query/results/result_table.h"

namespace perfscope {

ResultTable contendedLines(const Profile& profile, const Contention& contention);
/// Who touches the line, and where.
ResultTable accessesToLine(const Profile& profile, const ContendedLine& line);

} // namespace perfscope
