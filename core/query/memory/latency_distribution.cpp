#include "core/query/memory/latency_distribution.h"

#include "core/base/parallel.h"
#include "core/query/memory/memory_selection.h"

#include <algorithm>
#include <atomic>

namespace perfscope {

LatencyDistribution latencyDistribution(const Trace& trace, const SampleSet& samples,
                                        const std::stop_token& stop) {
    const MemoryTable& table = memoryTableOf(trace);
    std::vector<Histogram> parts(workerCount(), Histogram(kMemoryLevelCount));
    Column<std::uint32_t> latencies(samples.size());
    std::atomic<std::size_t> used = 0;
    std::atomic<std::uint64_t> accesses = 0;
    samples.forEachBlock(stop, [&](std::size_t, std::span<const SampleIndex> block) {
        Histogram& histogram = parts[workerIndex()];
        std::array<std::uint32_t, SampleSet::kBlockSize> found;
        std::size_t count = 0;
        std::uint64_t accessesInBlock = 0;
        for (const SampleIndex sample : block) {
            const std::uint32_t latency = table.latency[sample];
            histogram.add(latency, indexOf(table.level[sample]), latency == 0 ? 0 : 1);
            found[count] = latency;
            count += latency == 0 ? 0 : 1;
            accessesInBlock += table.traits[sample] & AccessTrait::kAccess;
        }
        std::copy_n(found.begin(), count, latencies.data() + used.fetch_add(count));
        accesses += accessesInBlock;
    });
    LatencyDistribution distribution{Histogram(kMemoryLevelCount),
                                     summarize(std::span(latencies).first(used)), accesses};
    for (const Histogram& part : parts) {
        distribution.histogram.merge(part);
    }
    return distribution;
}

} // namespace perfscope
