// perf's own flags and names, with the meaning that they have there.
#pragma once

#include "app/command.h"
#include "core/query/report.h"
#include "core/query/results/ordering.h"

#include <CLI/CLI.hpp>

namespace perfscope {

/// -C, --comms, --dsos, --symbols, --pid and --tid, which narrow the filter; and --stdio.
void addPerfFlags(CLI::App& app, Arguments& arguments);

/// What to use in place of a flag of perf that `command` lacks; empty for any other word.
std::string hintForPerfFlag(std::string_view flag, std::string_view command);

/// As `perf script -F` takes them: a leading + or - changes the usual ones, and `trace` stands for
/// a tracepoint's fields.
std::vector<std::string> scriptFieldsFrom(const std::vector<std::string>& typed,
                                          std::vector<std::string> usual,
                                          const FieldRegistry& fields,
                                          std::optional<EventId> event);

struct PerfReport {
    ReportOptions options;
    Arrangement arrangement;
    /// Those to print; empty for all.
    std::vector<std::string> columns;
};

/// The report, with the keys of --sort and the fields of -F in our names.
PerfReport reportFrom(const Arguments& arguments, const FieldRegistry& fields);

} // namespace perfscope
