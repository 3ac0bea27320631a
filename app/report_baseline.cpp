// `perfscope report --baseline`: the groups of two traces or ranges, matched by their text.
#include "app/report.h"
#include "app/table_output.h"
#include "core/query/calls/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

namespace perfscope {
namespace {

struct ReportSide {
    Profile profile;
    ReportLayout layout;
    Selection selection;
    std::vector<Group> groups;
};
using ReportSides = std::array<ReportSide, 2>;

/// A side that lacks the group has null.
struct MatchedGroup {
    std::array<const Group*, 2> sides{};
    CostChange share;
    CostChange absolute;

    const CostChange& change(CompareBy by) const {
        return by == CompareBy::Share ? share : absolute;
    }
};

ReportSide groupSide(const LoadedTrace& loaded, const Arguments& arguments) {
    ReportSide side{.selection = selectionFrom(arguments, *loaded.trace)};
    side.layout = layoutOfReport(arguments, *loaded.trace, side.selection);
    side.profile = nameForFields(loaded, side.layout.by, side.selection);
    side.groups = groupSamples(side.profile, selectSamples(side.profile, side.selection),
                               side.layout.by, side.layout.summed);
    return side;
}

ReportSide groupBaseline(const LoadedTrace& current, Arguments arguments) {
    arguments.time = arguments.baselineTime;
    Progress progress;
    try {
        return groupSide(arguments.baseline.empty()
                             ? current
                             : loadTrace(arguments.baseline, arguments.load, progress),
                         arguments);
    } catch (const UsageError& error) {
        throw UsageError(std::string("In the baseline: ") + error.what());
    }
}

Unit unitOfWeight(const ReportSide& side, EventId event) {
    if (side.layout.weightPlace) {
        return side.layout.summed[*side.layout.weightPlace].unit;
    }
    return side.layout.weighsSamples ? Unit::Samples : side.profile.trace->events[event].periodUnit;
}

std::vector<MatchedGroup> matchGroups(const ReportSides& sides, std::array<EventId, 2> events,
                                      CompareBy by) {
    std::map<std::vector<std::optional<std::string>>, MatchedGroup> byText;
    std::array<double, 2> totals{};
    for (std::size_t index = 0; index < sides.size(); ++index) {
        const ReportSide& side = sides[index];
        for (const Group& group : side.groups) {
            if (group.event != events[index]) {
                continue;
            }
            std::vector<std::optional<std::string>> texts(group.keys.size());
            for (std::size_t field = 0; field < texts.size(); ++field) {
                if (const FieldValue key = group.keys[field]) {
                    texts[field] = side.layout.by[field].plain(side.profile, *key);
                }
            }
            byText[std::move(texts)].sides[index] = &group;
            totals[index] += static_cast<double>(side.layout.weightOf(group));
        }
    }

    std::vector<MatchedGroup> matched;
    for (auto& [texts, group] : byText) {
        std::array<double, 2> weights{};
        std::array<double, 2> shares{};
        for (std::size_t index = 0; index < sides.size(); ++index) {
            if (group.sides[index] != nullptr && totals[index] > 0) {
                weights[index] =
                    static_cast<double>(sides[index].layout.weightOf(*group.sides[index]));
                shares[index] = weights[index] / totals[index];
            }
        }
        group.share = {shares[0], shares[1], CompareBy::Share};
        group.absolute = {weights[0], weights[1], CompareBy::Absolute,
                          unitOfWeight(sides[0], events[0])};
        matched.push_back(group);
    }
    std::ranges::stable_sort(matched, std::greater(), [by](const MatchedGroup& group) {
        return group.change(by).importance();
    });
    return matched;
}

std::vector<TableColumn> columnsOfComparison(const ReportLayout& layout) {
    std::vector<TableColumn> columns{{"event"}};
    std::ranges::transform(layout.by, std::back_inserter(columns), columnFor);
    for (const std::string prefix : {"", "baseline_"}) {
        columns.insert(columns.end(), {{prefix + "samples", true}, {prefix + "period", true}});
        for (const Field& field : layout.summed) {
            columns.push_back({prefix + field.name, true});
        }
    }
    columns.insert(columns.end(), {{"share", true}, {"baseline_share", true}, {"change", true}});
    return columns;
}

void writeMatchedGroup(RowBuffer& rows, const ReportSides& sides, const MatchedGroup& matched,
                       EventId event, CompareBy by) {
    constexpr double kPercent = 100;
    const Event& current = sides[0].profile.trace->events[event];
    rows.text(current.name);
    const std::size_t named = matched.sides[0] != nullptr ? 0 : 1;
    for (std::size_t field = 0; field < sides[named].layout.by.size(); ++field) {
        writeGroupKey(rows, sides[named].profile, sides[named].layout.by[field],
                      matched.sides[named]->keys[field]);
    }
    for (std::size_t index = 0; index < sides.size(); ++index) {
        const Group* group = matched.sides[index];
        const std::vector<Field>& summed = sides[index].layout.summed;
        rows.count(group != nullptr ? group->samples : 0);
        rows.count(group != nullptr ? group->period : 0, current.periodUnit);
        for (std::size_t field = 0; field < summed.size(); ++field) {
            rows.value(sides[index].profile, summed[field],
                       group != nullptr ? group->sums[field] : std::nullopt);
        }
    }
    for (const double share : {matched.share.now, matched.share.before}) {
        rows.number(fmt::format("{:.4f}", share * kPercent), formatPercent(share));
    }
    const CostChange& change = matched.change(by);
    rows.number(by == CompareBy::Share ? fmt::format("{:.4f}", change.difference() * kPercent)
                                       : fmt::format("{:.0f}", change.difference()),
                change.describe());
}

/// The selected events that both traces have, as each numbers them.
std::vector<std::array<EventId, 2>> eventsInBoth(const ReportSides& sides) {
    const Trace& trace = *sides[0].profile.trace;
    const Trace& other = *sides[1].profile.trace;
    if (sides[0].selection.event) {
        return {{*sides[0].selection.event, *sides[1].selection.event}};
    }
    std::vector<std::array<EventId, 2>> pairs;
    for (const EventId event :
         trace.eventsWhere([](const Event& each) { return each.sampleCount > 0; })) {
        try {
            pairs.push_back(
                {event, &trace == &other ? event : findEvent(other, trace.events[event].name)});
        } catch (const UsageError&) {
            printMessage(fmt::format("The baseline has no event {}, so that is left out.",
                                     trace.events[event].name));
        }
    }
    if (pairs.empty()) {
        throw Error("The two traces have no sampled event in common.");
    }
    return pairs;
}

} // namespace

ExitStatus runBaselineReport(const Arguments& arguments) {
    if (arguments.baseline.empty() && !arguments.baselineTime) {
        throw UsageError("--compare needs --baseline or --baseline-time.");
    }
    const CompareBy by = arguments.compare == "absolute" ? CompareBy::Absolute : CompareBy::Share;
    Progress progress;
    const LoadedTrace loaded = loadTrace(arguments.file, arguments.load, progress);
    const ReportSides sides{groupSide(loaded, arguments), groupBaseline(loaded, arguments)};
    const std::vector<std::array<EventId, 2>> eventPairs = eventsInBoth(sides);

    TableOutput table(tableFormatNamed(arguments.format), columnsOfComparison(sides[0].layout));
    RowBuffer rows(table);
    for (const std::array<EventId, 2>& events : eventPairs) {
        std::vector<MatchedGroup> groups = matchGroups(sides, events, by);
        groups.resize(std::min(groups.size(), arguments.limit.value_or(groups.size())));
        for (const MatchedGroup& group : groups) {
            writeMatchedGroup(rows, sides, group, events[0], by);
        }
    }
    table.write(rows);
    table.finish();

    const ExitStatus status = finishWithNotices(sides[0].profile);
    if (arguments.baseline.empty()) {
        return status;
    }
    return std::max(status, finishWithNotices(sides[1].profile, "In the baseline: "));
}

} // namespace perfscope
