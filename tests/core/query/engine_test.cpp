// The engine against a plain scan, for every table.

#include "core/query/engine/query.h"
#include "core/query/report.h"
#include "core/query/results/ordering.h"
#include "core/query/results/row_writer.h"
#include "core/query/weighting.h"
#include "tests/support/busy_trace.h"
#include "tests/support/catch.h"
#include "tests/support/named_stacks.h"
#include "tests/support/random_trace.h"
#include "tests/support/results.h"

#include <cmath>
#include <iterator>
#include <numeric>
#include <random>
#include <set>

namespace perfscope::test {
namespace {

using Cells = std::vector<std::string>;

struct ScannedGroup {
    std::uint64_t rows = 0;
    std::vector<double> values;
};

/// Reads one row at a time.
std::map<Cells, ScannedGroup> scanGroups(const RowSource& source, const Field& measured) {
    const auto read = [&](const Field& field, RowIndex row, bool isMeasured) {
        Reading reading{source.profile, source.range};
        reading.isMeasured = isMeasured;
        FieldValue value;
        field.read(reading, {&row, 1}, {&value, 1});
        return value;
    };
    std::map<Cells, ScannedGroup> groups;
    for (std::size_t position = 0; position < source.rows.size(); ++position) {
        const RowIndex row = source.rows[position];
        Cells keys;
        for (const Field& field : source.by) {
            const FieldValue value = read(field, row, false);
            keys.push_back(value ? "=" + field.plain(source.profile, *value) : "");
        }
        ScannedGroup& group = groups[keys];
        ++group.rows;
        if (const FieldValue value = read(measured, row, true)) {
            group.values.push_back(numberOf(measured.type, *value));
        }
    }
    return groups;
}

void checkStatistics(const ResultTable& table, std::size_t position, std::vector<double> values) {
    REQUIRE(valueIn(table, position, "known") == values.size());
    REQUIRE(valueIn(table, position, "sum").has_value() == !values.empty());
    if (values.empty()) {
        return;
    }
    std::ranges::sort(values);
    const double sum = std::reduce(values.begin(), values.end());
    const auto atRank = [&](std::size_t percent) {
        return values[(values.size() * percent + 99) / 100 - 1];
    };
    REQUIRE(numberIn(table, position, "sum") == Approx(sum).epsilon(1e-12).margin(1e-6));
    REQUIRE(numberIn(table, position, "mean") ==
            Approx(sum / values.size()).epsilon(1e-12).margin(0.5));
    REQUIRE(std::array{numberIn(table, position, "min"), numberIn(table, position, "p50"),
                       numberIn(table, position, "p99"), numberIn(table, position, "max")} ==
            std::array{values.front(), atRank(50), atRank(99), values.back()});
}

void checkAgainstScan(const RowSource& source, const Field& measured) {
    using enum Statistic;
    const ResultTable table = runQuery({{source},
                                        {{{"rows"}},
                                         {{"known"}, Count, measured},
                                         {{"sum"}, Sum, measured},
                                         {{"min"}, Min, measured},
                                         {{"mean"}, Mean, measured},
                                         {{"p50"}, P50, measured},
                                         {{"p99"}, P99, measured},
                                         {{"max"}, Max, measured}}});
    const std::map<Cells, ScannedGroup> expected = scanGroups(source, measured);
    REQUIRE(table.size() == expected.size());
    for (std::size_t position = 0; position < table.size(); ++position) {
        Cells keys;
        for (const ResultColumn& column : std::span(table.columns).first(source.by.size())) {
            const FieldValue value = column.valueAt(table.rowAt(position));
            keys.push_back(value ? "=" + column.plain(*value) : "");
        }
        REQUIRE(valueIn(table, position, "rows") == expected.at(keys).rows);
        checkStatistics(table, position, expected.at(keys).values);
    }
}

template <typename Test>
Field anyField(const Table& table, std::mt19937& random, Test isWanted) {
    std::vector<Field> fields;
    std::ranges::copy_if(table.fields().all(), std::back_inserter(fields),
                         [&](const Field& field) { return field.exists() && isWanted(field); });
    return fields.at(random() % fields.size());
}

TimeRange anyRange(const Trace& trace, std::mt19937& random) {
    const Nanoseconds begin = trace.span.begin + random() % (trace.span.duration() / 2);
    return {begin, begin + 1 + random() % (trace.span.duration() / 2)};
}

TEST_CASE("Groups and their statistics equal a scan, in every table", "[query][threads]") {
    const Profile profile =
        GENERATE(false, true) ? busyTrace(3, 1500, true).load() : randomTrace(4, 1500).load();
    std::mt19937 random(5);
    for (const auto& table : profile.trace->tables) {
        for (int round = 0; round < 12 && !table->rowsAround({}).empty(); ++round) {
            Scope scope{profile, {.filter = round % 3 == 1 ? "tid != 102" : ""}};
            scope.selection.range =
                round % 2 == 0 ? std::optional(anyRange(*profile.trace, random)) : std::nullopt;
            std::vector<Field> by(1 + round % 2);
            std::ranges::generate(
                by, [&] { return anyField(*table, random, [](const Field&) { return true; }); });
            const Field measured = anyField(*table, random, measuresSomething);
            CAPTURE(table->name(), by.front().name, by.back().name, measured.name);
            checkAgainstScan(sourceOf(scope, *table, scope.selection, by, {}), measured);
        }
    }
}

TEST_CASE("Signed and fractional fields are grouped and measured, across blocks",
          "[query][threads]") {
    const Scope scope{randomTrace(6, 20'000).load()};
    const auto fractions = [](unsigned kinds) {
        return Field{.name = "fraction",
                     .type = FieldType::Real,
                     .read = eachRow([kinds](const Profile&, RowIndex row) {
                         return valueIf(row % 11 != 0,
                                        realValue((row * 7919 % kinds) / 4.0 - 1.25));
                     })};
    };
    const Table& samples = scope.trace().sampleRows();
    checkAgainstScan(sourceOf(scope, samples, {}, {samples.fields().require("event")}, {}),
                     fractions(1000));
    checkAgainstScan(sourceOf(scope, samples, {}, {fractions(9)}, {}),
                     samples.fields().require("trace.level"));
}

TEST_CASE("A report's row leads to exactly its rows, in every table", "[query]") {
    const Profile profile = busyTrace(7, 800, true).load();
    std::mt19937 random(8);
    for (const char* name : {"samples", "spans", "waits", "offcpu"}) {
        const Table* table = &requireTable(*profile.trace, name);
        for (const char* key : {"comm", "sym", "stack", "cpu", "thread"}) {
            CAPTURE(table->name(), key);
            const Scope scope{profile, {.range = anyRange(*profile.trace, random)}};
            const ResultTable report = makeReport(scope, {std::string(table->name()), {key}});
            REQUIRE(report.size() > 0);
            for (std::size_t position = 0; position < report.size(); ++position) {
                const RowLink link = report.linkAt(position);
                CAPTURE(link.filter);
                REQUIRE(scope.narrowed(link.filter, link.event).rows(*table, {}).size() ==
                        valueIn(report, position, table->holdsSamples() ? "samples" : "count"));
            }
        }
    }
}

TEST_CASE("Spans are clipped to the range, and listed in time order", "[query]") {
    const Profile profile = busyTrace(9, 600, true).load();
    const Table& table =
        requireTable(*profile.trace, GENERATE(kSpansTable, kWaitsTable, kOffCpuTable));
    const std::vector<Field> fields{table.fields().require("time"),
                                    table.fields().require("duration")};
    const ResultTable whole = listSelection({profile}, table, fields);
    std::mt19937 random(10);
    const TimeRange range = anyRange(*profile.trace, random);
    Nanoseconds expected = 0;
    for (std::size_t position = 0; position < whole.size(); ++position) {
        const Nanoseconds begin = *valueIn(whole, position, "time");
        REQUIRE(begin >= valueIn(whole, position == 0 ? 0 : position - 1, "time"));
        expected += range.overlap({begin, begin + *valueIn(whole, position, "duration")});
    }
    CHECK(expected > 0);
    CHECK(totalIn(listSelection({profile, {.range = range}}, table, fields), "duration") ==
          expected);
}

TEST_CASE("A query that is told to stop ends with Cancelled", "[query]") {
    const Scope scope{busyTrace(11, 100).load()};
    const std::stop_source source;
    source.request_stop();
    CHECK_THROWS_AS(makeReport(scope, {GENERATE("samples", "spans"), {"comm"}}, source.get_token()),
                    Cancelled);
}

TEST_CASE("With children, a function counts once for each stack that holds it", "[query]") {
    const ResultTable report = makeReport(
        {NamedStacks().add("m;f;f;g", 10).add("m;f", 5).add("m;g", 1).load()}, {.children = true});
    CHECK(rowsAsText(report, {}) ==
          "event\tsym\tsamples\tperiod\ttotal_samples\ttotal_period\n"
          "cpu-clock\tm\t0\t0\t3\t16\ncpu-clock\tf\t1\t5\t2\t15\ncpu-clock\tg\t2\t11\t2\t11\n");
}

TEST_CASE("The first sum ranks a report, and its share is of that sum", "[query]") {
    const Scope scope{crowdedPartition().load(), {.filter = "dtl.steal_ns >= 0"}};
    const ResultTable report = makeReport(scope, {.by = {"cpu"}, .sums = {"dtl.steal_ns"}});
    CHECK(shownIn(report, "cpu") == Cells{"1", "0"});
    CHECK(numberIn(report, 0, "share") == Approx(3'100'000.0 / 3'106'000));
}

TEST_CASE("A table for people keeps its numbers within the width", "[query]") {
    const ResultTable report = makeReport(
        {NamedStacks().add(std::string(300, 'x') + "end", 1234).add("short").load()}, {});
    const std::size_t width = GENERATE(50, 80, 200);
    const auto lines = splitTable(rowsAsText(report, {TableFormat::Table, width}));
    REQUIRE(lines.size() == 3);
    for (const Cells& line : lines) {
        CHECK(std::ranges::count_if(line.front(), [](char byte) {
                  return (byte & 0xc0) != 0x80;
              }) <= static_cast<std::ptrdiff_t>(width));
    }
    CHECK_THAT(lines[1].front(), ContainsSubstring("end") && ContainsSubstring("1.23 µs"));
}

TEST_CASE("Texts are ranked as their bytes compare", "[query][threads]") {
    std::mt19937 random(12);
    Cells texts(5000);
    for (std::string& text : texts) {
        text.assign(random() % 3 * 9, 'p');
        std::generate_n(std::back_inserter(text), random() % 9,
                        [&] { return "\0a\xff"[random() % 3]; });
    }
    const std::set<std::string> unique(texts.begin(), texts.end());
    const Cells sorted(unique.begin(), unique.end());
    const auto ranks = rankTexts(
        texts.size(), [&](std::uint64_t index, std::string& out) { out += texts[index]; }, {});
    for (std::size_t index = 0; index < texts.size(); ++index) {
        REQUIRE(sorted.at(ranks[index]) == texts[index]);
    }
}

} // namespace

} // namespace perfscope::test
