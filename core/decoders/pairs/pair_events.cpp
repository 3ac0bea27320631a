#include "core/decoders/pairs/pair_events.h"

#include "core/base/text.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <xxhash.h>

namespace perfscope {
namespace {

constexpr PairRule kAskedRule{.kind = PairKind::Asked, .nameOf = [](const NameSource& source) {
                                  return std::string(source.stem);
                              }};
constexpr std::string_view kPayloadPrefix = "trace.";

/// What the `*` of the pattern stands for in `name`.
std::optional<std::string> stemOf(std::string_view pattern, std::string_view name) {
    const std::size_t star = pattern.find('*');
    if (star == std::string_view::npos) {
        return name == pattern ? std::optional("") : std::nullopt;
    }
    if (name.size() < pattern.size() || !name.starts_with(pattern.substr(0, star)) ||
        !name.ends_with(pattern.substr(star + 1))) {
        return std::nullopt;
    }
    return std::string(name.substr(star, name.size() + 1 - pattern.size()));
}

std::uint64_t hashOfField(const TracepointField& field, Bytes payload) {
    const std::string_view text = field.shape == TracepointField::Shape::Text
                                      ? field.text(payload).value_or("")
                                      : asText(field.bytes(payload).value_or(Bytes()));
    return XXH3_64bits(text.data(), text.size());
}

inline std::uint64_t numberOrHash(const TracepointField& field, Bytes payload) {
    return field.shape == TracepointField::Shape::Integer ? field.integer(payload).value_or(0)
                                                          : hashOfField(field, payload);
}

EventId findAskedEvent(const Trace& trace, const std::string& name) {
    std::vector<std::string> names;
    for (const EventId event : trace.events.ids()) {
        const std::string& own = names.emplace_back(trace.events[event].name);
        if (own == name || own.starts_with(name + "/") ||
            (own.starts_with(name + ":") && trace.events[event].attr.type != kTracepointEvent)) {
            return event;
        }
    }
    throw UsageError(
        fmt::format("--pair: no event of the trace is called \"{}\". Did you mean \"{}\"?", name,
                    nearestWord(name, names).value_or("")));
}

} // namespace

PairRequest PairRequest::parse(std::string_view text) {
    const std::vector<std::string> parts = absl::StrSplit(std::string(text), ',');
    if (parts.size() < 2 || parts.size() > 3 || std::ranges::contains(parts, "")) {
        throw UsageError(
            "--pair takes BEGIN,END or BEGIN,END,KEY: two events, and what both agree in.");
    }
    return parts.size() == 2 ? PairRequest{parts[0], parts[1]}
                             : PairRequest{parts[0], parts[1], parts[2]};
}

PairEvents::PairEvents(const Trace& trace, std::span<const PairRequest> requests)
    : trace_(trace), ends_(trace.events.size()) {
    for (const auto& [id, format] : trace.decoded.tracepoints->byEvent) {
        const Event& event = trace.events[id];
        if (event.carries(SampleBit::Raw) && event.carries(SampleBit::Time)) {
            byName_.emplace(format.name, id);
        }
    }
    for (const PairRule& rule : pairRules()) {
        // Both kinds of tracepoint show the same calls.
        if (rule.kind != PairKind::Syscall || pairs_.empty()) {
            addPairsOf(rule);
        }
    }
    for (const PairRequest& request : requests) {
        addAsked(request);
    }
}

void PairEvents::addPairsOf(const PairRule& rule) {
    for (const auto& [name, begin] : byName_) {
        const std::optional<std::string> stem = stemOf(rule.begin, name);
        const auto end =
            stem ? byName_.find(absl::StrReplaceAll(std::string(rule.end), {{"*", *stem}}))
                 : byName_.end();
        if (end == byName_.end()) {
            continue;
        }
        EventPair& pair = pairs_.emplace_back(&rule, *stem, begin, end->second);
        addEnd(pair, begin, PairRole::Begins, rule.key);
        addEnd(pair, end->second, PairRole::Ends, rule.key);
        for (const auto& [other, role] :
             {std::pair{rule.request, PairRole::Requests}, {rule.retry, PairRole::Retries}}) {
            if (const auto found = byName_.find(other); found != byName_.end()) {
                addEnd(pair, found->second, role, rule.key);
            }
        }
    }
}

void PairEvents::addAsked(const PairRequest& request) {
    using enum EventPair::Agreement;
    const std::array events{findAskedEvent(trace_, request.begin),
                            findAskedEvent(trace_, request.end)};
    if (events[0] == events[1]) {
        throw UsageError("--pair takes two different events.");
    }
    const std::pair<std::string, std::string> keys = absl::StrSplit(request.key, '=');
    const auto agreement = request.key == "tid"   ? Owner
                           : request.key == "cpu" ? Cpu
                           : request.key == "pid" ? Process
                                                  : Key;
    EventPair& pair =
        pairs_.emplace_back(&kAskedRule, request.begin, events[0], events[1], agreement);
    for (const PairRole role : {PairRole::Begins, PairRole::Ends}) {
        const EventId event = events[indexOf(role)];
        const Event& facts = trace_.events[event];
        const std::string& key =
            role == PairRole::Ends && !keys.second.empty() ? keys.second : keys.first;
        const std::string field =
            key.starts_with(kPayloadPrefix) ? key.substr(kPayloadPrefix.size()) : "";
        if (agreement == Key && findField(event, field) == nullptr) {
            throw UsageError(
                fmt::format("--pair: {} has no field {}. The key is tid, pid, cpu, trace.NAME or "
                            "trace.NAME=trace.OTHER.",
                            facts.name, key));
        }
        if (!facts.carries(SampleBit::Time) || !facts.carries(SampleBit::Tid) ||
            (agreement == Cpu && !facts.carries(SampleBit::Cpu))) {
            throw UsageError(fmt::format(
                "--pair: the samples of {} lack their time, thread or CPU.", facts.name));
        }
        addEnd(pair, event, role, field);
    }
}

const TracepointField* PairEvents::findField(EventId event, std::string_view names) const {
    const auto& formats = trace_.decoded.tracepoints->byEvent;
    const auto format = formats.find(event);
    if (format == formats.end() || !trace_.events[event].carries(SampleBit::Raw)) {
        return nullptr;
    }
    const std::pair<std::string, std::string> choices = absl::StrSplit(std::string(names), '|');
    const TracepointField* first = format->second.field(choices.first);
    return first != nullptr ? first : format->second.field(choices.second);
}

void PairEvents::addEnd(EventPair& pair, EventId event, PairRole role, std::string_view key) {
    const PairRule& rule = *pair.rule;
    const bool isOfDevice = factsOf(rule.kind).owner == PairOwner::Device;
    PairEnd& end = ends_[event].emplace_back(PairEnd{&pair, role});
    const auto adopt = [&](std::string_view names, auto& column) {
        const TracepointField* field = findField(event, names);
        column.resize(field != nullptr ? trace_.events[event].rowCount : 0);
        return field;
    };
    end.keyField = adopt(key, end.keys);
    end.labelField = adopt(rule.label, end.labels);
    end.resultField = adopt(role == PairRole::Ends ? rule.result : "", end.errors);
    end.deviceField = adopt(isOfDevice ? "dev" : "", end.devices);
    end.sectorsField = adopt(isOfDevice ? "nr_sector" : "", end.sectorCounts);
}

void PairEvents::readPayload(EventId event, EventRow row, const Sample& sample) {
    const std::uint64_t period =
        sample.has(SampleBit::Period) ? sample.period : trace_.events[event].attr.defaultPeriod();
    for (PairEnd& end : ends_[event]) {
        if (period > 1 && !end.pair->isSampled) {
            end.pair->isSampled = true;
        }
        if (end.keyField != nullptr) {
            end.keys[row] = numberOrHash(*end.keyField, sample.raw);
        }
        if (end.labelField != nullptr) {
            const std::uint64_t label = numberOrHash(*end.labelField, sample.raw);
            end.labels[row] = static_cast<std::uint32_t>(label + (label >> 32) * kGoldenRatio);
        }
        if (end.resultField != nullptr) {
            const std::uint16_t error = errorOfResult(
                static_cast<std::int64_t>(numberOrHash(*end.resultField, sample.raw)));
            end.errors[row] = isRestartCode(error) ? 0 : error;
        }
        if (end.deviceField != nullptr) {
            end.devices[row] =
                static_cast<std::uint32_t>(numberOrHash(*end.deviceField, sample.raw));
        }
        if (end.sectorsField != nullptr) {
            end.sectorCounts[row] =
                static_cast<std::uint32_t>(numberOrHash(*end.sectorsField, sample.raw));
        }
    }
}

} // namespace perfscope
