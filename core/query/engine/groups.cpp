#include "core/query/engine/groups.h"

#include "core/query/filter.h"
#include "core/query/results/ordering.h"

#include <fmt/format.h>

#include <cmath>

namespace perfscope {
namespace {

constexpr std::size_t kMostValuesOnDemand = 4096;
constexpr std::size_t kCodesAhead = 16;
constexpr std::uint32_t kNoText = UINT32_MAX;

/// A number for each code. Most codes are dense, and an array spares a million stacks their
/// hashing.
class CodeNumbers {
public:
    explicit CodeNumbers(std::size_t denseCount) : dense_(denseCount, kNoText) {}

    std::uint32_t& operator[](std::uint64_t code) {
        return code < dense_.size() ? dense_[code]
                                    : others_.try_emplace(code, kNoText).first->second;
    }
    void prefetch(std::uint64_t code) const {
        code < dense_.size() ? __builtin_prefetch(&dense_[code]) : others_.prefetch(code);
    }

private:
    Column<std::uint32_t> dense_;
    absl::flat_hash_map<std::uint64_t, std::uint32_t> others_;
};

bool isAmongCodes(Statistic statistic) {
    return statistic == Statistic::Distinct || statistic == Statistic::Mostly;
}

/// The positions in `rows` at which any column differs from the row before; or, unless that is
/// `wanted`, those at which none does.
RowSet changesAmong(const RowSet& positions, const RowSet& rows,
                    std::span<const ResultColumn> columns, bool wanted,
                    const std::stop_token& stop) {
    return positions.where(stop, [&](RowSet::Block block, std::vector<RowIndex>& kept) {
        std::vector<RowIndex> pairs;
        std::vector<std::uint8_t> differs;
        for (const RowIndex position : block) {
            pairs.insert(pairs.end(), {rows[position == 0 ? 0 : position - 1], rows[position]});
            differs.push_back(position == 0 ? 1 : 0);
        }
        std::vector<FieldValue> values(pairs.size());
        for (const ResultColumn& column : columns) {
            column.read(pairs, values);
            for (std::size_t index = 0; index < block.size(); ++index) {
                differs[index] |= values[2 * index] != values[2 * index + 1] ? 1 : 0;
            }
        }
        for (std::size_t index = 0; index < block.size(); ++index) {
            if ((differs[index] != 0) == wanted) {
                kept.push_back(block[index]);
            }
        }
    });
}

} // namespace

Groups::Groups(Query query, const std::stop_token& stop)
    : query_(std::move(query)), texts_(query_.sources, stop) {
    plan();
    for (std::size_t source = 0; source < plans_.size(); ++source) {
        for (Tallies& tallies : tallyRows(query_.sources[source], plans_[source], stop)) {
            parts_.push_back({std::move(tallies), source, memberCount_});
            memberCount_ += parts_.back().tallies.size();
        }
        query_.sources[source].rows = {};
    }
    sortMembers(stop);
    for (std::size_t source = 0; source < plans_.size(); ++source) {
        for (std::size_t field = 0; field < plans_[source].measured.size(); ++field) {
            if (plans_[source].keepsValues[field]) {
                values_[{source, field}] = gatherValues(source, field, stop);
            }
        }
    }
}

void Groups::plan() {
    for (const RowSource& source : query_.sources) {
        plans_.push_back({.keys = source.by});
    }
    for (const Measure& measure : query_.measures) {
        TallyPlan& own = plans_[measure.source];
        std::vector<Field>& fields = isAmongCodes(measure.statistic) ? own.keys : own.measured;
        const std::size_t place = places_.emplace_back(
            std::ranges::find(fields, measure.field.name, &Field::name) - fields.begin());
        if (place == fields.size() && measure.field.read) {
            fields.push_back(measure.field);
        }
        own.keepsValues.resize(own.measured.size());
        if (measure.statistic == Statistic::P50 || measure.statistic == Statistic::P99) {
            own.keepsValues[place] = true;
        }
    }
}

Groups::Member Groups::memberAt(RowIndex number) const {
    const Part& part = std::ranges::upper_bound(parts_, number, {}, &Part::firstMember)[-1];
    return {&part, number - part.firstMember};
}

/// A column over the members, of numbers that are ordered and equal as their keys are.
ResultColumn Groups::orderOfKey(std::size_t key, const std::stop_token& stop) const {
    const Field& field = query_.sources.front().by[key];
    if (!field.isText()) {
        return ResultColumn{.type = field.type}.of([this, key](RowIndex number) {
            const auto [part, index] = memberAt(number);
            return part->tallies.keyOf(index, key);
        });
    }

    std::vector<CodeNumbers> numberOfCode(plans_.size(), CodeNumbers(memberCount_));
    std::vector<SourceCode> codes;
    const auto numbers = std::make_shared<Column<std::uint32_t>>(memberCount_, kNoText);
    for (const Part& part : parts_) {
        throwIfStopped(stop);
        for (std::size_t index = 0; index < part.tallies.size(); ++index) {
            numberOfCode[part.source].prefetch(
                part.tallies.keyOf(std::min(index + kCodesAhead, part.tallies.size() - 1), key)
                    .value_or(0));
            if (const FieldValue code = part.tallies.keyOf(index, key)) {
                std::uint32_t& number = numberOfCode[part.source][*code];
                if (number == kNoText) {
                    number = codes.size();
                    codes.push_back({*code, part.source});
                }
                (*numbers)[part.firstMember + index] = number;
            }
        }
    }
    const Column<std::uint32_t> ranks = texts_.rank(key, codes, stop);
    for (std::uint32_t& number : *numbers) {
        number = number == kNoText ? kNoText : ranks[number];
    }
    return ResultColumn().of([numbers](RowIndex member) {
        return valueIf((*numbers)[member] != kNoText, (*numbers)[member]);
    });
}

void Groups::sortMembers(const std::stop_token& stop) {
    const std::vector<Field>& by = query_.sources.front().by;
    const auto varies = [this](std::size_t key) {
        const auto valueOfMember = [&](RowIndex number) {
            const auto [part, index] = memberAt(number);
            return std::pair(part->source, part->tallies.keyOf(index, key));
        };
        RowIndex number = 1;
        while (number < memberCount_ && valueOfMember(number) == valueOfMember(0)) {
            ++number;
        }
        return number < memberCount_;
    };
    std::vector<ResultColumn> orders;
    for (std::size_t key = 0; key < by.size(); ++key) {
        // One that never varies, as the event often does not, would cost three passes out of order.
        if (varies(key)) {
            orders.push_back(orderOfKey(key, stop));
        }
        functionKey_ = by[key].type == FieldType::Function ? key : functionKey_;
    }
    if (functionKey_) {
        orders.push_back(ResultColumn().of([this](RowIndex number) {
            const auto [part, index] = memberAt(number);
            const FieldValue code = part->tallies.keyOf(index, *functionKey_);
            return code ? FieldValue(indexOf(texts_.labelOf({*code, part->source}))) : std::nullopt;
        }));
    }
    members_ = {0, memberCount_};
    for (std::size_t count = orders.size(); count > 0; --count) {
        members_ = sortRows(members_, orders[count - 1], SortOrder::Ascending, stop);
    }
    starts_ = changesAmong({0, memberCount_}, members_, orders, true, stop);
    if (functionKey_) {
        orders.pop_back();
        namesakeStarts_ = changesAmong(starts_, members_, orders, false, stop);
    }
}

template <typename Visit>
void Groups::forEachMember(RowIndex group, std::size_t source, Visit visit) const {
    const std::size_t end = group + 1 < size() ? starts_[group + 1] : memberCount_;
    for (std::size_t position = starts_[group]; position < end; ++position) {
        if (const auto [part, index] = memberAt(members_[position]); part->source == source) {
            visit(*part, index);
        }
    }
}

// Each member gets a stretch of its own, so the threads' values can be dealt out in parallel.
Groups::Values Groups::gatherValues(std::size_t source, std::size_t field,
                                    const std::stop_token& stop) {
    Values values;
    Column<std::uint32_t> next(memberCount_);
    std::uint32_t count = 0;
    for (RowIndex group = 0; group < size(); ++group) {
        values.starts.push_back(count);
        forEachMember(group, source, [&](const Part& part, std::size_t index) {
            next[part.firstMember + index] = count;
            count += part.tallies.tallies[field][index].count;
        });
    }
    values.starts.push_back(count);
    values.orderKeys.resize(count);
    parallelFor(parts_.size(), [&](std::size_t number) {
        if (Part& part = parts_[number]; part.source == source) {
            std::exchange(part.tallies.values[field], {})
                .forEach([&](std::size_t group, std::uint64_t orderKey) {
                    values.orderKeys[next[part.firstMember + group]++] = orderKey;
                });
        }
    });
    std::vector<RowIndex> large;
    for (RowIndex group = 0; group < size(); ++group) {
        if (values.starts[group + 1] - values.starts[group] > kMostValuesOnDemand) {
            values.summaries[large.emplace_back(group)] = {};
        }
    }
    parallelFor(large.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        const std::uint32_t* start = &values.starts[large[index]];
        values.summaries.at(large[index]) =
            summarize(std::span(values.orderKeys).subspan(start[0], start[1] - start[0]));
    });
    return values;
}

void Groups::prefetchStacks(RowSet::Block groups, std::size_t key) const {
    std::vector<const FrameId* const*> starts;
    for (const RowIndex group : groups) {
        const auto [part, index] = firstOf(group);
        const Trace& trace = *query_.sources[part->source].profile.trace;
        const Callchain chain = Callchain::ofCode(part->tallies.keyOf(index, key).value_or(0));
        starts.insert(starts.end(), {&trace.stacks.starts[indexOf(chain.stack)],
                                     &trace.callchainRests.starts[indexOf(chain.rest)]});
    }
    for (const FrameId* const* start : starts) {
        __builtin_prefetch(*start);
    }
}

void Groups::prefetch(RowSet::Block groups) const {
    for (const RowIndex group : groups) {
        const auto [part, index] = firstOf(group);
        __builtin_prefetch(&part->tallies.words[index * part->tallies.width]);
        __builtin_prefetch(&part->tallies.rows[index]);
        for (const Column<Tally>& tallies : part->tallies.tallies) {
            __builtin_prefetch(&tallies[index]);
        }
    }
}

FieldValue Groups::keyOf(RowIndex group, std::size_t key) const {
    const auto [part, index] = firstOf(group);
    return part->tallies.keyOf(index, key);
}

std::optional<Label> Groups::namesakeIn(RowIndex group) const {
    if (!namesakeStarts_.positionOf(starts_[group]) &&
        (group + 1 == size() || !namesakeStarts_.positionOf(starts_[group + 1]))) {
        return std::nullopt;
    }
    return texts_.labelOf({*keyOf(group, *functionKey_), firstOf(group).part->source});
}

void Groups::appendKeyText(RowIndex group, std::size_t key, std::string& out) const {
    texts_.append(key, {*keyOf(group, key), firstOf(group).part->source}, out);
    if (const std::optional<Label> label = key == functionKey_ ? namesakeIn(group) : std::nullopt) {
        out += fmt::format(" [{}]", texts_.labels().binaryTag(*label));
    }
}

std::string Groups::shownFunction(RowIndex group, std::size_t key) const {
    const std::optional<Label> label = key == functionKey_ ? namesakeIn(group) : std::nullopt;
    return texts_.labels().shownName(
               texts_.labelOf({*keyOf(group, key), firstOf(group).part->source})) +
           (label ? fmt::format(" [{}]", texts_.labels().binaryTag(*label)) : "");
}

std::string Groups::shownKey(RowIndex group, std::size_t key) const {
    const auto [part, index] = firstOf(group);
    const RowSource& source = query_.sources[part->source];
    return source.by[key].display(source.profile, part->tallies.rows[index].first,
                                  *keyOf(group, key));
}

Tally Groups::tallyOf(RowIndex group, std::size_t source, std::size_t field) const {
    Tally tally;
    const FieldType type = plans_[source].measured[field].type;
    forEachMember(group, source, [&](const Part& part, std::size_t index) {
        tally.merge(type, part.tallies.tallies[field][index]);
    });
    return tally;
}

Summary Groups::summaryOf(RowIndex group, std::size_t source, std::size_t field) const {
    const Values& values = values_.at({source, field});
    const auto known = values.summaries.find(group);
    const std::uint32_t* start = &values.starts[group];
    return known != values.summaries.end()
               ? known->second
               : summarize(std::span(values.orderKeys).subspan(start[0], start[1] - start[0]));
}

FieldValue Groups::amongCodes(RowIndex group, const Measure& measure, std::size_t key) const {
    absl::flat_hash_map<std::uint64_t, std::uint64_t> weights;
    forEachMember(group, measure.source, [&](const Part& part, std::size_t index) {
        const Tallies& own = part.tallies;
        if (const FieldValue code = own.keyOf(index, key)) {
            weights[*code] +=
                own.tallies.empty() ? own.rows[index].count : own.tallies[0][index].sum;
        }
    });
    if (measure.statistic == Statistic::Distinct || weights.empty()) {
        return valueIf(measure.statistic == Statistic::Distinct, weights.size());
    }
    return std::ranges::max_element(
               weights, {}, [](const auto& entry) { return std::pair(entry.second, ~entry.first); })
        ->first;
}

FieldValue Groups::valueOf(RowIndex group, std::size_t measure) const {
    const Measure& wanted = query_.measures[measure];
    const std::size_t place = places_[measure];
    if (!wanted.field.read) {
        std::uint64_t count = 0;
        forEachMember(group, wanted.source, [&](const Part& part, std::size_t index) {
            count += part.tallies.rows[index].count;
        });
        return count;
    }
    if (isAmongCodes(wanted.statistic)) {
        return amongCodes(group, wanted, place);
    }
    const FieldType type = wanted.field.type;
    const Tally tally = tallyOf(group, wanted.source, place);
    if (wanted.statistic == Statistic::Count || tally.count == 0) {
        return valueIf(wanted.statistic == Statistic::Count, tally.count);
    }
    switch (wanted.statistic) {
    case Statistic::Min:
        return valueOfOrderKey(type, tally.least);
    case Statistic::Max:
        return valueOfOrderKey(type, tally.most);
    case Statistic::P50:
        return valueOfOrderKey(type, summaryOf(group, wanted.source, place).p50);
    case Statistic::P99:
        return valueOfOrderKey(type, summaryOf(group, wanted.source, place).p99);
    case Statistic::Mean:
        return meanOf(group, wanted, place, tally);
    default:
        return tally.sum;
    }
}

/// Of integers, rounded to the nearest.
FieldValue Groups::meanOf(RowIndex group, const Measure& measure, std::size_t field,
                          const Tally& tally) const {
    const FieldType type = measure.field.type;
    if (type == FieldType::Real || type == FieldType::Signed) {
        const double mean = numberOf(type, tally.sum) / tally.count;
        return type == FieldType::Real ? realValue(mean) : std::llround(mean);
    }
    __uint128_t sum = tally.sum;
    // Timestamps and addresses outgrow a word, and then only the values themselves can tell.
    if (sum == UINT64_MAX) {
        const auto kept = values_.find({measure.source, field});
        if (kept == values_.end()) {
            return std::nullopt;
        }
        const std::uint64_t* first = &kept->second.orderKeys[kept->second.starts[group]];
        sum = std::accumulate(first, first + tally.count, __uint128_t{0});
    }
    return static_cast<std::uint64_t>((sum + tally.count / 2) / tally.count);
}

RowLink Groups::linkOf(RowIndex group) const {
    const std::size_t number = firstOf(group).part->source;
    const RowSource& source = query_.sources[number];
    RowLink link;
    if (source.profile.trace == query_.sources.front().profile.trace) {
        RowIndex row =
            plans_[number].measured.empty() ? UINT32_MAX : tallyOf(group, number, 0).mostRow;
        if (row == UINT32_MAX) {
            forEachMember(group, number, [&](const Part& part, std::size_t index) {
                row = std::min(row, part.tallies.rows[index].first);
            });
        }
        link = {source.table->placeOf(row)};
    }
    for (std::size_t key = 0; key < source.by.size(); ++key) {
        const FieldValue value = link.keys.emplace_back(keyOf(group, key));
        if (!source.by[key].name.empty()) {
            link.filter =
                bothFilters(link.filter, equalityFilter(source.profile, source.by[key], value));
        }
    }
    if (const std::optional<Label> label = functionKey_ ? namesakeIn(group) : std::nullopt) {
        link.filter = bothFilters(link.filter, texts_.labels().binaryFilter(*label));
    }
    return link;
}

} // namespace perfscope
