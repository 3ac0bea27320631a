// Names one row of the timeline.
#pragma once

#include "core/base/ids.h"
#include "core/store/tasks.h"

#include <compare>
#include <cstdint>

namespace perfscope {

enum class TrackKind : std::uint8_t {
    Cpu,
    Thread,
    /// All the threads of a process that has several.
    Process,
    /// All the processes that ended up with one name, where there are several.
    Command,
    /// The samples that have neither a CPU nor a thread.
    Other,
    /// From here on, tracks have no samples.
    Device,
    /// How often an event occurs, over time or for each occurrence of another.
    Rate,
};

struct TrackKey {
    TrackKind kind = TrackKind::Other;
    std::uint32_t id = 0;

    static TrackKey ofCpu(CpuNumber cpu) { return {TrackKind::Cpu, cpu}; }
    static TrackKey ofThread(ThreadId thread) {
        return {TrackKind::Thread, static_cast<std::uint32_t>(thread)};
    }
    static TrackKey ofProcess(ProcessId process) {
        return {TrackKind::Process, static_cast<std::uint32_t>(process)};
    }

    static TrackKey ofCommand(CommandId command) {
        return {TrackKind::Command, static_cast<std::uint32_t>(command)};
    }

    static TrackKey ofRate(EventId event, std::optional<EventId> divisor = {}) {
        return {TrackKind::Rate, static_cast<std::uint32_t>(indexOf(event) << 16 |
                                                            (divisor ? indexOf(*divisor) + 1 : 0))};
    }

    bool canHaveSamples() const { return kind <= TrackKind::Other; }
    /// Whether it sums other tracks.
    bool isSum() const { return kind == TrackKind::Process || kind == TrackKind::Command; }

    /// Each is meaningful only for its own kind.
    CpuNumber cpu() const { return static_cast<CpuNumber>(id); }
    ThreadId thread() const { return ThreadId{id}; }
    ProcessId process() const { return ProcessId{id}; }
    CommandId command() const { return CommandId{id}; }
    EventId event() const { return static_cast<EventId>(id >> 16); }
    std::optional<EventId> divisor() const {
        const auto place = static_cast<std::uint16_t>(id);
        return place == 0 ? std::nullopt : std::optional(static_cast<EventId>(place - 1));
    }

    auto operator<=>(const TrackKey&) const = default;
};

} // namespace perfscope
