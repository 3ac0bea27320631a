// Values that hold from an instant on: a CPU's frequency, a process's memory, a count of perf stat.
#pragma once

#include "core/store/trace.h"

namespace perfscope {

enum class CounterKind : std::uint8_t {
    /// In kHz.
    Frequency,
    /// The number of the state, or -1 while the CPU is not idle.
    IdleState,
    /// In bytes, as a whole or for one kind of page.
    Memory,
    MemoryPart,
    /// How often an event occurred until the next value.
    Count,
};

struct CounterSeries {
    /// An interval in which the event was not counted.
    static constexpr std::int64_t kNoValue = std::numeric_limits<std::int64_t>::min();

    CounterKind kind = CounterKind::Count;
    std::string name;
    CpuNumber cpu = kNoCpu;
    TaskId task = kNoTask;
    /// For CounterKind::Count.
    EventId event{};
    /// Each value holds from its time until the next, and the last until `end`.
    std::vector<Nanoseconds> times;
    std::vector<std::int64_t> values;
    Nanoseconds end = 0;

    void add(Nanoseconds time, std::int64_t value) {
        times.push_back(time);
        values.push_back(value);
    }
    TimeRange rangeOf(std::size_t position) const {
        return {times[position], position + 1 < times.size() ? times[position + 1] : end};
    }
};

/// A trace without counters has none.
struct Counters {
    std::vector<CounterSeries> series;
};

/// With its unit: "2.40 GHz", "state 2", "486 MiB".
std::string formatCounter(const Trace& trace, const CounterSeries& series, double value);

} // namespace perfscope
