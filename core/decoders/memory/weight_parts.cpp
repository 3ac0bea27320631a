#include "core/decoders/memory/weight_parts.h"

#include <array>

namespace perfscope {
namespace {

constexpr unsigned kWeightPartBits = 16;

struct WeightPart {
    const char* field;
    const char* title;
    const char* description;
    unsigned lowestBit;
};
using WeightParts = std::array<WeightPart, 2>;

constexpr WeightPart kSecondPart{"ins_lat", "Instruction latency",
                                 "The second part of the weight: the instruction's whole latency",
                                 32};
constexpr WeightPart kThirdPart{"weight3", "Third weight", "The third part of the weight", 48};
constexpr WeightPart kRetirePart{"retire_lat", "Retire latency",
                                 "Cycles since the instruction before it retired", 48};

WeightParts weightPartsOf(const HostFacts& host) {
    const std::string& architecture = host.architecture;
    if (architecture.starts_with("ppc")) {
        return {
            {{"ins_lat", "Finish cycles", "Cycles until the instruction finished (Finish Cyc)", 32},
             {"p_stage_cyc", "Dispatch cycles", "Cycles in the dispatch stage (Dispatch Cyc)",
              48}}};
    }
    if (host.cpuid.starts_with("AuthenticAMD")) {
        return {
            {{"ins_lat", "Tag to retire", "Cycles from tagging the operation to retiring it", 32},
             kRetirePart}};
    }
    const bool isX86 = architecture.starts_with("x86") || architecture.ends_with("86");
    return {kSecondPart, isX86 ? kRetirePart : kThirdPart};
}

FieldValue weightPartOf(const Trace& trace, SampleIndex sample, const WeightPart& part) {
    const FieldValue weight = trace.value(&EventColumns::weight, sample);
    return weight && trace.eventOf(sample).carries(SampleBit::WeightStruct)
               ? FieldValue(bitField(*weight, part.lowestBit, kWeightPartBits))
               : std::nullopt;
}

} // namespace

void addWeightPartFields(Trace& trace) {
    const std::vector<EventId> events = trace.eventsWhere(
        [](const Event& event) { return event.carries(SampleBit::WeightStruct); });
    if (events.empty()) {
        return;
    }
    for (const WeightPart& part : weightPartsOf(trace.host)) {
        trace.fields.add({.name = part.field,
                          .description = part.description,
                          .unit = Unit::Cycles,
                          .events = events,
                          .read = eachRow([part](const Profile& profile, SampleIndex sample) {
                              return weightPartOf(*profile.trace, sample, part);
                          })});
    }
}

std::vector<DetailRow> describeWeightParts(const Trace& trace, SampleIndex sample) {
    std::vector<DetailRow> rows;
    for (const WeightPart& part : weightPartsOf(trace.host)) {
        if (const std::uint64_t cycles = weightPartOf(trace, sample, part).value_or(0);
            cycles != 0) {
            rows.push_back({part.title, formatQuantity(cycles, Unit::Cycles), part.description});
        }
    }
    return rows;
}

} // namespace perfscope
