#include "core/decoders/memory/access.h"

#include "core/decoders/memory/data_source.h"
#include "core/decoders/memory/transaction.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

bool namesLatencyEvent(const Trace& trace, const Event& event) {
    static constexpr std::array kMarks{"mem-loads", "load_latency", "ldlat", "ibs_op"};
    const auto pmu = trace.host.pmuNames.find(event.attr.type);
    const std::string name = absl::AsciiStrToLower(
        event.name + " " + (pmu == trace.host.pmuNames.end() ? "" : pmu->second));
    return std::ranges::any_of(kMarks, [&](const char* mark) { return name.contains(mark); });
}

} // namespace

std::vector<Access>& DecodedAccesses::add(Trace& trace, EventId event) {
    std::vector<Access>& rows = give(trace.decoded.accesses).byRow[event];
    rows.resize(trace.events[event].rowCount);
    return rows;
}

AccessReader::AccessReader(const Trace& trace) : trace_(trace) {
    using enum SampleBit;
    const auto* decoded = trace.decoded.accesses.get();
    for (const EventId id : trace.events.ids()) {
        const Event& event = trace.events[id];
        EventRules& rules = events_.emplace_back();
        if (decoded != nullptr && decoded->byRow.contains(id)) {
            rules.decoded = &decoded->byRow.at(id);
        }
        rules.measuresLatency = (event.carries(Weight) || event.carries(WeightStruct)) &&
                                namesLatencyEvent(trace, event);
        // DWARF unwinding asks for addresses of any event. Those of `cycles` are stale.
        rules.hasDataAddress = event.carries(Addr) && event.attr.type != kHardwareEvent &&
                               event.attr.type != kTracepointEvent;
        rules.isRead =
            event.sampleCount > 0 && (rules.decoded != nullptr || rules.measuresLatency ||
                                      rules.hasDataAddress || event.carries(DataSrc));
    }
}

Access AccessReader::operator()(SampleIndex sample) const {
    const EventRules& rules = events_[trace_.samples.event[sample]];
    if (rules.decoded != nullptr) {
        return (*rules.decoded)[trace_.samples.row[sample]];
    }
    const auto column = [&](Column<std::uint64_t> EventColumns::* member) {
        return trace_.value(member, sample).value_or(0);
    };
    const std::uint64_t word = column(&EventColumns::dataSrc);
    const DataSource source = DataSource::decode(word);
    Access access;
    if (source.hasOperation()) {
        access.source = word;
    }
    if (source.hasOperation() || rules.hasDataAddress) {
        access.address = column(&EventColumns::addr);
        access.physicalAddress = column(&EventColumns::physAddr);
    }
    // Where Intel hardware measures no latency, the weight is the length of the last transaction.
    const bool isTransactionLength = Transaction{column(&EventColumns::transaction)}.isAbort() &&
                                     (source.operation & DataSource::kLoad) == 0;
    if (rules.measuresLatency || (source.hasOperation() && !isTransactionLength)) {
        access.latency = std::min<std::uint64_t>(weightOf(trace_, sample).value_or(0), UINT32_MAX);
    }
    return access;
}

std::optional<std::uint64_t> weightOf(const Trace& trace, SampleIndex sample) {
    const std::optional<std::uint64_t> weight = trace.value(&EventColumns::weight, sample);
    const bool hasParts = trace.eventOf(sample).carries(SampleBit::WeightStruct);
    return weight && hasParts ? static_cast<std::uint32_t>(*weight) : weight;
}

} // namespace perfscope
