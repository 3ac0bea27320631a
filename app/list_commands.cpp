// `perfscope samples`, `spans` and `counters`: one row for each.

#include "app/perf_flags.h"

namespace perfscope {
namespace {

std::vector<Field> listedFields(const Table& table, const std::vector<std::string>& typed,
                                std::optional<EventId> event) {
    std::vector<std::string> usual{"kind", "name", "time", "end", "duration",
                                   "open", "cpu",  "pid",  "tid", "comm"};
    if (table.name() == kCountersTable) {
        usual = {"name", "time", "value", "cpu", "pid"};
    } else if (table.holdsSamples()) {
        usual = {"event", "time", "cpu", "pid", "tid", "comm", "period", "ip", "sym", "dso"};
        std::erase_if(
            usual, [&](const std::string& name) { return !table.fields().find(name)->exists(); });
    }
    std::vector<Field> fields;
    for (const std::string& name : scriptFieldsFrom(typed, usual, table.fields(), event)) {
        fields.push_back(table.fields().require(name));
    }
    return fields;
}

ExitStatus listTable(const Arguments& arguments) {
    std::vector<Field> fields;
    const Scope scope = openScope(arguments, [&](const Trace& trace, const Selection& selection) {
        fields = listedFields(*trace.findTable(arguments.report.table), arguments.fields,
                              selection.event);
        return needsOfFields(fields);
    });
    const Table& table = *scope.trace().findTable(arguments.report.table);
    ResultTable rows = listSelection(scope, table, fields);
    arrange(rows, arguments.arrangement);
    printTable(rows, arguments);
    mentionIfWithoutSpans(scope.trace(), table.name());
    return finishWithNotices(scope);
}

const Registration<Command> kSamplesCommand(
    {.rank = 20,
     .name = "samples",
     .alias = "script",
     .description = "Print one row for each sample, in time order",
     .options = {Option::Fields, Option::Rows, Option::Format},
     .run = listTable});

const Registration<Command> kSpansCommand(
    {.rank = 25,
     .name = "spans",
     .description = "Print one row for each thread state, system call, request or other span",
     .options = {Option::Fields, Option::Table, Option::Rows, Option::Format},
     .run = [](Arguments arguments) {
         arguments.report.table =
             arguments.report.table == kSamplesTable ? kSpansTable : arguments.report.table;
         return listTable(arguments);
     }});

const Registration<Command> kCountersCommand(
    {.rank = 27,
     .name = "counters",
     .description = "Print one row for each value of a counter, in time order",
     .options = {Option::Fields, Option::Rows, Option::Format},
     .run = [](Arguments arguments) {
         arguments.report.table = kCountersTable;
         return listTable(arguments);
     }});

} // namespace

} // namespace perfscope
