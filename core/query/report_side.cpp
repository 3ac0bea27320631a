#include "core/query/report_side.h"

#include "core/decoders/offcpu/offcpu_samples.h"
#include "core/query/statistics/distribution.h"
#include "core/query/waits/wait_weightings.h"
#include "core/query/weighting.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

constexpr auto kReportedStatistics =
    std::to_array<std::pair<const char*, Statistic>>({{".min", Statistic::Min},
                                                      {".mean", Statistic::Mean},
                                                      {".p50", Statistic::P50},
                                                      {".p99", Statistic::P99},
                                                      {".max", Statistic::Max}});

Field requireNumber(const Table& table, const std::string& name) {
    Field field = table.fields().require(name);
    if (field.isText()) {
        throw UsageError(fmt::format("{} is text, so it cannot be summed.", name));
    }
    return field;
}

ResultColumn zeroWhereAbsent(const ResultColumn& column) {
    ResultColumn filled = column;
    filled.read = [read = column.read](RowSet::Block rows, std::span<FieldValue> values) {
        read(rows, values);
        std::ranges::replace(values, FieldValue(), FieldValue(0));
    };
    return filled;
}

class SideBuilder {
public:
    SideBuilder(Query& query, const SidePlan& plan, const ReportOptions& options,
                const std::stop_token& stop)
        : query_(query),
          plan_(plan),
          scope_(plan.scope),
          options_(options),
          table_(requireTable(scope_.trace(), options.table)),
          stop_(stop) {}

    ReportSide build() {
        plan_.isOfTimeAlone ? addTimeAlone() : addOwnRows();
        return side_;
    }

private:
    RowSource rowsOf(const Table& table, const Selection& selection, const Field& section) const {
        std::vector<Field> by;
        if (table_.holdsSamples()) {
            by.push_back(section);
        }
        for (const std::string& name : plan_.keys) {
            by.push_back(table.fields().require(name));
        }
        return sourceOf(scope_, table, selection, std::move(by), stop_);
    }

    std::size_t addSource(RowSource source) {
        query_.sources.push_back(std::move(source));
        return query_.sources.size() - 1;
    }

    bool has(const std::string& name) const {
        return std::ranges::any_of(side_.shown, [&](const ReportSide::Shown& shown) {
            return shown.look.name == plan_.prefix + name;
        });
    }

    void add(const std::string& name, Statistic statistic, const Field& field, std::size_t source,
             bool isNeverEmpty = false) {
        if (!has(name)) {
            query_.measures.push_back(
                {{.description = field.description}, statistic, field, source});
            side_.shown.push_back(
                {{.name = plan_.prefix + name}, {query_.measures.size() - 1}, isNeverEmpty});
        }
    }

    /// The same measures again, over the rows that have the group anywhere on their stack.
    void addTotalOf(const std::string& name) {
        if (has("total_" + name)) {
            return;
        }
        ReportSide::Shown total =
            *std::ranges::find(side_.shown, plan_.prefix + name,
                               [](const ReportSide::Shown& shown) { return shown.look.name; });
        total.look.name = plan_.prefix + "total_" + name;
        total.look.audience = total.look.name == side_.totalWeight
                                  ? total.look.audience
                                  : ResultColumn::Audience::Scripts;
        for (std::size_t& place : total.measures) {
            Measure measure = query_.measures[place];
            const auto [source, isNew] = callersOf_.try_emplace(measure.source);
            if (isNew) {
                source->second = addSource(query_.sources[measure.source]);
                query_.sources.back().includesCallers = true;
            }
            measure.source = source->second;
            place = query_.measures.size();
            query_.measures.push_back(std::move(measure));
        }
        side_.shown.push_back(std::move(total));
    }

    void setWeight(const std::string& name, const std::vector<std::string>& alsoTotalled) {
        side_.weight = plan_.prefix + name;
        side_.totalWeight = plan_.prefix + "total_" + name;
        if (options_.children) {
            std::ranges::for_each(alsoTotalled, [&](const std::string& each) { addTotalOf(each); });
            addTotalOf(name);
        }
    }

    /// The waits, clipped to the range, in place of the whole wait of each sample in it.
    std::pair<Field, std::size_t> measuredWaits() {
        if (!waits_) {
            Selection selection = scope_.selection;
            selection.weight = kOffCpuField;
            const Costing costing = costingOf(scope_.profile, selection, stop_);
            const CostPart& part = costing.parts.front();
            const EventId event = *eventOfWaits(scope_.trace());
            const FieldValue section = plan_.sections[event];
            const bool isWanted = section && selection_.event.value_or(event) == event;
            RowSource source = rowsOf(*part.table, part.selection, constantField(section));
            waits_ = {part.amount,
                      addSource(source.having(isWanted ? part.amount : constantField({}), stop_))};
            side_.remark = isWanted ? costing.remark : "";
        }
        return *waits_;
    }

    /// People see how much of the waits was spent waiting for a CPU; scripts get it on request.
    void addWaitParts(std::size_t source) {
        const Table& waits = *query_.sources[source].table;
        if (waits.name() == kWaitsTable && plan_.prefix.empty() && !has("runnable_ns")) {
            add("runnable_ns", Statistic::Sum, *waits.fields().find("runnable_ns"), source, true);
            side_.shown.back().look.audience = ResultColumn::Audience::People;
        }
    }

    std::pair<Field, std::size_t> measured(const std::string& name) {
        if (name == kOffCpuField && table_.holdsSamples() && eventOfWaits(scope_.trace())) {
            return measuredWaits();
        }
        return {requireNumber(table_, name), own_};
    }

    /// The column that holds the selection's weight, for any table.
    std::string nameOfWeight(const std::string& count, const std::string& usual) const {
        const std::string& name = scope_.selection.weight;
        if (!table_.holdsSamples()) {
            return name == "samples" ? count : (name == Selection().weight ? usual : name);
        }
        const std::string field = findWeighting(scope_.trace(), name).field;
        return field.empty() ? count : field;
    }

    void addOwnRows() {
        const std::string count = table_.holdsSamples() ? "samples" : "count";
        const std::string usual = table_.holdsSamples()
                                      ? "period"
                                      : (table_.name() == kCountersTable ? count : "duration");
        const std::string weighted = nameOfWeight(count, usual);
        selection_ = scope_.selection;
        if (weighted == kOffCpuField && table_.holdsSamples()) {
            selection_.event = eventOfWaits(scope_.trace());
        }
        const Field section{.read = eachRow([sections = plan_.sections](const Profile& profile,
                                                                        SampleIndex sample) {
                                return sections[profile.trace->samples.event[sample]];
                            })};
        const RowSource rows = rowsOf(table_, selection_, section);
        const bool omitsEvents =
            table_.holdsSamples() &&
            std::ranges::any_of(sampledEvents(scope_.trace()),
                                [&](EventId event) { return !plan_.sections[event]; });
        own_ = addSource(omitsEvents ? rows.having(section, stop_) : rows);
        add(count, Statistic::Count, {}, own_);
        if (usual != count) {
            add(usual, Statistic::Sum, table_.fields().require(usual), own_, true);
        }
        for (const std::string& name : options_.sums) {
            const auto [field, source] = measured(name);
            add(name, Statistic::Sum, field, source);
        }
        if (!has(weighted)) {
            const auto [field, source] = measured(weighted);
            Field cost = asCost(field);
            cost.name += " as a cost";
            add(weighted, Statistic::Sum, cost, source);
        }
        if (waits_) {
            addWaitParts(waits_->second);
        }
        for (const std::string& name : options_.stats) {
            const auto [field, source] = measured(name);
            for (const auto& [suffix, statistic] : kReportedStatistics) {
                add(name + suffix, statistic,
                    withoutOpenSpans(*query_.sources[source].table, field), source);
            }
        }
        if (const auto& offCpu = scope_.trace().decoded.offCpu;
            table_.holdsSamples() && !waits_ && offCpu &&
            selection_.event.value_or(offCpu->event) == offCpu->event) {
            side_.remark = describeUntimedWaits(scope_.profile, selection_, stop_);
        }
        setWeight(
            options_.sums.empty() || options_.weightIsChosen ? weighted : options_.sums.front(),
            {count, usual});
    }

    void addTimeAlone() {
        if (!options_.sums.empty() || !options_.stats.empty()) {
            throw UsageError(
                "This time does not come from samples alone, so --sum and --stats cannot apply.");
        }
        // Scripts get the columns that every report has, though no sample stands behind them.
        for (const char* name : {"samples", "period"}) {
            side_.shown.push_back(
                {{.name = plan_.prefix + name, .audience = ResultColumn::Audience::Scripts}});
        }
        const Costing costing = costingOf(scope_.profile, scope_.selection, stop_);
        side_.remark = costing.remark;
        ReportSide::Shown wall{{.name = plan_.prefix + "wall_ns"}};
        for (const CostPart& part : costing.parts) {
            const RowSource rows = rowsOf(*part.table, part.selection, constantField({}));
            add(part.amount.name, Statistic::Sum, part.amount,
                addSource(rows.having(part.amount, stop_)), true);
            wall.measures.push_back(query_.measures.size() - 1);
        }
        if (costing.parts.size() > 1) {
            side_.shown.push_back(wall);
        }
        setWeight(side_.shown.back().look.name.substr(plan_.prefix.size()), {});
        addWaitParts(query_.measures[wall.measures.front()].source);
    }

    Query& query_;
    const SidePlan& plan_;
    const Scope& scope_;
    const ReportOptions& options_;
    const Table& table_;
    const std::stop_token& stop_;
    Selection selection_;
    /// Places among the query's sources.
    std::size_t own_ = 0;
    std::optional<std::pair<Field, std::size_t>> waits_;
    std::map<std::size_t, std::size_t> callersOf_;
    ReportSide side_;
};

} // namespace

std::vector<ResultColumn> ReportSide::columnsOf(std::span<const ResultColumn> measures) const {
    std::vector<ResultColumn> columns;
    for (const Shown& each : shown) {
        ResultColumn column = each.measures.empty()
                                  ? each.look.of([](RowIndex) { return FieldValue(); })
                                  : measures[each.measures.front()];
        for (std::size_t index = 1; index < each.measures.size(); ++index) {
            column = column.of([column, more = measures[each.measures[index]]](RowIndex row) {
                return column.valueAt(row).value_or(0) + more.valueAt(row).value_or(0);
            });
        }
        column.name = each.look.name;
        column.audience = each.look.audience;
        columns.push_back(each.isNeverEmpty ? zeroWhereAbsent(column) : column);
    }
    return columns;
}

ReportSide addReportSide(Query& query, const SidePlan& plan, const ReportOptions& options,
                         const std::stop_token& stop) {
    return SideBuilder(query, plan, options, stop).build();
}

} // namespace perfscope
