#include "core/query/report.h"

#include "core/base/text.h"
#include "core/query/calls/comparison.h"
#include "core/query/report_side.h"
#include "core/query/results/ordering.h"
#include "core/query/waits/wait_weightings.h"
#include "core/query/within.h"

#include <fmt/format.h>

#include <iterator>

namespace perfscope {
namespace {

constexpr const char* kBaselinePrefix = "baseline_";

/// Whether no sample stands behind the weight, so that the report has no event.
bool isOfTimeAlone(const Trace& trace, const Selection& selection, const ReportOptions& options) {
    if (options.table != kSamplesTable) {
        return false;
    }
    const Weighting weighting = findWeighting(trace, selection.weight);
    return weighting.ofTime && (weighting.field.empty() || !eventOfWaits(trace));
}

std::vector<std::string> keyNamesOf(const Trace& trace, const Selection& selection,
                                    const ReportOptions& options) {
    std::vector<std::string> names = options.by;
    if (options.table != kSamplesTable) {
        if (names.empty() && options.table != kCountersTable) {
            names.emplace_back("kind");
        }
        if (options.by.empty()) {
            names.emplace_back("name");
        }
        return names;
    }
    if (names.empty()) {
        const bool hasNoStacks = isOfTimeAlone(trace, selection, options) &&
                                 !findWeighting(trace, selection.weight).field.empty();
        return hasNoStacks ? std::vector<std::string>{"comm", "tid"}
                           : std::vector<std::string>{"sym"};
    }
    std::erase(names, "event");
    return names;
}

/// Its parts go with it.
void setSection(SidePlan& plan, EventId event, FieldValue section) {
    plan.sections[event] = section;
    for (const EventId part : plan.scope.trace().events[event].parts) {
        plan.sections[part] = section;
    }
}

/// The selected events that both sides have, by the numbers of each.
void pairSections(const Scope& scope, SidePlan& current, SidePlan& baseline, std::string& remark) {
    const Trace& trace = scope.trace();
    const Trace& other = baseline.scope.trace();
    baseline.sections.assign(other.events.size(), {});
    for (const EventId event : trace.events.ids()) {
        const std::optional<EventId> counterpart = counterpartOf(trace, event, other);
        if ((trace.events[event].sampleCount == 0 || trace.events[event].whole) &&
            event != scope.selection.event) {
            continue;
        }
        if (scope.selection.event && trace.events[*scope.selection.event].whole == event) {
            continue;
        }
        if (counterpart) {
            setSection(baseline, *counterpart, indexOf(event));
        } else {
            setSection(current, event, {});
        }
        if (!counterpart && !scope.selection.event) {
            remark = joinSentences(remark,
                                   fmt::format("The baseline has no event {}, so that is left out.",
                                               trace.events[event].name));
        }
    }
    if (std::ranges::count(baseline.sections, FieldValue()) == std::ssize(baseline.sections)) {
        throw Error("The two traces have no sampled event in common.");
    }
}

/// Turns the first column from a number into the event's name, and gives periods its unit.
void nameEvents(ResultTable& table, const std::shared_ptr<const Trace>& trace, bool isOfTimeAlone) {
    table.section = table.columns.front();
    if (table.size() > 0 && !table.hasSeveralSections()) {
        table.section =
            table.section->of([only = table.section->valueAt(0)](RowIndex) { return only; });
    }
    const ResultColumn section = *table.section;
    ResultColumn& event = table.columns.front();
    event = columnOfField({{trace, nullptr}}, *trace->fields.find("event"));
    event.read = section.read;
    event.audience = isOfTimeAlone ? ResultColumn::Audience::Scripts : ResultColumn::Audience::All;
    for (ResultColumn& column : table.columns) {
        if (!isOfTimeAlone && (column.name == "period" || column.name.ends_with("total_period") ||
                               column.name == "baseline_period")) {
            column.show = [section, trace](RowIndex row, std::uint64_t period) {
                return formatQuantity(
                    period, trace->events[static_cast<EventId>(*section.valueAt(row))].periodUnit);
            };
        }
    }
    table.linkOf = [linkOf = table.linkOf](RowIndex row) {
        RowLink link = linkOf(row);
        link.event = link.keys.front() ? std::optional(static_cast<EventId>(*link.keys.front()))
                                       : std::nullopt;
        return link;
    };
}

/// The last, since a key may have the name of a measure.
ResultColumn measureNamed(const ResultTable& table, const std::string& name) {
    return *std::ranges::find(table.columns.rbegin(), table.columns.rend(), name,
                              &ResultColumn::name);
}

ResultColumn shareOfSide(const ResultTable& table, const ReportSide& side, bool withCallees,
                         const std::string& name) {
    const ResultColumn weight = measureNamed(table, side.weight);
    return shareOf(
        table, withCallees ? measureNamed(table, side.totalWeight) : weight,
        {.unit = Unit::Percent, .description = "Of all " + side.weight, .bars = true, .name = name},
        &weight);
}

/// Ranking, shares and output each read the periods, and only this first time in a cheap order.
void keepPeriods(ResultTable& table, const std::stop_token& stop) {
    ResultColumn& column = *std::ranges::find(table.columns.rbegin(), table.columns.rend(),
                                              "period", &ResultColumn::name);
    const auto periods = std::make_shared<Column<std::uint64_t>>(table.size());
    table.rows.forEachBlock(stop, [&](std::size_t /*position*/, RowSet::Block rows) {
        std::vector<FieldValue> values(rows.size());
        column.read(rows, values);
        for (std::size_t index = 0; index < rows.size(); ++index) {
            (*periods)[rows[index]] = *values[index];
        }
    });
    column = column.of([periods](RowIndex row) { return (*periods)[row]; });
}

void rankByWeight(ResultTable& table, const ReportSide& side, const ReportOptions& options,
                  const std::stop_token& stop) {
    if (options.table == kSamplesTable && side.weight != "period") {
        orderBy(table, measureNamed(table, "period"), SortOrder::Descending, stop);
    }
    const auto rankBy = [&](bool withCallees) {
        orderBy(table, measureNamed(table, withCallees ? side.totalWeight : side.weight),
                SortOrder::Descending, stop);
        table.share = shareOfSide(table, side, withCallees, withCallees ? "total_share" : "share");
        table.columns.push_back(*table.share);
        table.columns.back().audience = ResultColumn::Audience::People;
    };
    rankBy(false);
    if (options.children) {
        rankBy(true);
    }
}

void rankByChange(ResultTable& table, const Scope& scope, const std::array<ReportSide, 2>& sides,
                  bool withCallees, const std::stop_token& stop) {
    std::array<ResultColumn, 2> weights;
    std::array<ResultColumn, 2> shares;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        weights[side] =
            measureNamed(table, withCallees ? sides[side].totalWeight : sides[side].weight);
        const ResultColumn share =
            shareOfSide(table, sides[side], withCallees, side == 0 ? "share" : "baseline_share");
        shares[side] = share.of([share](RowIndex row) { return realValue(share.numberAt(row)); });
        table.columns.push_back(shares[side]);
    }
    const bool isPeriod = table.section && sides[0].weight == "period";
    const std::array spanCounts{
        spanCountOf(scope.profile, scope.selection, stop),
        spanCountOf(scope.baseline->profile, scope.baseline->selection, stop)};
    const auto changeOf = [weights, shares, isPeriod, spanCounts, section = table.section,
                           trace = scope.profile.trace](RowIndex row, CompareBy by) {
        const auto& columns = by == CompareBy::Share ? shares : weights;
        return CostChange{
            columns[0].numberAt(row) / divisorOf(by, spanCounts[0]),
            columns[1].numberAt(row) / divisorOf(by, spanCounts[1]), by,
            isPeriod ? trace->events[static_cast<EventId>(*section->valueAt(row))].periodUnit
                     : weights[0].unit};
    };
    table.columns.push_back(
        changeColumn({.name = "change"}, scope.compareBy,
                     [changeOf, by = scope.compareBy](RowIndex row) { return changeOf(row, by); }));
    table.share = shares[0].of([shares](RowIndex row) {
        return realValue(std::max(shares[0].numberAt(row), shares[1].numberAt(row)));
    });
    // Of two shares that moved alike, the one whose cost moved is the news.
    for (const CompareBy by : {CompareBy::Absolute, scope.compareBy}) {
        orderBy(table, ResultColumn{.type = FieldType::Real}.of([&](RowIndex row) {
            return realValue(changeOf(row, by).importance());
        }),
                SortOrder::Descending, stop);
    }
}

} // namespace

ResultTable listSelection(const Scope& scope, const Table& table, std::span<const Field> fields,
                          const std::stop_token& stop) {
    const Reading reading = readingOf(scope.profile, scope.selection, stop);
    ResultTable rows = listRows(reading, table, scope.rows(table, stop), fields);
    if (!table.holdsSamples()) {
        orderBy(rows, columnOfField(reading, *table.fields().find("time")), SortOrder::Ascending,
                stop);
    }
    return rows;
}

std::vector<Field> fieldsOfReport(const Trace& trace, const Selection& selection,
                                  const ReportOptions& options) {
    std::vector<Field> fields;
    for (const auto& names : {keyNamesOf(trace, selection, options), options.sums, options.stats}) {
        for (const std::string& name : names) {
            fields.push_back(requireTable(trace, options.table).fields().require(name));
        }
    }
    return fields;
}

ResultTable makeReport(const Scope& scope, const ReportOptions& options,
                       const std::stop_token& stop) {
    const Trace& trace = scope.trace();
    const bool hasEvents = options.table == kSamplesTable;
    SidePlan plan{scope, keyNamesOf(trace, scope.selection, options)};
    plan.isOfTimeAlone = isOfTimeAlone(trace, scope.selection, options);
    for (const EventId event : trace.events.ids()) {
        plan.sections.emplace_back(
            indexOf(event == scope.selection.event ? event : trace.wholeOf(event)));
    }
    std::string remark;
    std::optional<SidePlan> other;
    if (const std::optional<Baseline>& baseline = scope.baseline) {
        other = {{baseline->profile, baseline->selection}, plan.keys, kBaselinePrefix};
        other->isOfTimeAlone = plan.isOfTimeAlone =
            inTheBaseline([&] {
                return isOfTimeAlone(other->scope.trace(), baseline->selection, options);
            }) ||
            plan.isOfTimeAlone;
        if (hasEvents && !plan.isOfTimeAlone) {
            requireEventInBaseline(scope);
            pairSections(scope, plan, *other, remark);
        }
    }

    Query query;
    std::array<ReportSide, 2> sides{addReportSide(query, plan, options, stop)};
    if (other) {
        sides[1] = inTheBaseline([&] { return addReportSide(query, *other, options, stop); });
    }
    const std::size_t keyCount = query.sources.front().by.size();
    ResultTable table = runQuery(std::move(query), stop);
    const std::vector<ResultColumn> measures(table.columns.begin() + keyCount, table.columns.end());
    table.columns.resize(keyCount);
    for (const ReportSide& side : sides) {
        std::ranges::move(side.columnsOf(measures), std::back_inserter(table.columns));
    }
    table.remark = joinSentences(remark, sides[0].remark);
    if (hasEvents) {
        nameEvents(table, scope.profile.trace, plan.isOfTimeAlone);
    }
    if (hasEvents && !plan.isOfTimeAlone) {
        keepPeriods(table, stop);
    }
    if (other) {
        rankByChange(table, scope, sides, options.children, stop);
    } else {
        rankByWeight(table, sides[0], options, stop);
    }
    return table;
}

} // namespace perfscope
