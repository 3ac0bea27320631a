#include "core/query/weighting.h"

#include "core/base/registry.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <iterator>
#include <tuple>

namespace perfscope {
namespace {

const Registration<Weighting> kPeriodWeighting(
    {.rank = 10,
     .name = "period",
     .title = "Period",
     .description = "How much of the event each sample stands for, as perf report counts",
     .field = "period",
     .countsTheEvent = true});

const Registration<Weighting> kSamplesWeighting({.rank = 20,
                                                 .name = "samples",
                                                 .title = "Samples",
                                                 .description = "Every sample counts as one",
                                                 .countsTheEvent = true});

const Registration<Weighting> kLatencyWeighting(
    {.rank = 30,
     .name = "latency",
     .title = "Memory latency",
     .description = "The cycles that the sampled memory accesses took, as perf mem report counts",
     .field = "mem.latency"});

bool hasDataFor(const Trace& trace, const Weighting& weighting) {
    return weighting.isAvailable
               ? weighting.isAvailable(trace)
               : weighting.field.empty() || trace.fields.find(weighting.field) != nullptr;
}

Weighting weightingOfField(const Field& field) {
    return {.name = field.name,
            .title = field.name,
            .description = field.description,
            .field = field.name};
}

} // namespace

std::optional<EventId> Weighting::eventFor(const Trace& trace,
                                           std::optional<EventId> chosen) const {
    const std::optional<EventId> usual = chosen ? chosen : defaultEvent(trace);
    const Field* own = trace.fields.find(field);
    if (chosen || ofTime || countsTheEvent || own->events.empty()) {
        return usual;
    }
    return std::ranges::max(own->events, {}, [&](EventId event) {
        return std::tuple(event == usual, !trace.events[event].whole,
                          trace.events[event].sampleCount);
    });
}

Weighting findWeighting(const Trace& trace, std::string_view name) {
    const std::vector<Weighting>& all = Registration<Weighting>::all();
    const auto found = std::ranges::find_if(all, [&](const Weighting& each) {
        return each.name == name || (!name.empty() && each.field == name);
    });
    if (found != all.end() && hasDataFor(trace, *found)) {
        return *found;
    }
    const Field* field = trace.fields.find(name);
    if (field != nullptr && field->exists() && !field->isText()) {
        return weightingOfField(*field);
    }
    constexpr std::size_t kMostListed = 12;
    std::vector<std::string> names;
    for (const Weighting& weighting : weightingsFor(trace, {})) {
        names.push_back(weighting.name);
    }
    std::string problem = found == all.end() && field == nullptr
                              ? "This trace has no weight or field called"
                              : "This trace has no data for the weight";
    problem =
        field != nullptr && field->isText() ? "Text cannot be a weight, so neither can" : problem;
    throw UsageError(
        fmt::format("{} \"{}\". {}", problem, name,
                    names.size() <= kMostListed
                        ? fmt::format("It can be weighted by {}.", fmt::join(names, ", "))
                        : fmt::format("Did you mean \"{}\"?", *nearestWord(name, names))));
}

std::vector<Weighting> weightingsFor(const Trace& trace, std::optional<EventId> event) {
    std::vector<Weighting> found;
    std::ranges::copy_if(Registration<Weighting>::all(), std::back_inserter(found),
                         [&](const Weighting& weighting) { return hasDataFor(trace, weighting); });
    for (const Field& field : trace.fields.all()) {
        if (measuresSomething(field) && (event ? field.appliesTo(*event) : field.exists()) &&
            !std::ranges::contains(Registration<Weighting>::all(), field.name, &Weighting::field)) {
            found.push_back(weightingOfField(field));
        }
    }
    return found;
}

bool measuresSomething(const Field& field) {
    return !field.isText() && field.type != FieldType::Hex && field.unit != Unit::Timestamp &&
           (field.unit != Unit::None ||
            (field.name.starts_with("trace.") && !field.name.starts_with("trace.common_")));
}

Field asCost(const Field& field) {
    Field cost = field;
    if (field.type == FieldType::Signed || field.type == FieldType::Real) {
        cost = field.changed([type = field.type](const Reading&, RowIndex, std::uint64_t value) {
            const double number = numberOf(type, value);
            return valueIf(number >= 0, type == FieldType::Real ? std::llround(number) : value);
        });
    }
    cost.type = FieldType::Unsigned;
    cost.unit = field.unit == Unit::None ? Unit::Count : field.unit;
    return cost;
}

Costing costingOf(const Profile& profile, const Selection& selection, const std::stop_token& stop) {
    const Trace& trace = *profile.trace;
    const Weighting weighting = findWeighting(trace, selection.weight);
    if (weighting.ofTime) {
        return weighting.ofTime(profile, selection, stop);
    }
    CostPart part{&trace.sampleRows(), selection, constantField(1)};
    part.selection.event = weighting.eventFor(trace, selection.event);
    if (!part.selection.event) {
        return {};
    }
    const Event& event = trace.events[*part.selection.event];
    const Field* field = trace.fields.find(weighting.field);
    if (field == nullptr) {
        return {{part}, Unit::Samples};
    }
    part.amount = asCost(*field);
    const Unit unit = weighting.countsTheEvent ? event.periodUnit : part.amount.unit;
    if (!field->appliesTo(*part.selection.event)) {
        return {{}, unit, fmt::format("The samples of {} have no {}.", event.name, weighting.name)};
    }
    return {{part}, unit, field->type == FieldType::Signed ? "Negative values count as none." : ""};
}

} // namespace perfscope
