#include "tests/support/dispatch_writer.h"

namespace perfscope::test {

std::string DispatchSlot::bytes() const {
    const TraceWriter big(ByteOrder::big);
    return big.integer(dispatch, 1) + big.integer(preempt, 1) + big.integer(processor, 2) +
           big.u32(queued) + big.u32(ready) + big.u32(waiting) +
           big.words({timebase, fault, srr0, srr1});
}

DispatchWriter::DispatchWriter(ByteOrder order, std::uint64_t mask) : SchedulerWriter(order) {
    addEvent(
        {.name = "vpa_dtl/dtl_all/", .type = 11, .config = mask, .sampleType = usualSampleType()});
    record(RecordType::AuxtraceInfo, u32(7) + u32(0) + words({0}));
}

std::string DispatchWriter::bootRecord(std::uint64_t boot, std::uint64_t frequency) const {
    return words({boot, frequency, 0}) + std::string(24, '\x5a');
}

void DispatchWriter::log(std::uint32_t cpu, const std::vector<DispatchSlot>& slots) {
    std::string payload = bootRecord();
    for (const DispatchSlot& slot : slots) {
        payload += slot.bytes();
    }
    auxBuffer(payload, 0, 0, static_cast<std::int32_t>(cpu));
}

void DispatchWriter::poll(std::uint32_t cpu, std::uint64_t offset, std::uint64_t size) {
    sideBand(RecordType::Aux, words({offset, size, 0}), {.time = 1, .cpu = cpu});
}

DispatchWriter crowdedPartition() {
    constexpr std::uint32_t kUs = 1'000;
    constexpr std::uint32_t kMs = 1'000'000;
    DispatchWriter writer;
    writer.addSchedulerTracepoints();
    writer.name(101, "db");
    writer.name(102, "web");
    writer.schedSwitch(1 * kMs, 0, 102, Leaving::Sleeping, 0);
    writer.schedSwitch(3 * kMs, 1, 0, Leaving::Preempted, 101);
    writer.schedSwitch(8 * kMs, 1, 101, Leaving::Sleeping, 102);
    writer.schedSwitch(11 * kMs, 1, 102, Leaving::Sleeping, 0);
    writer.log(0, {{.queued = 2 * kUs, .waiting = 3 * kMs, .timebase = 2 * kMs},
                   {.dispatch = 10, .queued = 4 * kUs, .waiting = 1 * kMs, .timebase = 6 * kMs}});
    const auto slice = [](std::uint16_t processor, std::uint32_t queued, std::uint32_t ready,
                          std::uint64_t time) {
        return DispatchSlot{7, 4, processor, queued, ready, 0, time};
    };
    writer.log(1, {slice(8, 1'500 * kUs, 500 * kUs, 4 * kMs), slice(16, 1 * kMs, 0, 6'500 * kUs),
                   slice(16, 100 * kUs, 0, 9 * kMs)});
    return writer;
}

} // namespace perfscope::test
