#include "core/query/dispatch/dispatch_selection.h"

#include <algorithm>

namespace perfscope {

DispatchSelection::DispatchSelection(const Profile& profile, Selection selection,
                                     const std::stop_token& stop)
    : trace_(*profile.trace), log_(*timedDispatchLog(trace_)), range_(trace_.span) {
    range_ = range_.clippedTo(selection.range.value_or(kAllTime));
    if (!selection.isFiltered()) {
        return;
    }
    selection.event = log_.event;
    passes_.resize(trace_.events[log_.event].rowCount);
    selectSamples(profile, selection, stop)
        .forEachBlock(stop, [&](std::size_t /*position*/, std::span<const SampleIndex> samples) {
            for (const SampleIndex sample : samples) {
                passes_[trace_.samples.row[sample]] = 1;
            }
        });
}

std::vector<CpuNumber> loggedCpus(const DispatchLog& log) {
    std::vector<CpuNumber> cpus;
    for (std::size_t cpu = 0; cpu < log.cpus.size(); ++cpu) {
        if (!log.cpus[cpu].entries.empty()) {
            cpus.push_back(static_cast<CpuNumber>(cpu));
        }
    }
    return cpus;
}

} // namespace perfscope
