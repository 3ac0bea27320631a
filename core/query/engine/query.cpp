#include "core/query/engine/query.h"

#include "core/query/engine/groups.h"
#include "core/query/within.h"

namespace perfscope {
namespace {

template <typename ValueOf>
ResultColumn columnOfGroups(const ResultColumn& look, const std::shared_ptr<const Groups>& groups,
                            const ValueOf& valueOf, std::optional<std::size_t> stackKey = {}) {
    ResultColumn column = look.of(valueOf);
    column.read = [groups, stackKey, read = column.read](RowSet::Block rows,
                                                         std::span<FieldValue> values) {
        constexpr std::size_t kAtOnce = 64;
        for (std::size_t first = 0; first < rows.size(); first += kAtOnce) {
            const RowSet::Block some = rows.subspan(first, std::min(kAtOnce, rows.size() - first));
            groups->prefetch(some);
            read(some, values.subspan(first));
        }
        if (stackKey) {
            groups->prefetchStacks(rows, *stackKey);
        }
    };
    return column;
}

ResultColumn keyColumn(const std::shared_ptr<const Groups>& groups, std::size_t key) {
    const Field& field = groups->query().sources.front().by[key];
    ResultColumn column{.unit = field.unit,
                        .description = field.description,
                        .type = field.type,
                        .name = field.name,
                        .whenAbsent = "[unknown]",
                        .appendText = [groups, key](std::uint64_t group, std::string& out) {
                            groups->appendKeyText(static_cast<RowIndex>(group), key, out);
                        }};
    if (field.type == FieldType::Function) {
        column.show = [groups, key](RowIndex, std::uint64_t group) {
            return groups->shownFunction(static_cast<RowIndex>(group), key);
        };
    } else if (field.meaningOf) {
        column.show = [groups, key](RowIndex group, std::uint64_t) {
            return groups->shownKey(group, key);
        };
    }
    return columnOfGroups(
        column, groups,
        [groups, key, isText = field.isText()](RowIndex group) {
            const FieldValue value = groups->keyOf(group, key);
            return value && isText ? group : value;
        },
        field.hasStackCodes ? std::optional(key) : std::nullopt);
}

ResultColumn measureColumn(const std::shared_ptr<const Groups>& groups, std::size_t place) {
    const Measure& measure = groups->query().measures[place];
    ResultColumn column = measure.look;
    if (measure.statistic != Statistic::Count && measure.statistic != Statistic::Distinct) {
        const ResultColumn ofField =
            columnOfField({groups->query().sources[measure.source].profile}, measure.field);
        column.type = ofField.type;
        column.unit = column.unit == Unit::Count ? ofField.unit : column.unit;
        column.appendText = ofField.appendText;
    }
    return columnOfGroups(
        column, groups, [groups, place](RowIndex group) { return groups->valueOf(group, place); });
}

} // namespace

RowSource RowSource::having(const Field& field, const std::stop_token& stop) const {
    const Reading now = reading(stop);
    RowSource source = *this;
    source.rows = rows.where(stop, [&](RowSet::Block block, std::vector<RowIndex>& kept) {
        std::vector<FieldValue> values(block.size());
        field.read(now, block, values);
        for (std::size_t index = 0; index < block.size(); ++index) {
            if (values[index]) {
                kept.push_back(block[index]);
            }
        }
    });
    return source;
}

std::vector<RowIndex> RowSource::greatest(const Field& field, std::size_t count,
                                          const std::stop_token& stop) const {
    /// A value and the complement of its row, so that of equal values the first row wins.
    using Ranked = std::vector<std::pair<std::uint64_t, RowIndex>>;
    const auto trim = [count](Ranked& ranked) {
        const auto end =
            ranked.begin() + static_cast<std::ptrdiff_t>(std::min(count, ranked.size()));
        std::ranges::partial_sort(ranked, end, std::greater());
        ranked.erase(end, ranked.end());
    };
    const Reading now = reading(stop);
    const auto add = [&](Ranked& part, RowSet::Block block) {
        std::vector<FieldValue> values(block.size());
        field.read(now, block, values);
        const std::uint64_t least = part.size() < count ? 0 : part.back().first;
        for (std::size_t index = 0; index < block.size(); ++index) {
            if (values[index] >= least) {
                part.emplace_back(*values[index], ~block[index]);
            }
        }
        trim(part);
    };
    const Ranked ranked = rows.reduce(stop, Ranked(), add, [&](Ranked& whole, const Ranked& part) {
        whole.append_range(part);
        trim(whole);
    });
    std::vector<RowIndex> found(ranked.size());
    std::ranges::transform(ranked, found.begin(), [](const auto& entry) { return ~entry.second; });
    return found;
}

RowSource sourceOfRows(const Profile& profile, const Table& table, const Selection& selection,
                       RowSet rows, std::vector<Field> by, const std::stop_token& stop) {
    return {profile,
            selection.range,
            &table,
            std::move(rows),
            std::move(by),
            false,
            windowsOf(profile, selection, stop)};
}

RowSource sourceOf(const Scope& scope, const Table& table, const Selection& selection,
                   std::vector<Field> by, const std::stop_token& stop) {
    return sourceOfRows(scope.profile, table, selection, scope.rows(table, selection, stop),
                        std::move(by), stop);
}

RowSource looseSourceOf(const Scope& scope, const Table& table, std::vector<Field> by,
                        const std::stop_token& stop) {
    const Selection& selection = scope.selection;
    return sourceOfRows(
        scope.profile, table, selection,
        selection.filter.empty() ? table.rowsAround(selection.range) : scope.rows(table, stop),
        std::move(by), stop);
}

Field asNumbers(const Field& field) {
    return {.read = field.read, .ofFrame = field.ofFrame};
}

Field threadNumbers(const Table& table) {
    return asNumbers(*table.fields().find("thread"));
}

ResultTable runQuery(Query query, const std::stop_token& stop) {
    const auto groups = std::make_shared<const Groups>(std::move(query), stop);
    ResultTable table{.rows = RowSet(0, groups->size()),
                      .linkOf = [groups](RowIndex group) { return groups->linkOf(group); }};
    for (std::size_t key = 0; key < groups->query().sources.front().by.size(); ++key) {
        table.columns.push_back(keyColumn(groups, key));
    }
    for (std::size_t measure = 0; measure < groups->query().measures.size(); ++measure) {
        table.columns.push_back(measureColumn(groups, measure));
    }
    return table;
}

} // namespace perfscope
