// One memory access, the same whether the kernel, IBS registers or PT packets described it.
#pragma once

#include "core/store/trace.h"

#include <map>
#include <vector>

namespace perfscope {

/// A member is 0 when it is unknown.
struct Access {
    Address address = 0;
    Address physicalAddress = 0;
    /// A DataSource word.
    std::uint64_t source = 0;
    /// In cycles. Never anything else that a weight may hold.
    std::uint32_t latency = 0;
};

/// Through this, a decoder replaces what an event's own columns say.
struct DecodedAccesses {
    std::map<EventId, std::vector<Access>> byRow;

    /// Each of the event's rows begins unknown.
    static std::vector<Access>& add(Trace& trace, EventId event);
};

/// Reads the accesses of a trace's samples.
class AccessReader {
public:
    explicit AccessReader(const Trace& trace);

    /// Whether the event's samples could describe accesses.
    bool reads(EventId event) const { return events_[event].isRead; }
    Access operator()(SampleIndex sample) const;

private:
    struct EventRules {
        bool isRead = false;
        const std::vector<Access>* decoded = nullptr;
        /// Its weight is a latency even without a data source to say so.
        bool measuresLatency = false;
        /// Its address counts even without a data source.
        bool hasDataAddress = false;
    };

    const Trace& trace_;
    IdVector<EventId, EventRules> events_;
};

/// The weight without the further parts that WEIGHT_STRUCT adds.
std::optional<std::uint64_t> weightOf(const Trace& trace, SampleIndex sample);

} // namespace perfscope
