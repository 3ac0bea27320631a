// Which of a trace's events make pairs, and the few payload fields that pairing needs of them.
#pragma once

#include "core/decoders/pairs/pair_request.h"
#include "core/decoders/pairs/pair_rules.h"
#include "core/perfdata/sample.h"

#include <atomic>
#include <deque>

namespace perfscope {

enum class PairRole : std::uint8_t { Begins, Ends, Requests, Retries };

/// A rule with the two events that it matched.
struct EventPair {
    /// For a pair that the user asked for: what its events must agree in.
    enum class Agreement : std::uint8_t { Owner, Cpu, Process, Key };

    const PairRule* rule = nullptr;
    std::string stem;
    EventId begin{};
    EventId end{};
    Agreement agreement = Agreement::Owner;
    /// Some of its occurrences were left out of the recording, so it cannot be paired.
    std::atomic<bool> isSampled = false;
};

/// One event's part in one pair. A column is empty where the event lacks its field.
struct PairEnd {
    EventPair* pair = nullptr;
    PairRole role = PairRole::Begins;
    const TracepointField* keyField = nullptr;
    const TracepointField* labelField = nullptr;
    const TracepointField* resultField = nullptr;
    const TracepointField* deviceField = nullptr;
    const TracepointField* sectorsField = nullptr;

    /// By EventRow. Labels that differ have different names, as a rule.
    Column<std::uint64_t> keys;
    Column<std::uint32_t> labels;
    Column<std::uint16_t> errors;
    Column<std::uint32_t> devices;
    Column<std::uint32_t> sectorCounts;
};

class PairEvents {
public:
    /// Throws UsageError for a request that the trace cannot meet.
    PairEvents(const Trace& trace, std::span<const PairRequest> requests);

    const std::deque<EventPair>& pairs() const { return pairs_; }
    /// Empty for an event that another decoder has added since.
    std::span<const PairEnd> endsOf(EventId event) const {
        return indexOf(event) < ends_.size() ? ends_[event] : std::span<const PairEnd>();
    }

    /// Safe in parallel for different rows.
    void readPayload(EventId event, EventRow row, const Sample& sample);

private:
    void addPairsOf(const PairRule& rule);
    void addAsked(const PairRequest& request);
    void addEnd(EventPair& pair, EventId event, PairRole role, std::string_view key);
    const TracepointField* findField(EventId event, std::string_view names) const;

    const Trace& trace_;
    /// The first event of each tracepoint that has its payload and a time.
    std::map<std::string, EventId, std::less<>> byName_;
    std::deque<EventPair> pairs_;
    IdVector<EventId, std::vector<PairEnd>> ends_;
};

} // namespace perfscope
