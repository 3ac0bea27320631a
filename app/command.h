// A subcommand. To add one, define a Registration<Command> in a file of its own.
#pragma once

#include "core/base/registry.h"
#include "core/load/loader.h"
#include "core/query/named_tables.h"
#include "core/query/report.h"
#include "core/query/results/ordering.h"
#include "core/query/results/row_writer.h"
#include "core/query/selection.h"
#include "ui/views/common/theme.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

enum class ExitStatus { Done = 0, Failed = 1, WrongUsage = 2, Damaged = 3 };

/// The options that only some commands take.
enum class Option {
    Fields,
    Table,
    Grouping,
    Show,
    Rows,
    Format,
    To,
    Output,
    View,
    Baseline,
    Transforms,
    Group,
    Weight,
    Size,
    Theme,
    KeepOpen
};

/// The command line as typed. An empty string is an option that was not given.
struct Arguments {
    std::filesystem::path file = "perf.data";
    bool fileWasGiven = false;
    LoadOptions load;
    std::string event;
    std::string filter;
    /// What perf's flags for CPUs, commands and the like add to the filter.
    std::string furtherFilter;
    std::string within;
    std::optional<TimeBounds> time;
    std::string weight;
    StackShape shape;
    /// The shape has these two as well. Absent, the window chooses them by the trace.
    std::optional<RootGroup> group;
    std::optional<bool> hidesIdle;

    std::vector<std::string> fields;
    /// Its `by` does not have the keys of --sort yet.
    ReportOptions report;
    std::vector<std::string> sortKeys;
    std::string show;
    TableOptions ofTable;
    Arrangement arrangement;
    std::string format;
    std::string to;
    std::filesystem::path output;
    std::string view;
    std::filesystem::path baseline;
    std::optional<TimeBounds> baselineTime;
    std::string baselineWithin;
    std::string compare;
    /// The window's width and height in pixels.
    std::optional<std::pair<int, int>> size;
    std::string theme;
    bool keepOpen = false;

    bool hasBaseline() const {
        return !baseline.empty() || baselineTime || !baselineWithin.empty();
    }
    CompareBy compareBy() const {
        if (compare.empty()) {
            return within.empty() || baselineWithin.empty() ? CompareBy::Share : CompareBy::PerSpan;
        }
        return static_cast<CompareBy>(std::ranges::find(kCompareByNames, compare) -
                                      kCompareByNames.begin());
    }
};

struct Command {
    int rank = 0;
    /// Empty for the window, which runs when no subcommand is named.
    std::string name;
    /// What perf calls it; may be empty.
    std::string alias;
    std::string description;
    std::vector<Option> options;
    /// `main` reports an Error or a UsageError that this throws, with the right exit status.
    std::function<ExitStatus(const Arguments&)> run;
};

/// Whose fields a command's filter may name: those of --table, or of every table that it reads.
enum class FilterReach { OwnTable, AnyTable };

/// What --event, --filter, --within, --time and --weight select. A field that the trace lacks gets
/// a message. Throws UsageError.
Selection selectionFrom(const Arguments& arguments, const Trace& trace, FilterReach reach);

/// How deeply a command must name a trace. It may throw UsageError.
using NeedsOfCommand = std::function<NameDepth(const Trace&, const Selection&)>;
/// Loads the trace and any baseline, and names them as deeply as the command and the filter need.
Scope openScope(const Arguments& arguments, const NeedsOfCommand& needs,
                FilterReach reach = FilterReach::OwnTable);

/// The deepest naming that they need. One that the trace lacks gets a message.
NameDepth needsOfFields(std::span<const Field> fields);

/// As --format gives it; by default, as suits standard output.
TableStyle styleFrom(const Arguments& arguments);
/// Writes to standard output, and its remark to standard error.
void printTable(const ResultTable& table, const Arguments& arguments);

/// Says how to record spans or counters, if that is why the table has no rows.
void mentionIfWithoutSpans(const Trace& trace, std::string_view table);

/// One line on standard error, safe for a terminal.
void printMessage(std::string_view text);

/// Prints the notices that bear on the output to standard error, and says how to exit.
ExitStatus finishWithNotices(const Scope& scope);

} // namespace perfscope
