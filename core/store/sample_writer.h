// Turns decoded samples into rows of the store: finds the task, and interns the stacks.
#pragma once

#include "core/perfdata/sample.h"
#include "core/store/code_reader.h"
#include "core/store/task_history.h"
#include "core/store/trace.h"

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace perfscope {

/// Where one sample goes: its place in the table before sorting, and its event's row.
struct SampleSlot {
    SampleIndex index = 0;
    EventId event{};
    EventRow row = 0;

    SampleSlot operator+(std::size_t count) const {
        return {static_cast<SampleIndex>(index + count), event, static_cast<EventRow>(row + count)};
    }
};

/// Needs the trace's address spaces sealed. `write`, `drop` and `stackOf` may be called from
/// the body of a parallelFor.
class SampleWriter {
public:
    SampleWriter(Trace& trace, TaskHistory& tasks);
    ~SampleWriter();

    /// From then on, stack dumps are unwound and callchains checked. Each thread makes one reader.
    void readCodeWith(CodeReaderMaker makeCodeReader);
    /// Supplies the user part of the deferred callchains with this tid and cookie.
    void addDeferredCallchain(std::int32_t tid, std::uint64_t cookie, Words frames);

    /// Makes the first `count` slots, for the `rowCount` records of each event. The caller fills
    /// in their locations.
    void reserveRecorded(std::size_t count);
    /// Adds `count` consecutive slots and returns the first. Each must be written or dropped.
    SampleSlot reserve(EventId event, std::size_t count);

    /// Stores the members that the event carries. `sample.time` picks the task and mappings even
    /// when it is not marked present; the stored sample then has no time.
    void write(const SampleSlot& slot, const Sample& sample);
    void drop(SampleSlot slot);
    /// The stack that `write` would give the sample.
    StackId stackOf(const Sample& sample);

    /// Brings the table into time order, without the dropped slots. No slot is valid afterwards.
    void sort(const std::stop_token& stop);
    /// Moves the frames and stacks into the trace. Nothing may be written afterwards.
    void publishStacks();

private:
    static void resizeColumns(Event& event);

    struct State;
    std::unique_ptr<State> state_;
};

} // namespace perfscope
