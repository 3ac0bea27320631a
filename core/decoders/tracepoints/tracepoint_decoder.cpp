// Makes each field of each recorded tracepoint a `trace.` field, and each whole payload `trace`.
#include "core/decoders/decoder.h"
#include "core/decoders/tracepoints/payload_words.h"
#include "core/decoders/tracepoints/tracing_data.h"
#include "core/store/payloads.h"
#include "core/store/text_pool.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

/// The layout of one name in each event that has it.
using FieldByEvent = absl::flat_hash_map<EventId, const TracepointField*>;

/// Text, unless one integer type holds the values of all the events.
FieldType commonType(const FieldByEvent& layouts) {
    bool hasSigned = false;
    bool hasLargeUnsigned = false;
    for (const auto& [event, field] : layouts) {
        if (field->shape != TracepointField::Shape::Integer) {
            return FieldType::Text;
        }
        hasSigned = hasSigned || field->isSigned;
        hasLargeUnsigned = hasLargeUnsigned || (!field->isSigned && field->size == 8);
    }
    if (!hasSigned) {
        return FieldType::Unsigned;
    }
    return hasLargeUnsigned ? FieldType::Text : FieldType::Signed;
}

FieldValue codeOfText(const TracepointField& field, Bytes payload, TextPool& pool) {
    const std::optional<std::string> text = field.valueAsText(payload);
    return text ? FieldValue(pool.codeOf(*text)) : std::nullopt;
}

Field makeTraceField(const Trace& trace, const std::string& name, const FieldByEvent& layouts) {
    Field field{.name = "trace." + name, .type = commonType(layouts)};
    for (const auto& entry : layouts) {
        field.events.push_back(entry.first);
        if (trace.decoded.payloadWords->holdsKernelCode(entry.first, name)) {
            field.needs = NameDepth::Symbols;
        }
    }
    std::ranges::sort(field.events);
    field.description = fmt::format(
        "{} in {}{}", layouts.at(field.events.front())->type,
        trace.events[field.events.front()].name,
        layouts.size() > 1 ? " and " + formatCount(layouts.size() - 1, "other event") : "");
    const auto pool = field.isText() ? std::make_shared<TextPool>() : nullptr;
    field.read = recordReader(field.events, [layouts, pool](EventId event, const Sample& sample) {
        const TracepointField& layout = *layouts.at(event);
        return pool ? codeOfText(layout, sample.raw, *pool) : layout.integer(sample.raw);
    });
    field.appendText = [pool](const Profile&, std::uint64_t code, std::string& out) {
        pool->append(code, out);
    };
    field.meaningOf = [name](const Profile& profile, SampleIndex sample) {
        return profile.trace->decoded.payloadWords->meaningOf(profile, sample, name);
    };
    return field;
}

/// Its codes are the samples themselves, so that only the payloads that are looked at get printed.
Field makePrintedField(const PayloadWords& words, const std::vector<EventId>& events) {
    return {.name = "trace",
            .description = "A tracepoint's payload, as perf script prints it",
            .type = FieldType::Text,
            .needs = NameDepth::Symbols,
            .events = events,
            .read = eachRow([events](const Profile& profile, SampleIndex sample) {
                return valueIf(
                    std::ranges::binary_search(events, profile.trace->samples.event[sample]),
                    sample);
            }),
            .appendText =
                [&words](const Profile& profile, std::uint64_t sample, std::string& out) {
                    out += words.printed(profile, static_cast<SampleIndex>(sample));
                },
            .meaningOf = [&words](const Profile& profile,
                                  SampleIndex sample) { return words.shown(profile, sample); }};
}

class TracepointDecoder : public Decoder {
public:
    explicit TracepointDecoder(Trace& trace) : trace_(trace) {}

    void analyze() override {
        std::vector<std::string> names;
        std::vector<EventId> events;
        absl::flat_hash_map<std::string, FieldByEvent> layouts;
        for (const auto& [event, format] : trace_.decoded.tracepoints->byEvent) {
            if (!trace_.events[event].carries(SampleBit::Raw)) {
                continue;
            }
            events.push_back(event);
            for (const TracepointField& field : format.fields) {
                if (!layouts.contains(field.name)) {
                    names.push_back(field.name);
                }
                layouts[field.name][event] = &field;
            }
        }
        trace_.fields.add(makePrintedField(*trace_.decoded.payloadWords, events));
        for (const std::string& name : names) {
            trace_.fields.add(makeTraceField(trace_, name, layouts[name]));
        }
    }

private:
    Trace& trace_;
};

std::unique_ptr<Decoder> makeTracepointDecoder(DecodeContext& context) {
    Trace& trace = context.trace;
    const TracingData data = parseTracingData(context.recording.tracingData);
    TracepointFormats& formats = give(trace.decoded.tracepoints) = data.common;
    std::uint64_t undescribed = 0;
    for (const EventId id : trace.events.ids()) {
        Event& event = trace.events[id];
        if (event.attr.type != kTracepointEvent) {
            continue;
        }
        const auto found = data.formats.find(event.attr.config);
        if (found == data.formats.end()) {
            ++undescribed;
            continue;
        }
        formats.byEvent[id] = found->second;
        if (event.name == defaultEventName(event.attr)) {
            event.name = found->second.name;
        }
    }
    if (undescribed > 0) {
        trace.notices.add(Severity::Warning,
                          fmt::format("The fields of {} cannot be read: the formats are {}.",
                                      formatCount(undescribed, "tracepoint"),
                                      data.isDamaged ? "damaged" : "not in the trace"));
    }
    trace.decoded.payloadWords = std::make_shared<PayloadWords>(trace, formats);
    return std::make_unique<TracepointDecoder>(trace);
}

const Registration<DecoderType> kTracepointDecoder({.gives = Product::Tracepoints,
                                                    .make = makeTracepointDecoder});

} // namespace
} // namespace perfscope
