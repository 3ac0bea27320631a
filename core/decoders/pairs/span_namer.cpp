#include "core/decoders/pairs/span_namer.h"

#include "core/store/payloads.h"

namespace perfscope {

SpanNamer::SpanNamer(const Trace& trace, PairedSpans& paired)
    : trace_(trace),
      paired_(paired),
      hasNarrowTasks_(trace.decoded.payloadWords->systemCalls().hasNarrowTasks()) {
    for (PairedSet& set : paired.sets) {
        set.names = {std::string(kUnknownSpanName)};
    }
}

bool SpanNamer::isOfNarrowTask(SampleIndex sample) {
    const SpaceVersion version = trace_.spaces.versionAt(
        trace_.tasks.processOf(trace_.samples.task[sample]), trace_.samples.time[sample]);
    const auto [entry, isNew] = narrowVersions_.try_emplace(version.number);
    if (isNew) {
        entry->second = trace_.decoded.payloadWords->systemCalls().isOfNarrowTask(sample);
    }
    return entry->second;
}

std::uint16_t SpanNamer::add(const PairEnd& end, SampleIndex sample, bool isNarrow) {
    const PairRule& rule = *end.pair->rule;
    PairedSet& set = paired_.sets[rule.kind];
    const auto record = end.labelField != nullptr ? readSampleRecord(trace_, sample) : std::nullopt;
    const NameSource source{trace_,         trace_.samples.event[sample],
                            end.labelField, record ? record->sample.raw : Bytes(),
                            end.pair->stem, isNarrow};
    const std::string name = rule.nameOf(source);
    if (name.empty() || (set.names.size() > UINT16_MAX && !byText_.contains({rule.kind, name}))) {
        return kUnknown;
    }
    const auto [entry, isNew] = byText_.try_emplace({rule.kind, name}, set.names.size());
    if (isNew) {
        set.names.push_back(name);
    }
    if (isNew && rule.kind == PairKind::Work) {
        set.namingAddresses.resize(set.names.size());
        set.namingAddresses.back() = source.number();
    }
    return entry->second;
}

} // namespace perfscope
