// Which NUMA node a CPU or a physical address belongs to.
#pragma once

#include "core/perfdata/host_facts.h"

#include <optional>
#include <vector>

namespace perfscope {

class NumaNodes {
public:
    using Node = std::uint16_t;

    explicit NumaNodes(const HostFacts& host);

    bool knowsCpus() const { return !ofCpu_.empty(); }
    bool knowsMemory() const { return !ofBlock_.empty(); }
    std::optional<Node> ofCpu(CpuNumber cpu) const { return lookUp(ofCpu_, cpu); }
    std::optional<Node> ofAddress(Address physical) const {
        return physical == 0 || !knowsMemory() ? std::nullopt
                                               : lookUp(ofBlock_, physical / blockBytes_);
    }

private:
    using Table = std::vector<std::optional<Node>>;

    static std::optional<Node> lookUp(const Table& table, std::uint64_t index) {
        return index < table.size() ? table[index] : std::nullopt;
    }

    Table ofCpu_;
    Table ofBlock_;
    std::uint64_t blockBytes_ = 0;
};

} // namespace perfscope
