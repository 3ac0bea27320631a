// Each process's resident memory, from the samples of kmem:rss_stat.
#pragma once

#include "core/decoders/counters/counters.h"
#include "core/decoders/decoder.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

namespace perfscope {

class ResidentMemory {
public:
    /// The new size of one kind of page in one address space.
    struct Change {
        std::uint64_t space = 0;
        /// The space is that of the sample's own task.
        bool isCurrent = false;
        std::uint64_t part = 0;
        std::int64_t bytes = 0;
    };

    explicit ResidentMemory(const DecodeContext& context);

    /// In time order.
    void add(SampleIndex sample, const Change& change);
    std::vector<CounterSeries> take();

private:
    enum Part : std::size_t { File, Anonymous, Swapped, Shared, Whole };
    struct Space {
        std::array<std::optional<std::int64_t>, Whole> bytes;
        std::optional<ProcessId> owner;
    };

    void note(ProcessId process, Part part, Nanoseconds time, std::int64_t bytes);

    const Trace& trace_;
    /// The pids that forked or called exec in the recording. Any page of theirs has been seen.
    absl::flat_hash_set<std::int32_t> newPids_;
    absl::flat_hash_map<std::uint64_t, Space> spaces_;
    absl::flat_hash_map<ProcessId, std::uint64_t> spaceOf_;
    std::map<std::pair<ProcessId, Part>, CounterSeries> series_;
};

} // namespace perfscope
