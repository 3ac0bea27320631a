#include "tests/support/scheduler_writer.h"

#include "core/decoders/scheduling/schedule.h"

#include <fmt/format.h>

#include <stdexcept>

namespace perfscope::test {
namespace {

constexpr std::size_t kCommBytes = 16;

std::string commField(std::int32_t tid) {
    std::string text = fmt::format("task-{}", tid);
    text.resize(kCommBytes);
    return text;
}

} // namespace

void SchedulerWriter::addSchedulerTracepoints() {
    switchEvent_ = addTracepoint("sched:sched_switch",
                                 "\tfield:char prev_comm[16];\toffset:8;\tsize:16;\tsigned:0;\n"
                                 "\tfield:pid_t prev_pid;\toffset:24;\tsize:4;\tsigned:1;\n"
                                 "\tfield:pid_t next_pid;\toffset:28;\tsize:4;\tsigned:1;\n"
                                 "\tfield:long prev_state;\toffset:32;\tsize:8;\tsigned:1;\n"
                                 "\tfield:char next_comm[16];\toffset:40;\tsize:16;\tsigned:0;\n");
    wakingEvent_ = addTracepoint("sched:sched_waking",
                                 "\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:0;\n"
                                 "\tfield:pid_t pid;\toffset:24;\tsize:4;\tsigned:1;\n");
}

std::size_t SchedulerWriter::addClock(bool withSwitchRecords, BitSet<SampleBit> sampleType) {
    EventSpec clock;
    clock.sampleType = sampleType;
    if (withSwitchRecords) {
        clock.flags.set(AttrFlag::ContextSwitch);
    }
    return addEvent(clock);
}

void SchedulerWriter::addOffCpuEvent(bool withPayloads) {
    offCpuEvent_ = addEvent(
        {.name = "offcpu-time",
         .config = 10,
         .sampleType = usualSampleType({withPayloads ? SampleBit::Raw : SampleBit::Callchain})});
}

Where SchedulerWriter::on(std::int32_t tid, Nanoseconds time, std::uint32_t cpu,
                          std::size_t event) {
    return {.pid = tid > 0 ? kPid : tid, .tid = tid, .time = time, .cpu = cpu, .event = event};
}

void SchedulerWriter::schedSwitch(Nanoseconds time, std::uint32_t cpu, std::int32_t previous,
                                  Leaving state, std::int32_t next, Address site,
                                  std::optional<std::int32_t> sampleTid) {
    sample({.at = on(sampleTid.value_or(previous), time, cpu, switchEvent_),
            .callchain = {kUserContext, site},
            .raw = words({0}) + commField(previous) + u32(previous) + u32(next) +
                   words({static_cast<std::uint64_t>(state)}) + commField(next) + u32(0)});
}

void SchedulerWriter::waking(Nanoseconds time, std::uint32_t cpu, std::int32_t waker,
                             std::int32_t woken, bool inInterrupt) {
    std::string common = words({0});
    common[2] = inInterrupt ? 8 : 0;
    sample({.at = on(waker, time, cpu, wakingEvent_),
            .callchain = {kUserContext, 0x9000},
            .raw = common + commField(woken) + u32(woken)});
}

void SchedulerWriter::switchIn(const Where& at, std::optional<std::int32_t> other) {
    sideBand(other ? RecordType::SwitchCpuWide : RecordType::Switch,
             other ? u32(on(*other, 0).pid) + u32(*other) : "", at);
}

void SchedulerWriter::switchOut(const Where& at, bool preempted,
                                std::optional<std::int32_t> other) {
    sideBand(other ? RecordType::SwitchCpuWide : RecordType::Switch,
             other ? u32(on(*other, 0).pid) + u32(*other) : "", at, preempted ? 0x6000 : 0x2000);
}

void SchedulerWriter::offCpu(std::optional<Nanoseconds> end, std::uint32_t lowId,
                             std::uint32_t highId, Nanoseconds duration,
                             const std::vector<Address>& frames) {
    offCpuRaw(
        end.value_or(0xffff'ffff'0000'0000),
        words({std::uint64_t{highId} << 32 | lowId, duration, frames.size() + 1, kUserContext}) +
            words(frames) + words({77}) + u32(0));
}

void SchedulerWriter::offCpuRaw(Nanoseconds time, const std::string& raw) {
    sample({.at = on(0, time, 1, offCpuEvent_),
            .mode = CpuMode::Kernel,
            .ip = 0xffff'ffff'8100'0000,
            .raw = raw});
}

SchedulerWriter chainOfThreeThreads() {
    SchedulerWriter writer;
    writer.addSchedulerTracepoints();
    writer.name(101, "reader");
    writer.name(102, "writer");
    writer.name(103, "disk");
    writer.map(SchedulerWriter::on(101, 0), {.start = 0x1000, .size = 0x9000, .path = "/no/app"});
    writer.schedSwitch(1000, 0, 0, Leaving::Preempted, 101);
    writer.schedSwitch(1000, 1, 0, Leaving::Preempted, 103);
    writer.schedSwitch(1100, 0, 101, Leaving::Sleeping, 102, 0x1100);
    writer.schedSwitch(1150, 1, 103, Leaving::OnDisk, 0, 0x1300);
    writer.schedSwitch(1200, 0, 102, Leaving::Sleeping, 0, 0x1200);
    writer.waking(1500, 1, 0, 103, true);
    writer.schedSwitch(1510, 1, 0, Leaving::Preempted, 103);
    writer.waking(1600, 1, 103, 102);
    writer.schedSwitch(1620, 0, 0, Leaving::Preempted, 102);
    writer.waking(1700, 0, 102, 101);
    writer.schedSwitch(1750, 1, 103, Leaving::Preempted, 101, 0x1400);
    writer.schedSwitch(1900, 0, 102, Leaving::Dead, 103);
    writer.schedSwitch(2000, 1, 101, Leaving::Sleeping, 0, 0x1100);
    return writer;
}

ThreadId threadWithTid(const Trace& trace, std::int32_t tid) {
    for (const ThreadId thread : trace.tasks.threads.ids()) {
        if (trace.tasks.threads[thread].tid == tid) {
            return thread;
        }
    }
    throw std::logic_error(fmt::format("the trace has no thread {}", tid));
}

std::string statesAsText(const Trace& trace, std::int32_t tid) {
    const ThreadStates* states = trace.decoded.schedule->statesOf(threadWithTid(trace, tid));
    if (states == nullptr) {
        return {};
    }
    std::string text;
    for (std::size_t index = 0; index < states->size(); ++index) {
        const StateSpan& span = (*states)[index];
        if (states->rangeOf(index).duration() > 0) {
            text += fmt::format("{}{}{} {}, ", span.doubts.openBegin ? "<" : "",
                                span.doubts.lost ? "Lost" : stateName(span.state),
                                span.doubts.openEnd ? ">" : "", span.begin);
        }
    }
    return text + fmt::format("end {}", states->end);
}

} // namespace perfscope::test
