// Writes the scheduler's tracepoints, switch records and off-CPU samples for tests.
#pragma once

#include "tests/support/trace_writer.h"

#include <optional>

namespace perfscope::test {

/// prev_state, from Linux 4.14 on.
enum class Leaving : std::uint64_t { Sleeping = 1, OnDisk = 2, Dead = 0x10, Preempted = 0x100 };

/// Every thread but the idle task belongs to process 100.
class SchedulerWriter : public TraceWriter {
public:
    static constexpr std::int32_t kPid = 100;

    using TraceWriter::TraceWriter;

    /// Call these before the first record.
    void addSchedulerTracepoints();
    std::size_t addClock(bool withSwitchRecords,
                         BitSet<SampleBit> sampleType = usualSampleType({SampleBit::Callchain}));
    void addOffCpuEvent(bool withPayloads);

    static Where on(std::int32_t tid, Nanoseconds time, std::uint32_t cpu = 0,
                    std::size_t event = 0);
    void name(std::int32_t tid, const std::string& text) { comm(on(tid, 0), text); }

    /// A stack is one user frame, at `site`. `sampleTid` differs inside a pid namespace.
    void schedSwitch(Nanoseconds time, std::uint32_t cpu, std::int32_t previous, Leaving state,
                     std::int32_t next, Address site = 0x1000,
                     std::optional<std::int32_t> sampleTid = {});
    void waking(Nanoseconds time, std::uint32_t cpu, std::int32_t waker, std::int32_t woken,
                bool inInterrupt = false);
    /// With `other`, the records are CPU-wide.
    void switchIn(const Where& at, std::optional<std::int32_t> other = {});
    void switchOut(const Where& at, bool preempted, std::optional<std::int32_t> other = {});

    /// Without `end`, a total.
    void offCpu(std::optional<Nanoseconds> end, std::uint32_t lowId, std::uint32_t highId,
                Nanoseconds duration, const std::vector<Address>& frames);
    void offCpuRaw(Nanoseconds time, const std::string& raw);

private:
    std::size_t switchEvent_ = 0;
    std::size_t wakingEvent_ = 0;
    std::size_t offCpuEvent_ = 0;
};

/// Three threads in a system-wide trace of [1000, 2001). The reader (101) waits for the writer
/// (102), which waits for the disk thread (103), which an interrupt wakes.
SchedulerWriter chainOfThreeThreads();

ThreadId threadWithTid(const Trace& trace, std::int32_t tid);
/// "<Running 1000, Sleeping 1100, Lost 1300, Queued> 1500, end 2001"; < and > mark open ends.
std::string statesAsText(const Trace& trace, std::int32_t tid);

} // namespace perfscope::test
