// `perfscope report`: totals by event and by any fields.
#include "app/report.h"
#include "app/table_output.h"
#include "app/time_report.h"
#include "core/query/weighting.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfscope {

ReportLayout layoutOfReport(const Arguments& arguments, const Trace& trace,
                            const Selection& selection) {
    std::vector<std::string> by =
        arguments.by.empty() ? std::vector<std::string>{"sym"} : arguments.by;
    std::erase(by, "event");
    std::vector<std::string> summed = arguments.sum;
    ReportLayout layout{.by = requireFields(trace, by),
                        .weighsSamples = selection.weight == "samples"};
    if (!layout.weighsSamples && selection.weight != "period") {
        const std::string& field = findWeighting(trace, selection.weight).field;
        if (field.empty()) {
            throw UsageError(fmt::format("report cannot be weighted by {}.", selection.weight));
        }
        layout.weightPlace = std::ranges::find(summed, field) - summed.begin();
        if (layout.weightPlace == summed.size()) {
            summed.push_back(field);
        }
    }
    layout.summed = requireFields(trace, summed);
    if (const auto text = std::ranges::find_if(layout.summed, &Field::isText);
        text != layout.summed.end()) {
        throw UsageError(fmt::format("{} is text, so it cannot be summed.", text->name));
    }
    return layout;
}

void writeGroupKey(RowBuffer& rows, const Profile& profile, const Field& field, FieldValue key) {
    if (!key && rows.format() == TableFormat::Table) {
        rows.text("[unknown]");
    } else {
        rows.value(profile, field, key);
    }
}

namespace {

std::vector<TableColumn> columnsOfReport(const ReportLayout& layout, TableFormat format) {
    std::vector<TableColumn> columns{{"event"}};
    std::ranges::transform(layout.by, std::back_inserter(columns), columnFor);
    columns.insert(columns.end(), {{"samples", true}, {"period", true}});
    std::ranges::transform(layout.summed, std::back_inserter(columns), columnFor);
    if (format == TableFormat::Table) {
        columns.push_back({"share", true});
    }
    return columns;
}

void writeReport(const Profile& profile, const ReportLayout& layout, std::vector<Group> groups,
                 const Arguments& arguments) {
    const Trace& trace = *profile.trace;
    std::ranges::stable_sort(groups, {}, [&](const Group& group) {
        return std::pair(group.event, ~layout.weightOf(group));
    });
    IdVector<EventId, double> totals(trace.events.size());
    for (const Group& group : groups) {
        totals[group.event] += static_cast<double>(layout.weightOf(group));
    }

    const TableFormat format = tableFormatNamed(arguments.format);
    TableOutput table(format, columnsOfReport(layout, format));
    RowBuffer rows(table);
    IdVector<EventId, std::size_t> written(trace.events.size());
    for (const Group& group : groups) {
        if (arguments.limit && written[group.event]++ >= *arguments.limit) {
            continue;
        }
        rows.text(trace.events[group.event].name);
        for (std::size_t field = 0; field < layout.by.size(); ++field) {
            writeGroupKey(rows, profile, layout.by[field], group.keys[field]);
        }
        rows.count(group.samples);
        rows.count(group.period, trace.events[group.event].periodUnit);
        for (std::size_t field = 0; field < layout.summed.size(); ++field) {
            rows.value(profile, layout.summed[field], group.sums[field]);
        }
        if (format == TableFormat::Table) {
            const auto weight = static_cast<double>(layout.weightOf(group));
            rows.text(formatPercent(weight == 0 ? 0 : weight / totals[group.event]));
        }
    }
    table.write(rows);
    table.finish();
}

ExitStatus runReport(const Arguments& arguments) {
    if (!arguments.baseline.empty() || arguments.baselineTime || !arguments.compare.empty()) {
        return runBaselineReport(arguments);
    }
    Progress progress;
    const LoadedTrace loaded = loadTrace(arguments.file, arguments.load, progress);
    Selection selection = selectionFrom(arguments, *loaded.trace);
    if (needsTimeReport(*loaded.trace, selection)) {
        return runTimeReport(arguments, loaded, selection);
    }
    if (selection.weight == "offcpu" && !selection.event) {
        selection.event = findWeighting(*loaded.trace, "offcpu").preferredEvent(*loaded.trace);
    }
    const ReportLayout layout = layoutOfReport(arguments, *loaded.trace, selection);
    const Profile profile = nameForFields(loaded, layout.by, selection);
    writeReport(profile, layout,
                groupSamples(profile, selectSamples(profile, selection), layout.by, layout.summed),
                arguments);
    mentionTotalsLeftOut(profile, selection);
    return finishWithNotices(profile);
}

const Registration<Command> kReportCommand(
    {.rank = 30,
     .name = "report",
     .description = "Print totals by event and by any fields",
     .options = {Option::By, Option::Sum, Option::Limit, Option::Weight, Option::Format,
                 Option::Baseline, Option::Compare},
     .run = runReport});

} // namespace
} // namespace perfscope
