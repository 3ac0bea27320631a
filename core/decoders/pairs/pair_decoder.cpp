// Pairs the events that begin and end operations into spans.
#include "core/decoders/decoder.h"
#include "core/decoders/pairs/pair_sources.h"
#include "core/decoders/pairs/pairing.h"
#include "core/store/payloads.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

/// FUTEX_WAIT, LOCK_PI, WAIT_BITSET, WAIT_REQUEUE_PI and LOCK_PI2, with any flags.
bool isFutexWait(std::uint64_t operation) {
    constexpr std::array<std::uint64_t, 5> kWaits{0, 6, 9, 11, 13};
    return std::ranges::contains(kWaits, bitField(operation, 0, 7));
}

/// From either kind of tracepoint for the entry of a system call.
FieldValue futexWaitedOn(const TracepointFormat& format, std::int64_t futexNumber, Bytes payload) {
    const TracepointField* number = systemCallField(format);
    if (number == nullptr || number->integer(payload) != static_cast<std::uint64_t>(futexNumber)) {
        return std::nullopt;
    }
    std::vector<std::uint64_t> arguments;
    for (const char* name : {"args", "uaddr", "op"}) {
        if (const TracepointField* field = format.field(name)) {
            std::ranges::copy(field->elements(payload), std::back_inserter(arguments));
        }
    }
    return arguments.size() >= 2 && isFutexWait(arguments[1]) ? FieldValue(arguments[0])
                                                              : std::nullopt;
}

void addFutexField(Trace& trace, const PairEvents& events) {
    const SystemCalls& calls = trace.decoded.payloadWords->systemCalls();
    const std::optional<std::int64_t> number = calls.numberOf("futex");
    const auto pair = std::ranges::find_if(events.pairs(), [](const EventPair& each) {
        return each.rule->kind == PairKind::Syscall && (each.stem.empty() || each.stem == "futex");
    });
    if (!number || pair == events.pairs().end() ||
        !std::ranges::contains(trace.decoded.pairs->sets[PairKind::Syscall].names, "futex")) {
        return;
    }
    const Field field{
        .name = "futex",
        .description = "The address of the futex that a system call waits on",
        .type = FieldType::Hex,
        .events = {pair->begin},
        .read = recordReader({pair->begin},
                             [&format = trace.decoded.tracepoints->byEvent.at(pair->begin), number](
                                 EventId, const Sample& sample) {
                                 return futexWaitedOn(format, *number, sample.raw);
                             })};
    trace.fields.add(field.changed([&calls](const Reading&, SampleIndex sample, Address address) {
        return valueIf(!calls.isOfNarrowTask(sample), address);
    }));
}

class PairDecoder : public Decoder {
public:
    explicit PairDecoder(DecodeContext& context)
        : context_(context), events_(context.trace, context.pairs) {}

    bool rewrites(EventId event) const override { return !events_.endsOf(event).empty(); }

    bool rewrite(EventId event, EventRow row, Sample& sample) override {
        events_.readPayload(event, row, sample);
        return true;
    }

    void analyze() override {
        Trace& trace = context_.trace;
        if (events_.pairs().empty()) {
            return;
        }
        for (const EventPair& pair : events_.pairs()) {
            if (pair.isSampled) {
                trace.notices.add(
                    Severity::Warning,
                    fmt::format("{} and {} were sampled, so they cannot be paired into spans. {}",
                                trace.events[pair.begin].name, trace.events[pair.end].name,
                                kAdviceOnSampledTracepoints));
            }
        }
        PairedSpans& paired = give(trace.decoded.pairs);
        pairSamples(trace, events_, paired, context_.progress.stopToken());
        if (std::ranges::all_of(paired.sets,
                                [](const PairedSet& set) { return set.tracks.empty(); })) {
            trace.decoded.pairs.reset();
        } else {
            addFutexField(trace, events_);
        }
    }

    void offerSpans() override {
        if (context_.trace.decoded.pairs) {
            addPairSources(context_.trace);
        }
    }

private:
    DecodeContext& context_;
    PairEvents events_;
};

const Registration<DecoderType> kPairDecoder(
    {.gives = Product::Pairs,
     .needs = {Product::Tracepoints, Product::Schedule, Product::Dispatches},
     .make = [](DecodeContext& context) -> std::unique_ptr<Decoder> {
         return std::make_unique<PairDecoder>(context);
     }});

} // namespace
} // namespace perfscope
