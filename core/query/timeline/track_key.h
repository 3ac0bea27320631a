// Names one row of the timeline.
#pragma once

#include "core/base/ids.h"

#include <compare>
#include <cstdint>

namespace perfscope {

enum class TrackKind : std::uint8_t {
    Cpu,
    Thread,
    /// All the threads of a process that has several.
    Process,
    /// The samples that have neither a CPU nor a thread.
    Other,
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

    /// Each is meaningful only for its own kind.
    CpuNumber cpu() const { return static_cast<CpuNumber>(id); }
    ThreadId thread() const { return ThreadId{id}; }
    ProcessId process() const { return ProcessId{id}; }

    auto operator<=>(const TrackKey&) const = default;
};

} // namespace perfscope
