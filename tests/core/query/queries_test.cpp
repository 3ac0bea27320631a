#include "core/query/filter.h"
#include "core/query/report.h"
#include "core/query/results/ordering.h"
#include "core/query/stack_costs.h"
#include "core/query/time_text.h"
#include "tests/support/catch.h"
#include "tests/support/random_trace.h"
#include "tests/support/results.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <tuple>

namespace perfscope::test {
namespace {

using Indexes = std::vector<SampleIndex>;

/// More samples than one block holds.
const Profile& queriedProfile() {
    static const Profile profile = randomTrace(20, 9000).load();
    return profile;
}

const std::vector<std::string>& cellsOf(const std::string& field) {
    static std::map<std::string, std::vector<std::string>> known;
    return known.contains(field) ? known[field] : known[field] = columnOf(queriedProfile(), field);
}

Indexes selectedBy(const Selection& selection) {
    const RowSet samples = selectSamples(queriedProfile(), selection);
    Indexes scratch;
    const std::span<const SampleIndex> all = samples.slice(0, samples.size(), scratch);
    return {all.begin(), all.end()};
}

Indexes scanFor(const std::function<bool(SampleIndex)>& holds) {
    Indexes found(queriedProfile().trace->samples.size());
    std::ranges::iota(found, 0);
    std::erase_if(found, std::not_fn(holds));
    return found;
}

struct Condition {
    std::string text;
    std::function<bool(SampleIndex)> holds;
};

Condition conditionOn(std::string text, const std::string& field,
                      const std::function<bool(const std::string&)>& test) {
    return {std::move(text), [&cells = cellsOf(field), test](SampleIndex sample) {
                return !cells[sample].empty() && test(cells[sample]);
            }};
}

Condition randomCondition(std::mt19937& random, int depth) {
    using Text = const std::string&;
    static const std::vector<Condition> kComparisons{
        conditionOn("cpu == 1", "cpu", [](Text cell) { return cell == "1"; }),
        conditionOn("weight>200", "weight", [](Text cell) { return std::stoi(cell) > 200; }),
        conditionOn("weight != 7", "weight", [](Text cell) { return cell != "7"; }),
        conditionOn("trace.level <= -1", "trace.level",
                    [](Text cell) { return std::stoi(cell) <= -1; }),
        conditionOn("period & 0x4", "period", [](Text cell) { return (std::stoi(cell) & 4) != 0; }),
        conditionOn("comm != name2", "comm", [](Text cell) { return cell != "name2"; }),
        conditionOn("dso ~ '*name[13]'", "dso",
                    [](Text cell) { return cell.ends_with('1') || cell.ends_with('3'); }),
        conditionOn("stack ~ \"name4+*\"", "stack",
                    [](Text cell) { return cell.contains("name4+"); }),
        conditionOn("mem.absent == \"x\"", "mem.absent", [](Text) { return true; })};
    if (depth == 0) {
        return kComparisons[random() % kComparisons.size()];
    }
    const Condition a = randomCondition(random, depth - 1);
    const Condition b = randomCondition(random, 0);
    const Condition c = randomCondition(random, 0);
    if (random() % 2 == 0) {
        return {"!(" + a.text + ") && " + b.text,
                [=](SampleIndex at) { return !a.holds(at) && b.holds(at); }};
    }
    return {b.text + " || (" + a.text + ") && " + c.text,
            [=](SampleIndex at) { return b.holds(at) || (a.holds(at) && c.holds(at)); }};
}

TEST_CASE("A selection equals a scan of every sample", "[query][threads]") {
    const SampleTable& samples = queriedProfile().trace->samples;
    std::mt19937 random(21);
    for (int round = 0; round < 40; ++round) {
        const Condition condition = randomCondition(random, round % 4);
        const Nanoseconds from = samples.time[random() % 500];
        const Selection selection{
            .event = round % 3 == 0 ? std::optional(EventId{1}) : std::nullopt,
            .range = TimeRange{from, from + random() % (2 * samples.time.back())},
            .filter = condition.text};
        CAPTURE(condition.text);
        CHECK((selectedBy(selection) == scanFor([&](SampleIndex at) {
                   return selection.range->contains(samples.time[at]) && condition.holds(at) &&
                          selection.event.value_or(samples.event[at]) == samples.event[at];
               })));
    }
}

TEST_CASE("An equality filter matches its own value, also an absent one", "[query]") {
    const std::string name = GENERATE("comm", "dso", "weight", "ip", "callchain", "trace.level");
    const Field field = queriedProfile().trace->fields.require(name);
    for (SampleIndex sample = 0; sample < 6; ++sample) {
        const std::string filter =
            equalityFilter(queriedProfile(), field, field.valueOf(queriedProfile(), sample));
        CAPTURE(filter);
        CHECK((selectedBy({.filter = filter}) == scanFor([&](SampleIndex at) {
                   return cellsOf(name)[at] == cellsOf(name)[sample];
               })));
    }
    CHECK(quoteForFilter("a\"\\") == R"("a\"\\")");
    CHECK(bothFilters("a || b", "c") == "(a || b) && c");
}

TEST_CASE("A faulty filter says where and why", "[query]") {
    const auto [text, position, message] = GENERATE(table<std::string, std::size_t, std::string>({
        {"cpu == 1 && wieght > 2", 12, "Did you mean \"weight\""},
        {"cpu = 1", 4, "Expected =="},
        {"cpu == x", 7, "whole number"},
        {"cpu ~ 1", 6, "is a number"},
        {"(cpu == 1", 9, "Expected )"},
        {"cpu == 1)", 8, "closes nothing"},
        {"comm == \"a", 8, "closing quote"},
        {"cpu == 1 &&", 11, "name of a field"},
        {std::string(5000, '('), 101, "limit of 100"},
    }));
    try {
        const Filter filter(text, queriedProfile().trace->fields);
        FAIL(text);
    } catch (const FilterError& error) {
        CHECK(error.position() == position);
        CHECK_THAT(error.what(), ContainsSubstring(message));
    }
}

TEST_CASE("Groups equal a scan, with the largest period first in each event", "[query][threads]") {
    const Profile& profile = queriedProfile();
    const Trace& trace = *profile.trace;
    using Totals =
        std::map<std::tuple<EventId, std::string, std::string>, std::array<std::int64_t, 3>>;
    Totals expected;
    for (SampleIndex at = 0; at < trace.samples.size(); ++at) {
        auto& totals = expected[{trace.samples.event[at], cellsOf("comm")[at], cellsOf("dso")[at]}];
        totals[0] += 1;
        totals[1] += std::stoi(cellsOf("period")[at]);
        totals[2] += cellsOf("trace.level")[at].empty() ? 0 : std::stoi(cellsOf("trace.level")[at]);
    }
    const ResultTable report = makeReport(
        {profile}, {.by = {"comm", "dso"}, .sums = {"trace.level"}, .weightIsChosen = true});
    Totals actual;
    std::vector<std::pair<EventId, double>> order;
    for (std::size_t row = 0; row < report.size(); ++row) {
        const auto text = [&](const char* key) {
            return valueIn(report, row, key) ? report.column(key).plain(*valueIn(report, row, key))
                                             : "";
        };
        const auto number = [&](const char* name) {
            return static_cast<std::int64_t>(numberIn(report, row, name));
        };
        const EventId event = *report.linkAt(row).event;
        actual[{event, text("comm"), text("dso")}] = {number("samples"), number("period"),
                                                      number("trace.level")};
        CHECK(valueIn(report, row, "trace.level").has_value() == (event == EventId{2}));
        order.emplace_back(event, -numberIn(report, row, "period"));
    }
    CHECK((actual == expected));
    CHECK(report.size() == expected.size());
    CHECK(std::ranges::is_sorted(order));
}

TEST_CASE("Sorting is stable and puts absent values last", "[query]") {
    const std::string name = GENERATE("trace.level", "dso", "period");
    const bool isDescending = GENERATE(false, true);
    const Field field = queriedProfile().trace->fields.require(name);
    const std::vector<std::string>& cells = cellsOf(name);
    Indexes expected = selectedBy({});
    std::ranges::stable_sort(expected, [&](SampleIndex first, SampleIndex second) {
        if (cells[first].empty() || cells[second].empty()) {
            return cells[first].empty() < cells[second].empty();
        }
        const auto order = field.isText() ? cells[first] <=> cells[second]
                                          : std::stoi(cells[first]) <=> std::stoi(cells[second]);
        return isDescending ? order > 0 : order < 0;
    });
    const RowSet sorted =
        sortRows(selectSamples(queriedProfile(), {}), columnOfField({queriedProfile()}, field),
                 isDescending ? SortOrder::Descending : SortOrder::Ascending);
    Indexes scratch;
    CHECK(std::ranges::equal(sorted.slice(0, sorted.size(), scratch), expected));
}

TEST_CASE("Costs by stack add up one event's periods", "[query]") {
    const Trace& trace = *queriedProfile().trace;
    const CostSplit split = GENERATE(CostSplit::ByStack, CostSplit::ByStackAndTask);
    const TimeRange range{0, GENERATE(Nanoseconds{2000}, kNoTime)};
    std::map<StackId, std::uint64_t> expected;
    for (const SampleIndex sample : selectedBy({.event = EventId{0}, .range = range})) {
        expected[trace.samples.stack[sample]] += trace.period(sample);
    }
    std::map<StackId, std::uint64_t> actual;
    for (const StackCost& cost : stackCosts(queriedProfile(), {.range = range}, split).stacks) {
        actual[cost.stack] += cost.amount;
    }
    CHECK((actual == expected));
}

TimeRange parseTimeRange(std::string_view text) {
    Trace trace;
    trace.span = {5000, 6000};
    return parseTimeBounds(text).in(trace);
}

TEST_CASE("A time with a unit, or a percentage, counts from the trace's start", "[query]") {
    CHECK(parseTimeRange("200ns,0.5us") == TimeRange{5200, 5501});
    CHECK(parseTimeRange("1.5ms,") == TimeRange{1'505'000, kNoTime});
    CHECK(parseTimeRange("10%-20%") == TimeRange{5100, 5200});
    CHECK(parseTimeRange("25%/4") == TimeRange{5750, 6000});
    for (const char* text : {"20%-10%", "10%/11", "1h,2h", "0%-101%"}) {
        CHECK_THROWS_AS(parseTimeRange(text), UsageError);
    }
}

TEST_CASE("Time ranges are read without rounding, and include their end", "[query]") {
    CHECK(parseTimeRange("14880.326983530,14881") ==
          TimeRange{14'880'326'983'530, 14'881'000'000'001});
    CHECK(parseTimeRange(",.5") == TimeRange{0, 500'000'001});
    CHECK(parseTimeRange("2,") == TimeRange{2'000'000'000, kNoTime});
    CHECK(parseTimeRange(formatTimeRange({5, 77})) == TimeRange{5, 77});
    for (const char* text : {"2,1", "a,b", "1,2,3", "-1,2", "99999999999999,"}) {
        CHECK_THROWS_AS(parseTimeRange(text), UsageError);
    }
}

TEST_CASE("An event is found with or without its modifiers", "[query]") {
    TraceWriter writer;
    for (const char* name : {"cycles:ppp", "imc_0/reads/", "imc_1/reads/"}) {
        writer.addEvent({.name = name});
    }
    const Profile profile = writer.load();
    CHECK(findEvent(*profile.trace, "cycles") == EventId{0});
    CHECK(findEvent(*profile.trace, "imc_1/reads/") == EventId{2});
    CHECK_THROWS_WITH(findEvent(*profile.trace, "reads"), ContainsSubstring("More than one"));
    CHECK_THROWS_WITH(findEvent(*profile.trace, "cycle"), ContainsSubstring("cycles:ppp"));
}

} // namespace
} // namespace perfscope::test
