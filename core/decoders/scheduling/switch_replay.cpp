#include "core/decoders/scheduling/switch_replay.h"

#include "core/decoders/offcpu/offcpu_samples.h"
#include "core/decoders/scheduling/schedule_builder.h"

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::uint16_t kSwitchOutFlag = 0x2000;
constexpr std::uint16_t kPreemptedFlag = 0x4000;
constexpr SampleIndex kSamplesBetweenStopChecks = 1 << 16;

bool samplesRunningCode(const Event& event) {
    return event.attr.type == kHardwareEvent || event.attr.isCpuClock();
}

class SwitchReplay {
public:
    SwitchReplay(DecodeContext& context, const SchedulerEvents& events, const SwitchSurvey& survey,
                 Schedule& schedule)
        : context_(context),
          trace_(context.trace),
          events_(events),
          survey_(survey),
          schedule_(schedule),
          builder_(context.trace, schedule),
          isInPidNamespace_(events.isInPidNamespace()) {}

    void run() {
        const SampleTable& samples = trace_.samples;
        const std::vector<SideBandRecord>& records = context_.recording.sideBand;
        const SampleIndex timed = samples.lowerBound(kFirstOffCpuTotalTime);
        auto record = records.begin();
        const auto replayRecordsBefore = [&](Nanoseconds time) {
            for (; record != records.end() && record->time < time; ++record) {
                replayRecord(*record);
            }
        };
        for (SampleIndex sample = 0; sample < timed; ++sample) {
            if (sample % kSamplesBetweenStopChecks == 0) {
                throwIfStopped(context_.progress.stopToken());
            }
            replayRecordsBefore(samples.time[sample]);
            replaySample(sample);
        }
        replayRecordsBefore(kFirstOffCpuTotalTime);
        addSilentThreads();
        builder_.finish();
    }

private:
    struct KnownTid {
        ScheduledTask who;
        TimeRange during;
    };

    /// What a sample has said of a switch whose record is still to come.
    struct Announcement {
        bool hasLeft = false;
        SampleIndex cause = kNoSample;
    };

    bool hasStates(std::int32_t tid) const {
        return tid > 0 && (schedule_.sources.systemWide || survey_.tracedTids.contains(tid));
    }

    ScheduledTask taskOf(Nanoseconds time, std::int32_t pid, std::int32_t tid) {
        if (tid < 0) {
            return {};
        }
        KnownTid& known = byTid_[tid];
        if (!known.during.contains(time)) {
            const TaskHistory::Found found = context_.tasks.find(time, tid == 0 ? 0 : pid, tid);
            known = {{found.task, found.thread, hasStates(tid)}, found.during};
        }
        return known.who;
    }

    /// A task that a tracepoint's payload names. It is not identified when it is not traced.
    ScheduledTask taskInPayload(SampleIndex sample, std::int32_t kernelTid) {
        std::int32_t tid = kernelTid;
        if (isInPidNamespace_ && kernelTid != 0) {
            const auto local = survey_.localTids.find(kernelTid);
            tid = local == survey_.localTids.end() ? kNoTid : local->second;
        }
        if (!schedule_.sources.systemWide && !hasStates(tid)) {
            return {};
        }
        const ScheduledTask who = taskOf(trace_.samples.time[sample], kNoTid, tid);
        if (who.hasStates && !trace_.tasks.tasks[who.task].comm &&
            nameWasSought_.insert(who.task).second) {
            const std::string name = events_.nameIn(trace_, sample, kernelTid);
            if (!name.empty()) {
                context_.tasks.suggestName(who.task, name);
            }
        }
        return who;
    }

    ScheduledTask taskOfSample(SampleIndex sample) const {
        const TaskId id = trace_.samples.task[sample];
        if (id == kNoTask || trace_.tasks.tasks[id].tid < 0) {
            return {};
        }
        const Task& task = trace_.tasks.tasks[id];
        return {id, task.thread, hasStates(task.tid)};
    }

    void replaySample(SampleIndex sample) {
        const SampleTable& samples = trace_.samples;
        const EventId event = samples.event[sample];
        switch (events_.roleOf(event)) {
        case SchedulerRole::None:
            break;
        case SchedulerRole::Switch:
            replaySwitch(sample, events_.row(event, samples.row[sample]));
            break;
        case SchedulerRole::Wakeup:
            replayWakeup(sample, events_.row(event, samples.row[sample]));
            [[fallthrough]];
        case SchedulerRole::Witness:
            builder_.witness(samples.time[sample], samples.cpu[sample], taskOfSample(sample));
            break;
        case SchedulerRole::SwitchCounter:
            if (const ScheduledTask who = taskOfSample(sample); who.hasStates) {
                announced_[who.thread].cause = sample;
            }
            break;
        }
    }

    void replaySwitch(SampleIndex sample, const SchedulerRow& row) {
        if (row.next == kNoTid) {
            return;
        }
        const Nanoseconds time = trace_.samples.time[sample];
        const CpuNumber cpu = trace_.samples.cpu[sample];
        const ScheduledTask previous = taskInPayload(sample, row.previous);
        builder_.leave(time, cpu, previous, row.state, sample);
        if (!schedule_.sources.switchRecords) {
            builder_.enter(time, cpu, taskInPayload(sample, row.next));
            return;
        }
        builder_.handOver(
            time, cpu,
            schedule_.sources.systemWide ? taskInPayload(sample, row.next).task : kNoTask);
        if (previous.hasStates) {
            announced_[previous.thread].hasLeft = true;
        }
        switchedBySample_.insert(cpu);
    }

    void replayWakeup(SampleIndex sample, const SchedulerRow& row) {
        builder_.wake(trace_.samples.time[sample], taskInPayload(sample, row.next), sample,
                      row.origin);
    }

    void replayRecord(const SideBandRecord& record) {
        if (!trace_.span.contains(record.time)) {
            return;
        }
        if (record.type == RecordType::Exit && !schedule_.sources.systemWide) {
            // The events of a task end here, so its last switch goes unrecorded.
            const ScheduledTask who = taskOf(record.time, record.pid, record.tid);
            if (who.hasStates) {
                const CpuNumber cpu =
                    builder_.leave(record.time, record.cpu, who, std::nullopt, kNoSample);
                builder_.handOver(record.time, cpu, kNoTask);
            }
        } else if (isSwitchRecord(record) && schedule_.sources.switchRecords) {
            replaySwitchRecord(record);
        }
    }

    void replaySwitchRecord(const SideBandRecord& record) {
        const bool isOut = (record.misc & kSwitchOutFlag) != 0;
        const bool followsSample = switchedBySample_.erase(record.cpu) > 0;
        // The kernel no longer names a task that has been reaped.
        const ScheduledTask who = record.tid == kNoTid && isOut && !followsSample
                                      ? builder_.runningOn(record.cpu)
                                      : taskOf(record.time, record.pid, record.tid);
        const Announcement announced =
            who.hasStates ? std::exchange(announced_[who.thread], {}) : Announcement{};
        if (!isOut) {
            builder_.enter(record.time, record.cpu, who);
            return;
        }
        if (announced.hasLeft || (followsSample && !who.hasStates)) {
            return;
        }
        const bool wasPreempted = (record.misc & kPreemptedFlag) != 0;
        const CpuNumber cpu = builder_.leave(
            record.time, record.cpu, who,
            wasPreempted ? ThreadState::Preempted : ThreadState::Blocked, announced.cause);
        builder_.handOver(record.time, cpu, otherTaskOf(record));
    }

    TaskId otherTaskOf(const SideBandRecord& record) {
        if (record.type != RecordType::SwitchCpuWide ||
            record.body.size() < 2 * sizeof(std::int32_t)) {
            return kNoTask;
        }
        ByteCursor body = context_.recording.cursor(record);
        const std::int32_t pid = body.i32();
        return taskOf(record.time, pid, body.i32()).task;
    }

    /// A thread that never switched and was never sampled was blocked throughout, provided that
    /// the trace would have shown it running.
    void addSilentThreads() {
        if (trace_.span.duration() == 0) {
            return;
        }
        const auto cpusSeen = static_cast<std::size_t>(std::ranges::count_if(
            schedule_.cpus, [](const CpuRuns& runs) { return !runs.empty(); }));
        const bool wouldShow =
            std::ranges::any_of(trace_.events, samplesRunningCode) ||
            (schedule_.sources.systemWide && cpusSeen >= trace_.host.cpusOnline.value_or(0));
        for (const ThreadId thread : trace_.tasks.threads.ids()) {
            if (hasStates(trace_.tasks.threads[thread].tid)) {
                builder_.addSilent(thread, wouldShow ? ThreadState::Blocked : ThreadState::Unknown);
            }
        }
    }

    DecodeContext& context_;
    const Trace& trace_;
    const SchedulerEvents& events_;
    const SwitchSurvey& survey_;
    Schedule& schedule_;
    ScheduleBuilder builder_;
    bool isInPidNamespace_;
    absl::flat_hash_map<std::int32_t, KnownTid> byTid_;
    absl::flat_hash_map<ThreadId, Announcement> announced_;
    absl::flat_hash_set<CpuNumber> switchedBySample_;
    absl::flat_hash_set<TaskId> nameWasSought_;
};

} // namespace

void replaySwitches(DecodeContext& context, const SchedulerEvents& events,
                    const SwitchSurvey& survey, Schedule& schedule) {
    SwitchReplay(context, events, survey, schedule).run();
}

} // namespace perfscope
