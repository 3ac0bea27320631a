#include "core/decoders/ibs/ibs_access.h"

#include "core/decoders/ibs/ibs_layout.h"
#include "core/decoders/memory/data_source.h"

namespace perfscope {
namespace {

struct AccessFields {
    const IbsField& load = ibsOpField("LdOp");
    const IbsField& store = ibsOpField("StOp");
    const IbsField& address = ibsOpField("IbsDCLinAd");
    const IbsField& physicalAddress = ibsOpField("IbsDCPhysAd");
    const IbsField& missedL1 = ibsOpField("DcMiss");
    const IbsField& missedL2 = ibsOpField("L2Miss");
    const IbsField& latency = ibsOpField("DcMissLat");
    const IbsField& uncached = ibsOpField("DcUcMemAcc");
    const IbsField& joinedMiss = ibsOpField("DcMissNoMabAlloc");
    const IbsField& source = ibsOpField("DataSrc");
    const IbsField& remote = ibsOpField("RmtNode");
    const IbsField& hitState = ibsOpField("CacheHitSt");
    const IbsField& missedTlb1 = ibsOpField("DcL1TlbMiss");
    const IbsField& missedTlb2 = ibsOpField("DcL2TlbMiss");
    const IbsField& locked = ibsOpField("DcLockedOp");
};

struct IbsOrigin {
    std::uint8_t levelNumber = DataSource::kNoLevel;
    /// Set for a level that is remote by its nature.
    std::uint8_t hops = 0;
    bool followsRemoteBit = false;
};

IbsOrigin originOf(const IbsCpu& cpu, std::uint64_t source) {
    using Origins = std::array<IbsOrigin, 9>;
    constexpr IbsOrigin kMemory{DataSource::kRam, 0, true};
    constexpr IbsOrigin kFarCache{DataSource::kAnyCache, DataSource::kSameSocket};
    static constexpr Origins kOld{
        {{}, {}, {DataSource::kAnyCache}, kMemory, kFarCache, {}, {}, {DataSource::kIo}, {}}};
    static constexpr Origins kZen4{{{},
                                    {DataSource::kL3},
                                    {DataSource::kAnyCache, DataSource::kSameNode},
                                    kMemory,
                                    {},
                                    kFarCache,
                                    {DataSource::kPersistent, 0, true},
                                    {DataSource::kIo},
                                    {DataSource::kCxl, 0, true}}};
    return source < kOld.size() ? (cpu.hasZen4Extensions ? kZen4 : kOld)[source] : IbsOrigin{};
}

void findIbsLevel(const AccessFields& fields, const IbsSample& sample, DataSource& source) {
    const IbsOrigin origin = originOf(sample.cpu, fields.source.valueIn(sample).value_or(0));
    if (fields.uncached.valueIn(sample) == 1 && origin.levelNumber != DataSource::kIo) {
        source.levelNumber = DataSource::kUncached;
    } else if (fields.missedL1.valueIn(sample) == 0) {
        source.levelNumber = DataSource::kL1;
    } else if (fields.missedL2.valueIn(sample) == 0) {
        source.levelNumber = DataSource::kL2;
    } else if (source.operation == DataSource::kLoad &&
               origin.levelNumber != DataSource::kNoLevel) {
        source.levelNumber = origin.levelNumber;
        source.hops = origin.hops;
        source.remote =
            origin.hops != 0 || (origin.followsRemoteBit && fields.remote.valueIn(sample) == 1);
        if (sample.cpu.trustsHitState && fields.hitState.valueIn(sample)) {
            source.snoop = fields.hitState.valueIn(sample) == 0 ? DataSource::kSnoopHitModified
                                                                : DataSource::kSnoopHit;
        }
    } else if (fields.joinedMiss.valueIn(sample) == 1 && sample.cpu.isKnown) {
        source.levelNumber = DataSource::kFillBuffer;
    }
    if (source.levelNumber != DataSource::kNoLevel) {
        source.levelBits = DataSource::kHit;
    }
}

std::uint8_t findIbsTlb(const AccessFields& fields, const IbsSample& sample) {
    if (!fields.address.valueIn(sample) || !fields.missedTlb1.valueIn(sample)) {
        return DataSource::kNotAvailable;
    }
    if (fields.missedTlb1.valueIn(sample) == 0) {
        return DataSource::kTlbL1 | DataSource::kHit;
    }
    return DataSource::kTlbL2 |
           (fields.missedTlb2.valueIn(sample) == 0 ? DataSource::kHit : DataSource::kMiss);
}

} // namespace

Access accessOfIbsOp(const IbsSample& sample) {
    static const AccessFields fields;
    const bool isLoad = fields.load.valueIn(sample) == 1;
    if (!isLoad && fields.store.valueIn(sample) != 1) {
        return {};
    }
    DataSource source;
    source.operation = isLoad ? DataSource::kLoad : DataSource::kStore;
    source.lock = fields.locked.valueIn(sample) == 1 ? DataSource::kLocked : 0;
    source.tlb = findIbsTlb(fields, sample);
    findIbsLevel(fields, sample, source);
    const bool isTimed = isLoad && fields.missedL1.valueIn(sample) == 1;
    return {.address = fields.address.valueIn(sample).value_or(0),
            .physicalAddress = fields.physicalAddress.valueIn(sample).value_or(0),
            .source = source.encode(),
            .latency = isTimed ? static_cast<std::uint32_t>(*fields.latency.valueIn(sample)) : 0};
}

} // namespace perfscope
