#include "core/decoders/memory/numa_nodes.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>

namespace perfscope {

NumaNodes::NumaNodes(const HostFacts& host) {
    for (const NumaNode& node : host.numaNodes) {
        const std::vector<std::string> runs = absl::StrSplit(node.cpus, ',');
        for (const std::string& run : runs) {
            const std::pair<std::string, std::string> ends = absl::StrSplit(run, '-');
            std::uint32_t first = 0;
            std::uint32_t last = 0;
            if (absl::SimpleAtoi(ends.first, &first) &&
                absl::SimpleAtoi(ends.second.empty() ? ends.first : ends.second, &last) &&
                first <= last && last < kMostCpus && node.number <= UINT16_MAX) {
                ofCpu_.resize(std::max<std::size_t>(ofCpu_.size(), last + 1));
                std::fill_n(ofCpu_.begin() + first, last - first + 1, node.number);
            }
        }
    }
    for (const MemoryNode& node : host.memoryNodes) {
        if (node.blockBytes == 0 || node.number > UINT16_MAX) {
            continue;
        }
        blockBytes_ = node.blockBytes;
        ofBlock_.resize(std::max(ofBlock_.size(), node.hasBlock.size()));
        for (std::size_t block = 0; block < node.hasBlock.size(); ++block) {
            if (node.hasBlock[block]) {
                ofBlock_[block] = node.number;
            }
        }
    }
}

} // namespace perfscope
