// Decodes both generations of `perf record --off-cpu`.
#include "core/decoders/decoder.h"
#include "core/decoders/offcpu/offcpu_payload.h"
#include "core/decoders/offcpu/offcpu_samples.h"
#include "core/store/spans.h"

#include <limits>

namespace perfscope {
namespace {

bool isOffCpuEvent(const Event& event) {
    return event.attr.isBpfOutput() && event.name.starts_with("offcpu-time");
}

SpanSource offCpuSpans(const Trace& trace, const OffCpuSamples& samples) {
    return {.table = kOffCpuTable,
            .kind = "offcpu",
            .names = {"Direct", "Total"},
            .trackSizes = {static_cast<std::uint32_t>(samples.direct.size()),
                           static_cast<std::uint32_t>(samples.totals.size())},
            .fill = eachSpan([&trace, &samples](Span& span) {
                const bool isTotal = span.track == 1;
                span.sample = (isTotal ? samples.totals : samples.direct)[span.position];
                const TimeRange wait = waitOfDirectSample(trace, span.sample);
                span.name = span.track;
                span.begin = isTotal ? kNoTime : wait.begin;
                span.length = wait.duration();
                span.cpu = trace.samples.cpu[span.sample];
                span.doubts = {.openBegin = isTotal, .openEnd = isTotal};
                const TaskId task = trace.samples.task[span.sample];
                span.isRow = task != kNoTask;
                if (span.isRow) {
                    span.task = trace.tasks.taskAt(trace.tasks.tasks[task].thread, span.begin);
                }
            })};
}

class OffCpuDecoder : public Decoder {
public:
    OffCpuDecoder(DecodeContext& context, EventId id)
        : context_(context),
          event_(id),
          order_(context.recording.file.byteOrder),
          hasPayload_(context.trace.events[id].attr.samples(SampleBit::Raw)) {
        Event& event = context.trace.events[id];
        event.periodUnit = Unit::Nanoseconds;
        if (hasPayload_) {
            event.carried.bits |= kPayloadFields.bits;
        }
    }

    bool rewrites(EventId event) const override { return event == event_; }

    bool rewrite(EventId /*event*/, EventRow /*row*/, Sample& sample) override {
        const bool isTotal = !hasPayload_ || sample.time >= kFirstOffCpuTotalTime;
        if (hasPayload_ && !takePayload(sample, isTotal)) {
            context_.trace.notices.add(
                Severity::Damage,
                "Skipped an off-CPU sample that is shorter than its stack needs.");
            return false;
        }
        if (!hasPayload_ && order_ == ByteOrder::big) {
            // perf writes both ids as one 64-bit number.
            std::swap(sample.pid, sample.tid);
        }
        orderIds(sample);
        sample.mode = CpuMode::User;
        if (isTotal) {
            sample.time = kFirstOffCpuTotalTime;
            sample.cpu = std::numeric_limits<std::uint32_t>::max();
            sample.present.clear(SampleBit::Time);
            sample.present.clear(SampleBit::Cpu);
        }
        return true;
    }

    void analyze() override {
        Trace& trace = context_.trace;
        auto& found = give(trace.decoded.offCpu);
        found.event = event_;
        for (SampleIndex sample = 0; sample < trace.samples.size(); ++sample) {
            if (trace.samples.event[sample] == event_) {
                (trace.samples.time[sample] == kNoTime ? found.totals : found.direct)
                    .push_back(sample);
            }
        }
        for (const SampleIndex sample : found.direct) {
            trace.span.begin = std::min(trace.span.begin, waitOfDirectSample(trace, sample).begin);
        }
        trace.spanSources.push_back(offCpuSpans(trace, found));
        trace.fields.add(offCpuField(
            {event_}, eachRow([event = event_](const Profile& profile, SampleIndex sample) {
                return profile.trace->samples.event[sample] == event
                           ? FieldValue(profile.trace->period(sample))
                           : std::nullopt;
            })));
    }

private:
    static constexpr auto kPayloadFields =
        bitsOf({SampleBit::Ip, SampleBit::Tid, SampleBit::Period, SampleBit::Callchain});

    bool takePayload(Sample& sample, bool isTotal) const {
        const std::optional<OffCpuPayload> payload = parseOffCpuPayload(sample.raw, order_);
        if (!payload) {
            return false;
        }
        // The BPF program puts the tid in the low half, and perf's writer of totals the pid.
        sample.pid = isTotal ? payload->lowId : payload->highId;
        sample.tid = isTotal ? payload->highId : payload->lowId;
        sample.period = payload->duration;
        sample.callchain = payload->callchain;
        sample.ip = payload->ip;
        sample.cgroup = payload->cgroup;
        sample.present.bits |= kPayloadFields.bits;
        return true;
    }

    /// No flag says which order a version of perf used, but only one names a known thread.
    void orderIds(Sample& sample) const {
        const TaskHistory& tasks = context_.tasks;
        if (tasks.pidOf(sample.time, sample.tid) != sample.pid &&
            tasks.pidOf(sample.time, sample.pid) == sample.tid) {
            std::swap(sample.pid, sample.tid);
        }
    }

    DecodeContext& context_;
    EventId event_;
    ByteOrder order_;
    bool hasPayload_;
};

std::unique_ptr<Decoder> makeOffCpuDecoder(DecodeContext& context) {
    const std::vector<EventId> events = context.trace.eventsWhere(isOffCpuEvent);
    return events.empty() ? nullptr : std::make_unique<OffCpuDecoder>(context, events.front());
}

const Registration<DecoderType> offCpuRegistration({.gives = Product::OffCpu,
                                                    .make = makeOffCpuDecoder});

} // namespace

Field offCpuField(std::vector<EventId> events, FieldReader read) {
    Field field;
    field.name = kOffCpuField;
    field.description = "The wait that the sample stands for, until the thread ran again";
    field.unit = Unit::Nanoseconds;
    field.events = std::move(events);
    field.read = std::move(read);
    return field;
}

} // namespace perfscope
