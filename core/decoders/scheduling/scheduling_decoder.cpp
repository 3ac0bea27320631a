// Builds the trace's Schedule, and gives the samples of switches the wait that they begin.
#include "core/base/parallel.h"
#include "core/decoders/offcpu/offcpu_samples.h"
#include "core/decoders/scheduling/schedule_spans.h"
#include "core/decoders/scheduling/switch_replay.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

std::optional<ThreadId> threadOfWait(const Trace& trace, SampleIndex sample) {
    const TaskId task = trace.samples.task[sample];
    return task != kNoTask && trace.tasks.tasks[task].tid > 0
               ? std::optional(trace.tasks.tasks[task].thread)
               : std::nullopt;
}

/// Between two direct samples a thread ran, or had waits too short for a sample of their own.
void buildFromDirectSamples(const Trace& trace, const OffCpuSamples& offCpu, Schedule& schedule) {
    schedule.sources = {.causes = true, .offCpuSamples = true};
    schedule.threads.resize(trace.tasks.threads.size());
    for (const SampleIndex sample : offCpu.direct) {
        const std::optional<ThreadId> thread = threadOfWait(trace, sample);
        if (!thread) {
            continue;
        }
        ThreadStates& states = schedule.threads[*thread];
        const TimeRange wait = waitOfDirectSample(trace, sample);
        if (states.empty()) {
            const Nanoseconds started = trace.tasks.threads[*thread].started.value_or(0);
            states.spans.push_back(
                {.begin = std::min(std::max(started, trace.span.begin), wait.begin), .doubts = {}});
        }
        states.spans.push_back({std::max(wait.begin, states.spans.back().begin),
                                sample,
                                kNoCpu,
                                ThreadState::Blocked,
                                {}});
        states.spans.push_back({.begin = wait.end, .doubts = {}});
        states.end = std::clamp(trace.tasks.threads[*thread].exited.value_or(kNoTime), wait.end,
                                std::max(wait.end, trace.span.end));
    }
}

/// Switch records have no stacks, but a direct sample of the same wait has one.
void lendStacks(const Trace& trace, const OffCpuSamples& offCpu, Schedule& schedule) {
    for (const SampleIndex sample : offCpu.direct) {
        const std::optional<ThreadId> thread = threadOfWait(trace, sample);
        if (!thread || schedule.statesOf(*thread) == nullptr) {
            continue;
        }
        ThreadStates& states = schedule.threads[*thread];
        const TimeRange wait = waitOfDirectSample(trace, sample);
        const std::optional<std::size_t> index = states.indexAt(wait.begin + wait.duration() / 2);
        if (!index || !isWaiting(states[*index].state)) {
            continue;
        }
        StateSpan& first = states.spans[waitAround(states, *index).first];
        if (isBlocked(first.state) && (first.cause == kNoSample ||
                                       !trace.eventOf(first.cause).carries(SampleBit::Callchain))) {
            first.cause = sample;
        }
    }
}

void addWaitField(Trace& trace, const Schedule& schedule, EventId event) {
    const auto waits =
        std::make_shared<std::vector<Nanoseconds>>(trace.events[event].rowCount, kNoTime);
    parallelFor(schedule.threads.size(), [&](std::size_t thread) {
        const ThreadStates& states = schedule.threads[static_cast<ThreadId>(thread)];
        for (std::size_t index = 0; index < states.size(); ++index) {
            const StateSpan& span = states[index];
            if (isWaiting(span.state) && span.cause != kNoSample &&
                trace.samples.event[span.cause] == event) {
                (*waits)[trace.samples.row[span.cause]] =
                    states.rangeOf(waitAround(states, index).last).end - span.begin;
            }
        }
    });
    trace.fields.add(offCpuField(
        {event}, eachRow([waits, event](const Profile& profile, SampleIndex sample) {
            const SampleTable& samples = profile.trace->samples;
            const Nanoseconds wait =
                samples.event[sample] == event ? (*waits)[samples.row[sample]] : kNoTime;
            return wait == kNoTime ? std::nullopt : FieldValue(wait);
        })));
}

class SchedulingDecoder : public Decoder {
public:
    explicit SchedulingDecoder(DecodeContext& context)
        : context_(context), events_(context.trace) {}

    bool rewrites(EventId event) const override { return events_.readsPayloadOf(event); }

    bool rewrite(EventId event, EventRow row, Sample& sample) override {
        events_.readPayload(event, row, sample);
        return true;
    }

    void analyze() override {
        Trace& trace = context_.trace;
        events_.finishReading(trace.notices);
        const auto* offCpu = trace.decoded.offCpu.get();
        if (!events_.switchEvent() && !asksForSwitchRecords(trace)) {
            if (offCpu != nullptr && !offCpu->direct.empty()) {
                buildFromDirectSamples(trace, *offCpu, give(trace.decoded.schedule));
            }
            return;
        }
        const SwitchSurvey survey = surveySwitches(context_, events_);
        auto& schedule = give(trace.decoded.schedule);
        schedule.sources = survey.sources;
        trace.span = survey.span;
        replaySwitches(context_, events_, survey, schedule);

        noteLimits(survey);
        if (offCpu != nullptr) {
            lendStacks(trace, *offCpu, schedule);
        } else if (const std::optional<EventId> event = causeEvent()) {
            addWaitField(trace, schedule, *event);
        }
    }

    void offerSpans() override {
        if (context_.trace.decoded.schedule) {
            addScheduleSpans(context_.trace);
        }
    }

private:
    std::optional<EventId> causeEvent() const {
        for (const EventId event : context_.trace.events.ids()) {
            if (!events_.switchEvent() && events_.roleOf(event) == SchedulerRole::SwitchCounter) {
                return event;
            }
        }
        return events_.switchEvent();
    }

    void noteLimits(const SwitchSurvey& survey) const {
        Trace& trace = context_.trace;
        if (!survey.sources.systemWide && !survey.sources.switchRecords) {
            trace.notices.add(Severity::Note,
                              "The trace shows threads leaving their CPUs but not coming back, so "
                              "most waits have no known length. Add --switch-events or -a.");
        }
        if (survey.fewerCpus) {
            trace.notices.add(
                Severity::Warning,
                fmt::format("Switches were recorded on {} of {} CPUs. A thread that is "
                            "on none of them may be running elsewhere, so that time is "
                            "Unknown. For waits, record without -C.",
                            *survey.fewerCpus, *trace.host.cpusOnline));
        }
        if (survey.sources.systemWide && events_.isInPidNamespace()) {
            trace.notices.add(Severity::Note,
                              "The trace was recorded inside a pid namespace. "
                              "Tasks outside it show as unknown.");
        }
    }

    DecodeContext& context_;
    SchedulerEvents events_;
};

std::unique_ptr<Decoder> makeSchedulingDecoder(DecodeContext& context) {
    return context.recording.hasTime ? std::make_unique<SchedulingDecoder>(context) : nullptr;
}

const Registration<DecoderType> schedulingRegistration({.gives = Product::Schedule,
                                                        .needs = {Product::Tracepoints,
                                                                  Product::OffCpu},
                                                        .make = makeSchedulingDecoder});

} // namespace
} // namespace perfscope
