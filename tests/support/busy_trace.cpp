#include "tests/support/busy_trace.h"

#include <fmt/format.h>

#include <random>

namespace perfscope::test {

DispatchWriter busyTrace(unsigned seed, std::size_t stepCount, bool withOffCpuSamples) {
    constexpr std::int32_t kFirstTid = 101;
    constexpr std::int32_t kThreadCount = 5;
    constexpr std::array kLeavings{Leaving::Sleeping, Leaving::OnDisk, Leaving::Preempted};
    std::mt19937 random(seed);
    DispatchWriter writer;
    writer.addSchedulerTracepoints();
    const std::size_t clock =
        writer.addClock(false, usualSampleType({SampleBit::Callchain, SampleBit::Weight}));
    if (withOffCpuSamples) {
        writer.addOffCpuEvent(true);
    }
    writer.map(SchedulerWriter::on(kFirstTid, 0),
               {.start = 0x1000, .size = 0x9000, .path = "/no/app"});
    const auto site = [&] { return Address{0x1000 + 0x100 * (random() % 6)}; };

    std::array<std::int32_t, 2> running{};
    std::array<std::vector<DispatchSlot>, 2> slots;
    std::map<std::int32_t, Nanoseconds> leftAt;
    Nanoseconds now = 1'000'000;
    for (std::size_t step = 0; step < stepCount; ++step) {
        now += 1000 + random() % 1000;
        const std::uint32_t cpu = random() % 2;
        const std::int32_t own = running[cpu];
        const auto other = static_cast<std::int32_t>(kFirstTid + random() % kThreadCount);
        const bool otherWaits = !std::ranges::contains(running, other);
        const unsigned choice = random() % 20;
        if (choice < 8 && otherWaits) {
            writer.schedSwitch(now, cpu, own, kLeavings[random() % 3], running[cpu] = other,
                               site());
            if (withOffCpuSamples && leftAt.contains(other)) {
                writer.offCpu(now, other, SchedulerWriter::kPid, now - leftAt[other],
                              {site(), site()});
            }
            leftAt[own] = now;
        } else if (choice < 11 && otherWaits) {
            writer.waking(now, cpu, own, other);
        } else if (choice < 12) {
            writer.comm(SchedulerWriter::on(other, now), fmt::format("name{}", random() % 3));
        } else if (choice < 14) {
            const auto ticks = [&] { return static_cast<std::uint32_t>(random() % 300); };
            slots[cpu].push_back(
                {.queued = ticks(), .ready = ticks(), .waiting = ticks(), .timebase = now});
        } else if (own != 0) {
            writer.sample({.at = SchedulerWriter::on(own, now, cpu, clock),
                           .period = 500 + random() % 900,
                           .callchain = {site(), site(), site()},
                           .weight = random() % 700});
        }
    }
    writer.log(0, slots[0]);
    writer.log(1, slots[1]);
    return writer;
}

} // namespace perfscope::test
