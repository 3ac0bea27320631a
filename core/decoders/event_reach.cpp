#include "core/decoders/event_reach.h"

#include <set>

namespace perfscope {

std::optional<bool> isOpenedSystemWide(const Event& event) {
    if (event.ids.empty() || !event.ids.front().tid) {
        return std::nullopt;
    }
    return *event.ids.front().tid == kNoTid;
}

std::optional<std::size_t> fewerCpusOf(const Trace& trace, const Event& event, bool isSystemWide) {
    std::set<std::int64_t> cpus;
    for (const SampleId& id : event.ids) {
        cpus.insert(id.cpu.value_or(-1));
    }
    // A system-wide event has one id for each CPU, even where the trace does not say which.
    const std::size_t count =
        !cpus.contains(-1) ? cpus.size() : (isSystemWide ? event.ids.size() : 0);
    return count > 0 && count < trace.host.cpusOnline.value_or(0) ? std::optional(count)
                                                                  : std::nullopt;
}

} // namespace perfscope
