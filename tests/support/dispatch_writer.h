// Writes the dispatch trace log of a POWER partition for tests.
#pragma once

#include "tests/support/scheduler_writer.h"

namespace perfscope::test {

/// The members are in the order of the slot. By default, a wake-up from idle by the timer.
struct DispatchSlot {
    std::uint8_t dispatch = 3;
    std::uint8_t preempt = 2;
    std::uint16_t processor = 0;
    std::uint32_t queued = 0;
    std::uint32_t ready = 0;
    std::uint32_t waiting = 0;
    std::uint64_t timebase = 0;
    Address fault = 0;
    Address srr0 = 0xc000'0000'000f'8094;
    std::uint64_t srr1 = 0x8000'0000'0000'9033;

    std::string bytes() const;
};

class DispatchWriter : public SchedulerWriter {
public:
    static constexpr std::uint64_t kGigahertz = 1'000'000'000;

    explicit DispatchWriter(ByteOrder order = ByteOrder::little, std::uint64_t mask = 7);

    /// By default a tick is a nanosecond, and a timebase is a time.
    std::string bootRecord(std::uint64_t boot = 0, std::uint64_t frequency = kGigahertz) const;
    /// A CPU's whole stream: that boot record, and these entries.
    void log(std::uint32_t cpu, const std::vector<DispatchSlot>& slots);
    void poll(std::uint32_t cpu, std::uint64_t offset, std::uint64_t size);
};

/// Two vCPUs, from 1 ms to 11 ms. vCPU 1 loses two time slices while it runs "db" (tid 101): 2 ms
/// from 4 ms, and 1 ms from 6.5 ms; and 100 µs while it runs "web" (102). vCPU 0 only idles.
DispatchWriter crowdedPartition();

} // namespace perfscope::test
