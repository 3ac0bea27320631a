// What each event of a trace says about scheduling, and the few payload fields that say it.
#pragma once

#include "core/decoders/scheduling/task_state_table.h"
#include "core/decoders/tracepoints/tracepoint_formats.h"
#include "core/perfdata/sample.h"
#include "core/store/trace.h"

#include <atomic>

namespace perfscope {

enum class SchedulerRole : std::uint8_t {
    None,
    /// Its samples only show that their task was running.
    Witness,
    Switch,
    Wakeup,
    /// The software event `context-switches`, which has the stack of a switch but not its state.
    SwitchCounter,
};

inline bool isWakeupTracepoint(std::string_view name) {
    return name == "sched:sched_waking" || name == "sched:sched_wakeup" ||
           name == "sched:sched_wakeup_new";
}

/// Thread ids are the kernel's own, which differ from the samples' inside a pid namespace.
struct SchedulerRow {
    /// The thread that leaves; unused for a wake-up.
    std::int32_t previous = kNoTid;
    /// The thread that comes in, or is woken. kNoTid when the payload could not be read.
    std::int32_t next = kNoTid;
    /// What `previous` does from now on; absent when it is dead.
    std::optional<ThreadState> state;
    /// For a wake-up: whether an interrupt made it.
    SpanDoubts origin;
};

class SchedulerEvents {
public:
    explicit SchedulerEvents(const Trace& trace);

    /// None for an event that another decoder has added since.
    SchedulerRole roleOf(EventId event) const {
        return indexOf(event) < roles_.size() ? roles_[event] : SchedulerRole::None;
    }
    bool has(SchedulerRole role) const;
    /// Only one event has the role Switch.
    std::optional<EventId> switchEvent() const { return switchEvent_; }

    bool readsPayloadOf(EventId event) const { return layouts_[event].next != nullptr; }
    /// Safe in parallel for different rows.
    void readPayload(EventId event, EventRow row, const Sample& sample);
    const SchedulerRow& row(EventId event, EventRow row) const { return rows_[event][row]; }

    /// Demotes a switch event that was sampled, since its samples then skip switches.
    void finishReading(Notices& notices);
    bool isInPidNamespace() const { return isInPidNamespace_; }

    /// The name that a switch or wake-up gives one of its threads. It reads the file.
    std::string nameIn(const Trace& trace, SampleIndex sample, std::int32_t kernelTid) const;

private:
    struct Layout {
        const TracepointField* previous = nullptr;
        const TracepointField* previousName = nullptr;
        const TracepointField* state = nullptr;
        const TracepointField* next = nullptr;
        const TracepointField* nextName = nullptr;
    };

    void adoptTracepoint(EventId id, const Event& event, const TracepointFormat& format);

    IdVector<EventId, SchedulerRole> roles_;
    IdVector<EventId, Layout> layouts_;
    IdVector<EventId, std::vector<SchedulerRow>> rows_;
    std::optional<EventId> switchEvent_;
    std::optional<TaskStateTable> states_;
    std::uint64_t switchPeriod_ = 1;
    std::atomic<bool> skipsSwitches_ = false;
    std::atomic<bool> isInPidNamespace_ = false;
};

} // namespace perfscope
