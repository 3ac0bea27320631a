// One event of a loaded trace, with the columns that only its samples have.
#pragma once

#include "core/base/column.h"
#include "core/base/ids.h"
#include "core/base/units.h"
#include "core/perfdata/event_attr.h"
#include "core/perfdata/records.h"
#include "core/store/callchains.h"

namespace perfscope {

/// Indexed by EventRow, in file order. A column is empty when the event lacks the field.
struct EventColumns {
    /// Of the sample's record. Empty for samples that a decoder made.
    Column<RecordLocation> location;
    /// Less the event's default period. Zeros are not written, so a fixed period takes no memory.
    Column<std::uint64_t> extraPeriod;
    /// The addresses as recorded, which SampleTable::stack may have improved on.
    Column<CallchainId> callchain;
    /// Only where the record does not give it: group members, and samples that a decoder made.
    Column<std::uint64_t> id;
    Column<Address> addr;
    Column<Address> physAddr;
    /// See Sample::weight.
    Column<std::uint64_t> weight;
    Column<std::uint64_t> dataSrc;
    Column<std::uint64_t> transaction;
    Column<std::uint64_t> cgroup;
};

struct Event : EventDescription {
    /// The fields that its stored samples have. A decoder may make this differ from the attr's.
    BitSet<SampleBit> carried;
    Unit periodUnit = Unit::Events;
    EventColumns columns;
    /// Rows outnumber samples where some were dropped, as unmoved group members are.
    std::size_t rowCount = 0;
    std::size_t sampleCount = 0;
    /// On a hybrid CPU, each kind of core has an event of its own. A further one, which has no
    /// rows, stands for those parts together.
    std::vector<EventId> parts;
    std::optional<EventId> whole;

    bool carries(SampleBit bit) const { return carried.has(bit); }
};

} // namespace perfscope
