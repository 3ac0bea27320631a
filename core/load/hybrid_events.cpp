#include "core/load/hybrid_events.h"

namespace perfscope {
namespace {

struct CoreEvent {
    std::string_view pmu;
    /// "cycles:u" for "cpu_core/cycles/uP".
    std::string name;
};

std::optional<CoreEvent> asCoreEvent(const HostFacts& host, std::string_view name) {
    const std::size_t open = name.find('/');
    const std::size_t close = name.rfind('/');
    const std::string_view pmu = name.substr(0, open);
    const bool isOfCores =
        pmu.starts_with("cpu_") || pmu.starts_with("armv") || pmu.starts_with("apple_") ||
        std::ranges::any_of(host.hybridCpus, [&](const auto& kind) { return kind.first == pmu; });
    if (open == close || !isOfCores) {
        return std::nullopt;
    }
    std::string plain(name.substr(open + 1, close - open - 1));
    if (std::string_view modifiers = name.substr(close + 1); !modifiers.empty()) {
        modifiers.remove_prefix(modifiers.starts_with(':') ? 1 : 0);
        plain.append(plain.contains(':') ? "" : ":").append(modifiers);
    }
    return CoreEvent{pmu, withoutPrecision(plain)};
}

void addWholeEvent(Trace& trace, const std::string& name, const std::vector<EventId>& parts) {
    const Event& first = trace.events[parts.front()];
    Event whole{.periodUnit = first.periodUnit, .parts = parts};
    whole.attr = first.attr;
    whole.name = name;
    for (const EventId part : parts) {
        whole.carried.bits |= trace.events[part].carried.bits;
        whole.sampleCount += trace.events[part].sampleCount;
        trace.events[part].whole = static_cast<EventId>(trace.events.size());
    }
    trace.fields.addWhole(trace.events.add(std::move(whole)), parts);
}

} // namespace

std::string withoutPrecision(std::string_view name) {
    const std::size_t colon = std::min(name.rfind(':'), name.size());
    std::string modifiers(name.substr(colon));
    std::erase_if(modifiers, [](char letter) { return letter == 'p' || letter == 'P'; });
    return std::string(name.substr(0, colon)) + (modifiers == ":" ? "" : modifiers);
}

void joinHybridEvents(Trace& trace) {
    // An event that was asked for twice makes two sets.
    std::map<std::pair<std::string, std::string>, std::size_t> repeats;
    std::map<std::pair<std::string, std::size_t>, std::vector<EventId>> sets;
    for (const EventId id : trace.events.ids()) {
        if (const std::optional<CoreEvent> event = asCoreEvent(trace.host, trace.events[id].name)) {
            sets[{event->name, repeats[{event->name, std::string(event->pmu)}]++}].push_back(id);
        }
    }
    for (const auto& [key, parts] : sets) {
        if (parts.size() > 1) {
            addWholeEvent(trace, key.first, parts);
        }
    }
}

} // namespace perfscope
