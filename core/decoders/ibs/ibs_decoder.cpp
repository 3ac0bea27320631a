// Finds the events of AMD's IBS, and offers their raw registers as `ibs.` fields and as accesses.
#include "core/decoders/decoder.h"
#include "core/decoders/ibs/ibs_access.h"
#include "core/decoders/ibs/ibs_layout.h"
#include "core/store/payloads.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

namespace perfscope {
namespace {

struct IbsEvents {
    IbsCpu cpu;
    ByteOrder order = ByteOrder::little;
    IdVector<EventId, std::optional<IbsKind>> kinds;

    std::optional<IbsKind> kindOf(EventId event) const {
        return indexOf(event) < kinds.size() ? kinds[event] : std::nullopt;
    }
    std::optional<IbsSample> parse(EventId event, const Sample& sample) const {
        const std::optional<IbsKind> kind = kindOf(event);
        return kind && sample.has(SampleBit::Raw) ? IbsSample::parse(sample.raw, order, *kind, cpu)
                                                  : std::nullopt;
    }
};

/// The numbers of PMUs differ from boot to boot, and an event may have any name.
std::optional<IbsKind> ibsKindOf(const HostFacts& host, const Event& event) {
    const auto pmu = host.pmuNames.find(event.attr.type);
    if (pmu == host.pmuNames.end() || !event.carries(SampleBit::Raw)) {
        return std::nullopt;
    }
    if (pmu->second.starts_with("ibs_op")) {
        return IbsKind::Op;
    }
    return pmu->second.starts_with("ibs_fetch") ? std::optional(IbsKind::Fetch) : std::nullopt;
}

Field fieldOfForm(const IbsField& layout) {
    Field field{"ibs." + std::string(layout.name), std::string(layout.explanation)};
    switch (layout.form) {
    case IbsForm::Number:
        break;
    case IbsForm::Cycles:
        field.unit = Unit::Cycles;
        break;
    case IbsForm::ByteCount:
        field.unit = Unit::Bytes;
        break;
    case IbsForm::Address:
        field.type = FieldType::Hex;
        break;
    case IbsForm::PageSize:
        field.type = FieldType::Text;
        field.appendText = [](const Profile&, std::uint64_t bytes, std::string& out) {
            out += pageSizeText(bytes);
        };
        break;
    }
    return field;
}

void addIbsFields(Trace& trace, const std::shared_ptr<const IbsEvents>& events) {
    for (const IbsField& first : ibsFields()) {
        std::array<const IbsField*, 2> byKind{};
        for (const IbsField& layout : ibsFields()) {
            if (layout.name == first.name) {
                byKind[indexOf(layout.kind())] = &layout;
            }
        }
        Field field = fieldOfForm(first);
        for (const EventId event : events->kinds.ids()) {
            if (events->kinds[event] && byKind[indexOf(*events->kinds[event])] != nullptr) {
                field.events.push_back(event);
            }
        }
        field.read =
            recordReader(field.events, [events, byKind](EventId event, const Sample& sample) {
                const std::optional<IbsSample> parsed = events->parse(event, sample);
                return parsed ? byKind[indexOf(parsed->kind)]->valueIn(*parsed) : std::nullopt;
            });
        if (!field.events.empty()) {
            trace.fields.add(std::move(field));
        }
    }
}

DetailRow describeIbsField(const Profile& profile, const IbsField& layout,
                           const IbsSample& sample) {
    DetailRow row{std::string(layout.name)};
    const std::optional<std::uint64_t> value = layout.valueIn(sample);
    if (!value) {
        row.explanation = layout.whyAbsent(sample);
        return row;
    }
    row.value = fieldOfForm(layout).display(profile, *value);
    row.explanation = layout.name == "DataSrc"
                          ? fmt::format("The data came from {}", ibsSourceText(sample.cpu, *value))
                          : std::string(layout.explanation);
    return row;
}

void describeIbsSample(const Profile& profile, const IbsSample& sample,
                       std::vector<DetailSection>& sections) {
    DetailSection addresses{"IBS addresses"};
    std::optional<IbsRegister> open;
    for (const IbsField& layout : ibsFields()) {
        if (layout.kind() != sample.kind) {
            continue;
        }
        if (layout.form == IbsForm::Address) {
            addresses.rows.push_back(describeIbsField(profile, layout, sample));
            continue;
        }
        if (std::exchange(open, layout.source) != layout.source) {
            const std::optional<std::uint64_t>& word = sample[layout.source];
            sections.push_back({std::string(ibsRegisterName(layout.source)) +
                                (word ? fmt::format(" {:#018x}", *word) : "")});
        }
        sections.back().rows.push_back(describeIbsField(profile, layout, sample));
    }
    sections.push_back(std::move(addresses));
}

class IbsDecoder : public Decoder {
public:
    IbsDecoder(Trace& trace, IbsEvents events)
        : trace_(trace),
          events_(std::make_shared<IbsEvents>(std::move(events))),
          accesses_(trace.events.size()) {
        for (const EventId event : trace.events.ids()) {
            if (events_->kindOf(event) == IbsKind::Op) {
                accesses_[event] = &DecodedAccesses::add(trace, event);
            }
        }
    }

    bool rewrites(EventId event) const override { return events_->kindOf(event).has_value(); }

    bool rewrite(EventId event, EventRow row, Sample& sample) override {
        const std::optional<IbsSample> parsed = events_->parse(event, sample);
        if (!parsed) {
            ++tooShort_;
        } else if (accesses_[event] != nullptr) {
            (*accesses_[event])[row] = accessOfIbsOp(*parsed);
        }
        return true;
    }

    void analyze() override {
        if (tooShort_ > 0) {
            trace_.notices.add(Severity::Warning,
                               "An IBS sample's raw data is too short for its registers, so it has "
                               "no ibs. fields.",
                               tooShort_);
        }
        if (!events_->cpu.isKnown) {
            trace_.notices.add(Severity::Warning,
                               "The trace does not say which AMD CPU recorded it, so IBS fields "
                               "that errata could affect are withheld.");
        }
        addIbsFields(trace_, events_);
        trace_.describers.emplace_back([events = events_](const Profile& profile,
                                                          SampleIndex sample,
                                                          std::vector<DetailSection>& sections) {
            const EventId event = profile.trace->samples.event[sample];
            const auto record =
                events->kindOf(event) ? readSampleRecord(*profile.trace, sample) : std::nullopt;
            if (const auto parsed = record ? events->parse(event, record->sample) : std::nullopt) {
                describeIbsSample(profile, *parsed, sections);
            }
        });
    }

private:
    Trace& trace_;
    std::shared_ptr<const IbsEvents> events_;
    IdVector<EventId, std::vector<Access>*> accesses_;
    std::atomic<std::uint64_t> tooShort_ = 0;
};

std::unique_ptr<Decoder> makeIbsDecoder(DecodeContext& context) {
    Trace& trace = context.trace;
    IbsEvents events{.order = trace.file.byteOrder};
    for (const Event& event : trace.events) {
        events.kinds.push_back(ibsKindOf(trace.host, event));
        if (trace.host.pmuNames.empty() && event.carries(SampleBit::Raw) &&
            event.name.starts_with("ibs_")) {
            trace.notices.add(Severity::Warning,
                              "An event is named like AMD IBS, but the trace has no PMU mappings "
                              "to confirm it, so its raw data was not decoded.");
        }
    }
    if (std::ranges::none_of(events.kinds, [](const auto& kind) { return kind.has_value(); })) {
        return nullptr;
    }
    const std::optional<IbsCpu> cpu = IbsCpu::of(trace.host);
    if (!cpu) {
        trace.notices.add(
            Severity::Warning,
            "The IBS registers were not decoded, because the CPU is not one of AMD's.");
        return nullptr;
    }
    events.cpu = *cpu;
    return std::make_unique<IbsDecoder>(trace, std::move(events));
}

const Registration<DecoderType> kIbsDecoder{{.gives = Product::Accesses, .make = makeIbsDecoder}};

} // namespace
} // namespace perfscope
