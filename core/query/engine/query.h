// The one group-by: rows of any tables, grouped by any fields, with measures of each group.
#pragma once

#include "core/query/results/result_table.h"
#include "core/query/scope.h"

namespace perfscope {

/// Rows that a query groups.
struct RowSource {
    Profile profile;
    /// Spans are clipped to it.
    std::optional<TimeRange> range;
    const Table* table = nullptr;
    RowSet rows;
    /// As many as in every other source, and of the same types. Groups of different sources are one
    /// where their keys read the same.
    std::vector<Field> by;
    /// A row counts once for each distinct key that the frames of its stack give the fields that
    /// have `ofFrame`, and not just for that of its leaf.
    bool includesCallers = false;
    /// As in Reading.
    std::shared_ptr<const SpanWindows> within;

    Reading reading(const std::stop_token& stop) const {
        return {profile, range, stop, false, within};
    }

    /// Leaves out the rows that lack the field.
    RowSource having(const Field& field, const std::stop_token& stop) const;
    /// The rows with the greatest values of an unsigned field, from the greatest down.
    std::vector<RowIndex> greatest(const Field& field, std::size_t count,
                                   const std::stop_token& stop) const;
    /// Keeps those for which `test(row)` holds.
    template <typename Test>
    RowSource where(Test test, const std::stop_token& stop) const {
        RowSource source = *this;
        source.rows = rows.whereEach(stop, test);
        return source;
    }
};

/// `rows` are some that the selection selects.
RowSource sourceOfRows(const Profile& profile, const Table& table, const Selection& selection,
                       RowSet rows, std::vector<Field> by, const std::stop_token& stop);
RowSource sourceOf(const Scope& scope, const Table& table, const Selection& selection,
                   std::vector<Field> by, const std::stop_token& stop);
/// For spans whose fields test Span::isSelected themselves, which without a filter spares the list
/// of rows.
RowSource looseSourceOf(const Scope& scope, const Table& table, std::vector<Field> by,
                        const std::stop_token& stop);

/// A text field's codes, as a key that tells apart even those that read the same.
Field asNumbers(const Field& field);
/// Each row's ThreadId.
Field threadNumbers(const Table& table);

enum class Statistic {
    /// Of the rows that have the field; without a field, of all.
    Count,
    Sum,
    Min,
    Mean,
    /// By nearest rank.
    P50,
    P99,
    Max,
    /// How many different codes the field has.
    Distinct,
    /// The code with the greatest sum of the source's first measured field, or else the most rows.
    Mostly,
};

/// Absent in a group where no row of its source has the field, except for a count.
struct Measure {
    /// Its type, and a unit that it does not give, come from the field.
    ResultColumn look;
    Statistic statistic = Statistic::Count;
    /// Fields of one source with the same name are read once.
    Field field;
    std::size_t source = 0;
};

struct Query {
    std::vector<RowSource> sources;
    std::vector<Measure> measures;
};

/// A column for each key and then for each measure, with the rows in the order of their keys. A
/// row's link leads to the first row with the most of the first measured field.
ResultTable runQuery(Query query, const std::stop_token& stop = {});

} // namespace perfscope
