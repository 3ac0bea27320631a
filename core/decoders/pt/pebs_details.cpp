#include "core/decoders/pt/pebs_details.h"

#include "core/decoders/pt/pebs_stream.h"
#include "core/store/register_details.h"

namespace perfscope {

void PebsPlaces::describe(const Profile& profile, SampleIndex sample,
                          std::vector<DetailSection>& sections) const {
    const Trace& trace = *profile.trace;
    const auto rows = byRow.find(trace.samples.event[sample]);
    if (rows == byRow.end() || rows->second[trace.samples.row[sample]].size == 0) {
        return;
    }
    const PebsPlace& place = rows->second[trace.samples.row[sample]];
    const std::vector<std::byte> bytes =
        readPtBytes(*trace.records, piecesOfStream[place.stream], place.position, place.size);
    trace.records->requireUnchanged();

    const auto visit = [&](const PebsRecord& record, const PebsContext&) {
        const PebsRegisters registers = record.registers();
        const std::vector<std::uint64_t> branches = record.branches();
        Sample parts{.present = bitsOf({SampleBit::RegsIntr, SampleBit::BranchStack})};
        parts.interruptRegisters = {registers.mask, Words(registers.values), registers.is32Bit};
        parts.branches.words = Words(branches);
        describeRegistersAndBranches(profile, sample, parts, sections);
    };
    PebsStreamParser parser({}, visit, true);
    parser.feed(bytes, 0);
    parser.interrupt();
}

} // namespace perfscope
