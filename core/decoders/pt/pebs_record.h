// The items of one PEBS record in a PT stream, and what they mean for a sample.
#pragma once

#include "core/decoders/memory/data_source.h"
#include "core/perfdata/event_attr.h"

#include <array>
#include <optional>
#include <vector>

namespace perfscope {

/// The cores whose auxiliary item can be read as a data source.
enum class PebsCore { Other, Gracemont, Crestmont };
PebsCore pebsCoreOf(std::string_view cpuid);

/// DataSource::kLoad or kStore for the two events that measure latency, else kNotAvailable.
std::uint8_t pebsOperationOf(const EventAttr& attr);

/// As perf derives it, which calls every access a load.
DataSource pebsDataSource(PebsCore core, std::uint64_t auxiliary);

/// Registers in the order of perf's numbers.
struct PebsRegisters {
    std::uint64_t mask = 0;
    std::vector<std::uint64_t> values;
    bool is32Bit = false;
};

class PebsRecord {
public:
    void clear() { present_.fill(0); }
    /// Items of an unknown type of block are ignored.
    void set(unsigned blockType, unsigned item, std::uint64_t value, bool isNarrow);

    std::optional<std::uint64_t> ip() const;
    std::optional<std::uint64_t> tsc() const;
    /// A bit for each counter that overflowed.
    std::optional<std::uint64_t> counters() const;
    std::optional<std::uint64_t> address() const;
    std::optional<std::uint64_t> auxiliary() const;

    /// These are 0 when the record does not give them.
    std::uint32_t accessLatency() const;
    std::uint16_t instructionLatency() const;
    std::uint32_t transactionCycles() const;
    /// A Transaction word.
    std::uint64_t transaction() const;

    PebsRegisters registers() const;
    /// Triples of from, to and flags, as a BranchStack holds them.
    std::vector<std::uint64_t> branches() const;

private:
    static constexpr std::size_t kBlockTypes = 17;
    static constexpr std::size_t kItemsPerBlock = 32;

    std::optional<std::uint64_t> item(unsigned blockType, unsigned number) const;

    std::array<std::uint32_t, kBlockTypes> present_{};
    std::array<std::array<std::uint64_t, kItemsPerBlock>, kBlockTypes> values_{};
    bool hasNarrowRegisters_ = false;
};

} // namespace perfscope
