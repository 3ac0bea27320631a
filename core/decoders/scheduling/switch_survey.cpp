#include "core/decoders/scheduling/switch_survey.h"

#include "core/decoders/event_reach.h"
#include "core/decoders/offcpu/offcpu_samples.h"

#include <algorithm>

namespace perfscope {
namespace {

bool recordsSwitches(const Event& event) {
    return event.attr.flags.has(AttrFlag::ContextSwitch);
}

template <typename Visit>
void forEachSwitch(const Trace& trace, const SchedulerEvents& events, Visit visit) {
    const SampleTable& samples = trace.samples;
    const EventId event = *events.switchEvent();
    for (SampleIndex sample = 0; sample < samples.size(); ++sample) {
        if (samples.event[sample] == event) {
            visit(sample, events.row(event, samples.row[sample]));
        }
    }
}

/// Only a system-wide recording sees the idle task leave, or nearly each task that came in.
bool looksSystemWide(const Trace& trace, const SchedulerEvents& events) {
    constexpr std::size_t kLinksForEachBreak = 100;
    absl::flat_hash_map<CpuNumber, std::int32_t> current;
    std::size_t links = 0;
    std::size_t breaks = 0;
    bool sawIdleLeave = false;
    forEachSwitch(trace, events, [&](SampleIndex sample, const SchedulerRow& row) {
        sawIdleLeave = sawIdleLeave || row.previous == 0;
        const auto [entry, isFirst] = current.try_emplace(trace.samples.cpu[sample], row.next);
        if (!isFirst) {
            ++(std::exchange(entry->second, row.next) == row.previous ? links : breaks);
        }
    });
    return sawIdleLeave || links > (breaks + 1) * kLinksForEachBreak;
}

void stretch(TimeRange& span, Nanoseconds time) {
    // perf gives the time 0 to the records that describe what was there before it began.
    if (time == 0 || time >= kFirstOffCpuTotalTime) {
        return;
    }
    span = span.duration() == 0
               ? TimeRange{time, time + 1}
               : TimeRange{std::min(span.begin, time), std::max(span.end, time + 1)};
}

/// The records of tasks may begin well before the switches do, unless the same events give both.
void stretchOverRecords(const Recording& recording, SwitchSurvey& survey) {
    const ScheduleSources& sources = survey.sources;
    for (const SideBandRecord& record : recording.sideBand) {
        const bool isBirth = record.type == RecordType::Fork ||
                             (record.type == RecordType::Comm && (record.misc & kExecFlag) != 0);
        if ((sources.switchRecords &&
             (isSwitchRecord(record) || (isBirth && !sources.systemWide))) ||
            (record.type == RecordType::Exit && !sources.systemWide)) {
            stretch(survey.span, record.time);
        }
    }
}

void surveyRecords(const Recording& recording, SwitchSurvey& survey) {
    for (const SideBandRecord& record : recording.sideBand) {
        if (record.type == RecordType::SwitchCpuWide) {
            survey.sources.switchRecords = survey.sources.systemWide = true;
        } else if (record.type == RecordType::Switch) {
            survey.sources.switchRecords = true;
            survey.tracedTids.insert(record.tid);
        }
    }
}

void surveyTracepoint(const Trace& trace, const SchedulerEvents& events, SwitchSurvey& survey) {
    const Event& event = trace.events[*events.switchEvent()];
    const std::optional<bool> opened = isOpenedSystemWide(event);
    survey.sources.switchTracepoint = true;
    if (!survey.sources.systemWide && (opened ? *opened : looksSystemWide(trace, events))) {
        survey.sources.systemWide = true;
        survey.sources.switchRecords = false;
    }
    if (!survey.sources.switchRecords) {
        survey.fewerCpus = fewerCpusOf(trace, event, survey.sources.systemWide);
    }
    if (survey.sources.systemWide && !events.isInPidNamespace()) {
        return;
    }
    forEachSwitch(trace, events, [&](SampleIndex sample, const SchedulerRow& row) {
        const TaskId task = trace.samples.task[sample];
        const std::int32_t tid = task == kNoTask ? kNoTid : trace.tasks.tasks[task].tid;
        if (tid > 0) {
            survey.tracedTids.insert(tid);
            survey.localTids[row.previous] = tid;
        }
    });
}

/// A thread that perf attached to is traced even if it never switches.
void addAttachedThreads(const Trace& trace, const Event& event, SwitchSurvey& survey) {
    if (isOpenedSystemWide(event).has_value()) {
        for (const SampleId& id : event.ids) {
            survey.tracedTids.insert(static_cast<std::int32_t>(id.tid.value_or(kNoTid)));
        }
        return;
    }
    for (const Task& task : trace.tasks.tasks) {
        if (task.comm) {
            survey.tracedTids.insert(task.tid);
        }
    }
}

} // namespace

bool asksForSwitchRecords(const Trace& trace) {
    return std::ranges::any_of(trace.events, recordsSwitches);
}

SwitchSurvey surveySwitches(const DecodeContext& context, const SchedulerEvents& events) {
    const Trace& trace = context.trace;
    SwitchSurvey survey;
    survey.span = trace.span;
    surveyRecords(context.recording, survey);
    if (const auto event = std::ranges::find_if(trace.events, recordsSwitches);
        event != trace.events.end()) {
        survey.sources.switchRecords = true;
        survey.fewerCpus = fewerCpusOf(trace, *event, survey.sources.systemWide);
        addAttachedThreads(trace, *event, survey);
    }
    if (events.switchEvent()) {
        surveyTracepoint(trace, events, survey);
    }
    stretchOverRecords(context.recording, survey);
    survey.sources.missesCpus = survey.fewerCpus.has_value();
    survey.sources.wakeups = events.has(SchedulerRole::Wakeup) ||
                             std::ranges::any_of(trace.events, [](const Event& event) {
                                 return event.rowCount == 0 && isWakeupTracepoint(event.name);
                             });
    survey.sources.causes =
        survey.sources.switchTracepoint || events.has(SchedulerRole::SwitchCounter);
    return survey;
}

} // namespace perfscope
