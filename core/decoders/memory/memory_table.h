// The trace's memory accesses in narrow columns, which charts can scan in a few milliseconds.
#pragma once

#include "core/decoders/memory/access.h"
#include "core/decoders/memory/data_source.h"
#include "core/decoders/memory/numa_nodes.h"
#include "core/decoders/memory/pages.h"

namespace perfscope {

/// Bits of MemoryTable::traits.
struct AccessTrait {
    /// The sample describes an access at all.
    static constexpr std::uint8_t kAccess = 1;
    static constexpr std::uint8_t kLoad = 2;
    static constexpr std::uint8_t kStore = 4;
    static constexpr std::uint8_t kLocked = 8;
    /// A load found its line modified in another core's cache.
    static constexpr std::uint8_t kLocalHitm = 16;
    static constexpr std::uint8_t kRemoteHitm = 32;
    /// A load was served by a peer's cache, which is all that Arm reports.
    static constexpr std::uint8_t kPeer = 64;
    static constexpr std::uint8_t kAbort = 128;
    static constexpr std::uint8_t kContended = kLocalHitm | kRemoteHitm | kPeer;
};

/// What at least one sample has.
struct MemoryFacts {
    std::uint8_t traits = 0;
    bool hasAddress = false;
    bool hasPhysicalAddress = false;
    bool hasSource = false;
    bool hasSnoop = false;
    std::uint32_t leastLatency = UINT32_MAX;
    std::uint32_t mostLatency = 0;

    bool has(std::uint8_t trait) const { return (traits & trait) != 0; }
    bool hasLatency() const { return mostLatency != 0; }
    void merge(const MemoryFacts& other);
};

/// A trace has none when no sample describes an access or an aborted transaction.
struct MemoryTable {
    AccessReader accessOf;
    NumaNodes nodes;
    std::uint32_t lineBytes = 0;
    MemoryFacts facts;
    IdVector<EventId, MemoryFacts> factsOfEvent;
    MemoryPages pages;
    /// An address alone can then be ambiguous.
    bool hasSeveralProcesses = false;

    /// These are indexed by SampleIndex. A latency of 0 is unknown.
    Column<std::uint8_t> traits;
    Column<MemoryLevel> level;
    Column<std::uint32_t> latency;
    Column<PageId> page;
    Column<std::uint16_t> offsetInPage;

    std::optional<Address> address(SampleIndex sample) const {
        return page[sample] == kNoPage
                   ? std::nullopt
                   : std::optional(pages[page[sample]].address + offsetInPage[sample]);
    }
    Address lineOf(Address address) const { return address & ~Address{lineBytes - 1}; }
};

/// Null for a trace without memory samples. The samples must be in time order.
std::shared_ptr<MemoryTable> buildMemoryTable(const Trace& trace, const std::stop_token& stop);

} // namespace perfscope
