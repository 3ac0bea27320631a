#include "core/decoders/offcpu/offcpu_payload.h"

#include <algorithm>

namespace perfscope {

std::optional<OffCpuPayload> parseOffCpuPayload(Bytes raw, ByteOrder order) {
    enum Word : std::size_t { Thread, Duration, ChainLength, Chain };
    constexpr std::size_t kWordsBesideChain = Chain + 1;
    // The BPF program takes 32 frames. perf can run on from a full stack into stale words.
    constexpr std::size_t kLongestChain = 33;
    constexpr std::size_t kWordSize = sizeof(std::uint64_t);

    const Words words(raw, order);
    if (words.size() < kWordsBesideChain || words[ChainLength] > words.size() - kWordsBesideChain) {
        return std::nullopt;
    }
    const std::size_t length = words[ChainLength];
    return OffCpuPayload{
        .lowId = static_cast<std::int32_t>(bitField(words[Thread], 0, 32)),
        .highId = static_cast<std::int32_t>(bitField(words[Thread], 32, 32)),
        .duration = words[Duration],
        .callchain = {raw.subspan(Chain * kWordSize, std::min(length, kLongestChain) * kWordSize),
                      order},
        .ip = length > 1 ? words[Chain + 1] : 0,
        .cgroup = words[Chain + length],
    };
}

} // namespace perfscope
