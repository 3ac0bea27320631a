// What decoders make of a trace, beside fields and spans. Each is null where it has no such data.
#pragma once

#include <memory>

namespace perfscope {

struct Counters;
struct DecodedAccesses;
struct DispatchLog;
struct MemoryTable;
struct OffCpuSamples;
struct PairedSpans;
class PayloadWords;
struct Schedule;
struct TracepointFormats;

struct Decoded {
    std::shared_ptr<const TracepointFormats> tracepoints;
    std::shared_ptr<const PayloadWords> payloadWords;
    std::shared_ptr<const OffCpuSamples> offCpu;
    std::shared_ptr<const Schedule> schedule;
    std::shared_ptr<const DecodedAccesses> accesses;
    std::shared_ptr<const MemoryTable> memory;
    std::shared_ptr<const DispatchLog> dispatches;
    std::shared_ptr<const PairedSpans> pairs;
    std::shared_ptr<const Counters> counters;
};

/// Names a member of Decoded, for a decoder to say what it needs and gives.
enum class Product { Tracepoints, OffCpu, Schedule, Accesses, Memory, Dispatches, Pairs, Counters };

/// For the decoder that gives it: the product to fill in, made if there is none yet.
template <typename Made>
Made& give(std::shared_ptr<const Made>& product) {
    if (!product) {
        product = std::make_shared<Made>();
    }
    return const_cast<Made&>(*product);
}

} // namespace perfscope
