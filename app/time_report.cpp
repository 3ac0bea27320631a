#include "app/time_report.h"

#include "app/table_output.h"
#include "core/decoders/offcpu/offcpu_samples.h"
#include "core/query/waits/cost_groups.h"
#include "core/query/waits/wait_totals.h"

#include <algorithm>

namespace perfscope {
namespace {

std::vector<TableColumn> timeReportColumns(std::span<const Field> by, bool isWall, bool isTable) {
    // Scripts get the columns that every report has, though no event or sample stands behind them.
    std::vector<TableColumn> columns;
    if (!isTable) {
        columns.push_back({"event"});
    }
    std::ranges::transform(by, std::back_inserter(columns), columnFor);
    if (!isTable) {
        columns.insert(columns.end(), {{"samples", true}, {"period", true}});
    }
    columns.push_back({"offcpu_ns", true});
    if (isWall) {
        columns.insert(columns.end(), {{"oncpu_ns", true}, {"wall_ns", true}});
    }
    return columns;
}

} // namespace

void mentionTotalsLeftOut(const Profile& profile, const Selection& selection) {
    const auto* offCpu = profile.trace->extension<OffCpuSamples>();
    if (offCpu == nullptr || !selection.range ||
        selection.event.value_or(offCpu->event) != offCpu->event) {
        return;
    }
    if (const Nanoseconds leftOut = sumWaits(profile, selection).leftOut; leftOut > 0) {
        printMessage(describeLeftOut(leftOut));
    }
}

bool needsTimeReport(const Trace& trace, const Selection& selection) {
    return selection.weight == "wall" ||
           (selection.weight == "offcpu" && !findWeighting(trace, "offcpu").preferredEvent(trace));
}

ExitStatus runTimeReport(const Arguments& arguments, const LoadedTrace& loaded,
                         const Selection& selection) {
    if (!arguments.sum.empty()) {
        throw UsageError("This time does not come from samples alone, so --sum cannot apply.");
    }
    const bool isWall = selection.weight == "wall";
    std::vector<std::string> names = arguments.by;
    if (names.empty()) {
        names = isWall ? std::vector<std::string>{"sym"} : std::vector<std::string>{"comm", "tid"};
    }
    std::erase(names, "event");
    const std::vector<Field> by = requireFields(*loaded.trace, names);
    const Profile profile = nameForFields(loaded, by, selection);
    const Costs costs = stackCosts(profile, selection, CostSplit::ByStackAndTask);
    std::vector<CostGroup> groups = groupCosts(profile, costs, by);
    groups.resize(std::min(groups.size(), arguments.limit.value_or(groups.size())));

    const TableFormat format = tableFormatNamed(arguments.format);
    const bool isTable = format == TableFormat::Table;
    TableOutput table(format, timeReportColumns(by, isWall, isTable));
    RowBuffer rows(table);
    for (const CostGroup& group : groups) {
        if (!isTable) {
            rows.absent();
        }
        for (std::size_t field = 0; field < by.size(); ++field) {
            if (!group.keys[field] && isTable) {
                rows.text("[unknown]");
            } else {
                rows.value(profile, by[field], group.keys[field]);
            }
        }
        if (!isTable) {
            rows.absent();
            rows.absent();
        }
        rows.count(group.waiting, Unit::Nanoseconds);
        if (isWall) {
            rows.count(group.running, Unit::Nanoseconds);
            rows.count(group.total(), Unit::Nanoseconds);
        }
    }
    table.write(rows);
    table.finish();
    if (!costs.remark.empty()) {
        printMessage(costs.remark);
    }
    return finishWithNotices(profile);
}

} // namespace perfscope
