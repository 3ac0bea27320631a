#include "core/decoders/memory/memory_table.h"

#include "core/base/parallel.h"
#include "core/decoders/memory/transaction.h"

#include <algorithm>
#include <array>
#include <bit>

namespace perfscope {
namespace {

std::uint32_t cacheLineBytes(const HostFacts& host) {
    constexpr std::uint32_t kUsual = 64;
    constexpr std::uint32_t kOfPower = 128;
    constexpr std::uint32_t kOfS390 = 256;
    const std::uint32_t recorded =
        host.cacheLineBytes.value_or(host.caches.empty() ? 0 : host.caches.front().lineBytes);
    if (std::has_single_bit(recorded) && recorded <= kPageBytes) {
        return recorded;
    }
    if (host.architecture.starts_with("ppc64")) {
        return kOfPower;
    }
    return host.architecture.starts_with("s390") ? kOfS390 : kUsual;
}

std::uint8_t traitsOfSource(const DataSource& source) {
    const auto when = [](unsigned condition, std::uint8_t trait) -> std::uint8_t {
        return condition != 0 ? trait : 0;
    };
    std::uint8_t traits = when(source.operation & DataSource::kStore, AccessTrait::kStore) |
                          when(source.lock & DataSource::kLocked, AccessTrait::kLocked);
    if ((source.operation & DataSource::kLoad) != 0) {
        traits |=
            AccessTrait::kLoad | when(source.snoop & DataSource::kSnoopPeer, AccessTrait::kPeer) |
            when(source.snoop & DataSource::kSnoopHitModified,
                 source.isFromRemoteCache() ? AccessTrait::kRemoteHitm : AccessTrait::kLocalHitm);
    }
    return traits;
}

bool isAbort(const Trace& trace, SampleIndex sample) {
    return Transaction{trace.value(&EventColumns::transaction, sample).value_or(0)}.isAbort();
}

bool describesAnything(const Access& access) {
    return access.address != 0 || access.source != 0 || access.latency != 0;
}

/// Spares a DWARF recording the columns: it asks for addresses and data sources, and gets none.
bool hasMemorySamples(const Trace& trace, const AccessReader& accessOf) {
    const auto couldHave = [&](EventId event) {
        return accessOf.reads(event) || trace.events[event].carries(SampleBit::Transaction);
    };
    bool any = false;
    for (const EventId event : trace.events.ids()) {
        any = any || couldHave(event);
    }
    for (SampleIndex sample = 0; any && sample < trace.samples.size(); ++sample) {
        if (couldHave(trace.samples.event[sample]) &&
            (describesAnything(accessOf(sample)) || isAbort(trace, sample))) {
            return true;
        }
    }
    return false;
}

/// Fills the columns for one worker. A trace has few distinct data sources, so it remembers them.
class AccessFiller {
public:
    AccessFiller(const Trace& trace, MemoryTable& table)
        : factsOfEvent(trace.events.size()), trace_(trace), table_(table) {}

    IdVector<EventId, MemoryFacts> factsOfEvent;

    Address fill(SampleIndex sample) {
        const EventId event = trace_.samples.event[sample];
        const Access access = table_.accessOf.reads(event) ? table_.accessOf(sample) : Access{};
        const Known& known = lookUp(access.source);
        const std::uint8_t traits = known.traits |
                                    (describesAnything(access) ? AccessTrait::kAccess : 0) |
                                    (isAbort(trace_, sample) ? AccessTrait::kAbort : 0);
        table_.traits[sample] = traits;
        table_.level[sample] = known.level;
        table_.latency[sample] = access.latency;
        table_.offsetInPage[sample] = access.address % kPageBytes;
        factsOfEvent[event].merge(
            {.traits = traits,
             .hasAddress = access.address != 0,
             .hasPhysicalAddress = access.physicalAddress != 0,
             .hasSource = access.source != 0,
             .hasSnoop = known.hasSnoop,
             .leastLatency = access.latency == 0 ? UINT32_MAX : access.latency,
             .mostLatency = access.latency});
        return access.address;
    }

private:
    struct Known {
        std::uint64_t word = 0;
        MemoryLevel level = MemoryLevel::Unknown;
        std::uint8_t traits = 0;
        bool hasSnoop = false;
    };

    const Known& lookUp(std::uint64_t word) {
        Known& known = known_[word % kRemembered];
        if (known.word != word) {
            const DataSource source = DataSource::decode(word);
            known = {word, source.level(), traitsOfSource(source),
                     source.snoop > DataSource::kNotAvailable};
        }
        return known;
    }

    static constexpr std::size_t kRemembered = 251;
    const Trace& trace_;
    MemoryTable& table_;
    std::array<Known, kRemembered> known_;
};

} // namespace

void MemoryFacts::merge(const MemoryFacts& other) {
    traits |= other.traits;
    hasAddress |= other.hasAddress;
    hasPhysicalAddress |= other.hasPhysicalAddress;
    hasSource |= other.hasSource;
    hasSnoop |= other.hasSnoop;
    leastLatency = std::min(leastLatency, other.leastLatency);
    mostLatency = std::max(mostLatency, other.mostLatency);
}

std::shared_ptr<MemoryTable> buildMemoryTable(const Trace& trace, const std::stop_token& stop) {
    const AccessReader accessOf(trace);
    if (!hasMemorySamples(trace, accessOf)) {
        return nullptr;
    }
    const auto table = std::make_shared<MemoryTable>(
        MemoryTable{accessOf, NumaNodes(trace.host), cacheLineBytes(trace.host)});
    const std::size_t count = trace.samples.size();
    table->traits.resize(count);
    table->level.resize(count);
    table->latency.resize(count);
    table->page.resize(count);
    table->offsetInPage.resize(count);

    std::vector<AccessFiller> fillers(workerCount(), AccessFiller(trace, *table));
    const auto fillBlock = [&](SampleIndex first, std::span<Address> addresses) {
        AccessFiller& filler = fillers[workerIndex()];
        std::ranges::generate(addresses, [&] { return filler.fill(first++); });
    };
    table->pages = findPages(trace, fillBlock, table->page, stop);
    table->hasSeveralProcesses = std::ranges::any_of(table->pages, [&](const MemoryPage& page) {
        return page.process && page.process != table->pages.front().process;
    });
    table->factsOfEvent.resize(trace.events.size());
    for (const AccessFiller& filler : fillers) {
        for (const EventId event : trace.events.ids()) {
            table->factsOfEvent[event].merge(filler.factsOfEvent[event]);
            table->facts.merge(filler.factsOfEvent[event]);
        }
    }
    return table;
}

} // namespace perfscope
