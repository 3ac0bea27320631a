// `perfscope report`: totals of a table by any fields, or a table of one of the window's tabs.

#include "app/perf_flags.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

ExitStatus showNamedTable(const Arguments& arguments, const std::string& name) {
    const ReportOptions& report = arguments.report;
    if (report != ReportOptions{.children = report.children} || !arguments.sortKeys.empty()) {
        throw UsageError(fmt::format(
            "{} gives the table {}, so --table, --by, --sort, --sum and --stats cannot apply.",
            arguments.show.empty() ? "A change to the stacks" : "--show", name));
    }
    const Scope scope = openScope(
        arguments,
        [&](const Trace& trace, const Selection&) {
            const NamedTable& table = findNamedTable(trace, name);
            if (arguments.hasBaseline() && !table.compares) {
                throw UsageError(fmt::format("{} cannot show a baseline.", name));
            }
            if (arguments.shape != StackShape() && !table.hasPaths) {
                throw UsageError(fmt::format("Changes to the stacks do not apply to {}.", name));
            }
            return table.needs;
        },
        FilterReach::AnyTable);
    TableOptions options = arguments.ofTable;
    options.arrangement = arguments.arrangement;
    options.ranksByTotal = report.children;
    const NamedTable& named = findNamedTable(scope.trace(), name);
    ResultTable table = named.make(scope, options, {});
    arrange(table, named.arrangesItself ? Arrangement{.mostRows = options.arrangement.mostRows}
                                        : options.arrangement);
    keepColumns(table, arguments.fields);
    printTable(table, arguments);
    return finishWithNotices(scope);
}

ExitStatus runReport(const Arguments& arguments) {
    if (!arguments.show.empty() || arguments.shape != StackShape()) {
        return showNamedTable(arguments, arguments.show.empty() ? "flat" : arguments.show);
    }
    if (!arguments.ofTable.subject.empty() || !arguments.ofTable.search.empty()) {
        throw UsageError("--of and --search need --show.");
    }
    PerfReport report;
    const Scope scope = openScope(arguments, [&](const Trace& trace, const Selection& selection) {
        report = reportFrom(arguments, trace.findTable(arguments.report.table)->fields());
        return needsOfFields(fieldsOfReport(trace, selection, report.options));
    });
    ResultTable table = makeReport(scope, report.options);
    arrange(table, report.arrangement);
    keepColumns(table, report.columns);
    printTable(table, arguments);
    mentionIfWithoutSpans(scope.trace(), report.options.table);
    return finishWithNotices(scope);
}

const Registration<Command> kReportCommand(
    {.rank = 30,
     .name = "report",
     .description = "Print totals by any fields, call trees, and the tables of the window",
     .options = {Option::Table, Option::Grouping, Option::Show, Option::Fields, Option::Rows,
                 Option::Weight, Option::Format, Option::Baseline, Option::Transforms},
     .run = runReport});

} // namespace

} // namespace perfscope
