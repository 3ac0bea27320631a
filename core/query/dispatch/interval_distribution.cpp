#include "core/query/dispatch/interval_distribution.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"

#include <numeric>

namespace perfscope {

IntervalDistribution distributionOf(const DispatchSelection& selection,
                                    const DispatchInterval& interval, const std::stop_token& stop) {
    const DispatchLog& log = selection.log();
    std::vector<std::size_t> starts(log.cpus.size() + 1);
    parallelFor(log.cpus.size(), [&](std::size_t cpu) {
        std::size_t count = 0;
        selection.forEachOf(cpu, [&](const DispatchEntry&, std::size_t) { ++count; });
        starts[cpu + 1] = count;
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());

    Column<Nanoseconds> lengths(starts.back());
    parallelFor(log.cpus.size(), [&](std::size_t cpu) {
        throwIfStopped(stop);
        std::size_t next = starts[cpu];
        selection.forEachOf(cpu, [&](const DispatchEntry& entry, std::size_t /*position*/) {
            lengths[next++] = log.clock->duration(entry.*interval.ticks);
        });
    });
    return {logHistogram(lengths), summarize(lengths)};
}

} // namespace perfscope
