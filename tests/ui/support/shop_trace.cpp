#include "tests/ui/support/shop_trace.h"

namespace perfscope::test {

TraceWriter shopTrace(std::size_t sampleCount, const std::string& owner) {
    TraceWriter trace;
    trace.addEvent();
    const std::size_t faults = trace.addEvent({.name = "page-faults", .config = 2});
    trace.comm({}, owner);
    trace.comm({.tid = 101}, "baker");
    trace.map({}, {.start = 0x1000, .size = 0x1000, .path = "/bin/shop"});
    for (std::size_t index = 0; index < sampleCount + 10; ++index) {
        trace.sample({.at = {.tid = index % 4 == 0 ? 101 : 100,
                             .time = kShopStart + index * kShopStep,
                             .cpu = static_cast<std::uint32_t>(index % 2),
                             .event = index < sampleCount ? 0 : faults},
                      .period = index + 1,
                      .callchain = {0x1100 + index % 3 * 0x10, 0x1800}});
    }
    return trace;
}

} // namespace perfscope::test
